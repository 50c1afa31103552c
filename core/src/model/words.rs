//! Numbers as people read them. Every format words its figures through these, so all agree.

use super::Time;

/// What stands in for a figure that is not known.
pub const UNKNOWN: &str = "n/a";

/// `1,234`.
pub fn number(value: impl TryInto<u64>) -> String {
    let digits = value.try_into().unwrap_or(0).to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1 commit`, `1,234 commits`.
pub fn count(value: impl TryInto<u64>, noun: &str) -> String {
    match (value.try_into().unwrap_or(0), noun.strip_suffix("ory")) {
        (1, _) => format!("1 {noun}"),
        (value, Some(stem)) => format!("{} {stem}ories", number(value)),
        (value, None) => format!("{} {noun}s", number(value)),
    }
}

/// A fraction as `12.3%`.
pub fn percent(share: impl Into<Option<f64>>) -> String {
    share
        .into()
        .map_or(UNKNOWN.to_owned(), |share| format!("{:.1}%", share * 100.0))
}

/// A difference of fractions as `+1.2` points.
pub fn points(gap: impl Into<Option<f64>>) -> String {
    gap.into().map_or(UNKNOWN.to_owned(), |gap| {
        format!("{:+.1}", gap * 100.0)
            .replace("-0.0", "0.0")
            .replace("+0.0", "0.0")
    })
}

/// A ratio as `0.86`, `1.3` or `12`. Near 1 it takes two decimals to tell.
pub fn times(ratio: f64) -> String {
    let decimals = match ratio {
        ..1.15 => 2,
        ..9.95 => 1,
        _ => 0,
    };
    format!("{ratio:.decimals$}")
}

/// A ratio as `1.30`, for a column.
pub fn ratio(ratio: f64) -> String {
    format!("{ratio:.2}")
}

/// A fraction as `6 in 100`.
pub fn in_hundred(share: f64) -> String {
    if share > 0.0 && share < 0.005 {
        "under 1 in 100".to_owned()
    } else {
        format!("{:.0} in 100", share * 100.0)
    }
}

/// A moment's UTC date, as `1 Mar 2026`.
pub fn spoken_date(moment: Time) -> String {
    respelt(&moment.date(), "%-d %b %Y")
}

/// The month `2026-03` as `Mar`.
pub fn spoken_month(name: &str) -> String {
    respelt(&format!("{name}-01"), "%b")
}

fn respelt(date: &str, format: &str) -> String {
    let parsed = date.parse::<jiff::civil::Date>();
    parsed.map_or_else(|_| date.to_owned(), |day| day.strftime(format).to_string())
}

/// `$1,234.50`.
pub fn dollars(amount: impl Into<Option<f64>>) -> String {
    let Some(amount) = amount.into() else {
        return UNKNOWN.to_owned();
    };
    match (amount * 100.0).round() as u64 {
        0 if amount > 0.0 => "<$0.01".to_owned(),
        cents => format!("${}.{:02}", number(cents / 100), cents % 100),
    }
}

/// A whole number of lines as `+1,234`, `-5` or `0`.
pub fn signed(lines: f64) -> String {
    let sign = if lines < 0.0 { "-" } else { "+" };
    if lines == 0.0 {
        number(0)
    } else {
        format!("{sign}{}", number(lines.abs() as u64))
    }
}

/// One word of a command that a person may paste into a shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
    if is_plain {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', "'\\''"))
    }
}

/// `40 min`, `5 h` or `3.5 days`.
pub fn age(hours: impl Into<Option<f64>>) -> String {
    match hours.into() {
        None => UNKNOWN.to_owned(),
        Some(hours) if hours < 1.0 => format!("{:.0} min", hours * 60.0),
        Some(hours) if hours < 48.0 => format!("{hours:.0} h"),
        Some(hours) => format!("{:.1} days", hours / 24.0),
    }
}

/// A [`number`], if it is known.
pub fn or_unknown(value: Option<impl TryInto<u64>>) -> String {
    value.map_or(UNKNOWN.to_owned(), number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_naturally() {
        assert_eq!(
            [
                number(999),
                number(1_234_567),
                count(1, "line"),
                count(2, "repository")
            ],
            ["999", "1,234,567", "1 line", "2 repositories"]
        );
        assert_eq!(
            [percent(0.1234), percent(None), points(-0.0001), points(0.1)],
            ["12.3%", "n/a", "0.0", "+10.0"]
        );
        assert_eq!(
            [age(0.5), age(30.2), age(84.0)],
            ["30 min", "30 h", "3.5 days"]
        );
    }
}
