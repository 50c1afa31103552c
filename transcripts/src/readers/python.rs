//! What an inline Python script may write: its strings, to the files that its strings name.
//!
//! Nothing is run, so this is a guess. It counts only as far as a commit bears it out.

use super::writing::Writing;

/// A script that names more files is a sweep, whose text is no one's.
const MOST_FILES: usize = 8;
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

pub(super) fn writings(script: &str) -> Vec<Writing> {
    if !script.contains("write") {
        return Vec::new();
    }
    let (mut paths, texts): (Vec<_>, Vec<_>) =
        strings(script).into_iter().partition(|text| is_path(text));
    paths.sort();
    paths.dedup();
    if paths.len() > MOST_FILES {
        return Vec::new();
    }
    let text = texts.join("\n");
    paths
        .iter()
        .map(|path| Writing::guess(path, &text))
        .collect()
}

fn is_path(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    !extension.is_empty()
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !text.contains(|c: char| c.is_whitespace() || "\"'=*{".contains(c))
}

/// The values of a script's string literals.
fn strings(script: &str) -> Vec<String> {
    let mut strings = Vec::new();
    let mut rest = script;
    while let Some(start) = rest.find(['#', '"', '\'']) {
        let (before, from) = rest.split_at(start);
        let Some(quote) = QUOTES.into_iter().find(|quote| from.starts_with(quote)) else {
            rest = from.split_once('\n').map_or("", |(_, after)| after);
            continue;
        };
        let mut value = String::new();
        rest = read_string(
            &from[quote.len()..],
            quote,
            before.ends_with('r'),
            &mut value,
        );
        strings.push(value);
    }
    strings
}

/// Reads up to the closing `quote`, and returns what follows it.
fn read_string<'a>(text: &'a str, quote: &str, is_raw: bool, value: &mut String) -> &'a str {
    let mut characters = text.chars();
    loop {
        if let Some(after) = characters.as_str().strip_prefix(quote) {
            return after;
        }
        match characters.next() {
            None => return "",
            Some('\\') => match characters.next() {
                Some('n') if !is_raw => value.push('\n'),
                Some('t' | '\n') if !is_raw => value.push(' '),
                Some(plain @ ('\\' | '"' | '\'')) if !is_raw => value.push(plain),
                other => value.extend(std::iter::once('\\').chain(other)),
            },
            Some(plain) => value.push(plain),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_go_to_the_files_that_are_named() {
        let script = "# it's easy\np = 'src/a.go'\nnew = '''if \"x\" {\\n\\tgo()'''\n\
                      Path(p).write_text(new + r\"\\n\")";
        let expected = Writing::guess("src/a.go", "if \"x\" {\n go()\n\\n");
        assert_eq!(writings(script), [expected]);
        assert_eq!(writings("print(open('a.go').read(), 'done')"), []);
    }
}
