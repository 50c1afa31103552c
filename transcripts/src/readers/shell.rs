//! What a shell command writes through a here-document: a file, a patch or a Python script.
//!
//! Nothing is run or expanded. What other scripts and `sed` write stays unknown.

use super::writing::Writing;
use super::{patch, python};
use crate::paths;

const QUOTES: [char; 3] = ['\'', '"', '\\'];

pub(super) fn writings(script: &str) -> Vec<Writing> {
    if script.starts_with(patch::START) {
        return patch::writings(script);
    }
    let mut writings = Vec::new();
    let mut folder = String::new();
    let mut lines = script.lines();
    while let Some(line) = lines.next() {
        for command in line
            .split("&&")
            .flat_map(|part| part.split(';'))
            .map(str::trim)
        {
            if let Some(target) = command.strip_prefix("cd ") {
                folder = paths::resolve(&folder, target.trim().trim_matches(QUOTES));
            }
            let Some(delimiter) = delimiter(command) else {
                continue;
            };
            let body: Vec<_> = lines
                .by_ref()
                .take_while(|line| line.trim() != delimiter)
                .collect();
            for mut writing in fed(command, &body.join("\n")) {
                writing.path = paths::resolve(&folder, &writing.path);
                writings.push(writing);
            }
        }
    }
    writings
}

/// The word that ends the here-document of a command.
fn delimiter(command: &str) -> Option<&str> {
    let (_, rest) = command.split_once("<<")?;
    let word = rest
        .trim_start_matches('-')
        .split_whitespace()
        .next()?
        .trim_matches(QUOTES);
    let is_word = word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    (is_word && !word.is_empty()).then_some(word)
}

/// What a command writes when it is fed `body`.
fn fed(command: &str, body: &str) -> Vec<Writing> {
    let target = match command.split_whitespace().next() {
        Some("apply_patch") => return patch::writings(body),
        Some("python" | "python3") => return python::writings(body),
        Some("cat") => command.split_once('>').map(|(_, rest)| (rest, ">")),
        Some("tee") => command
            .strip_prefix("tee")
            .map(|rest| (rest.trim_start(), "-a ")),
        _ => None,
    };
    let Some((rest, append_sign)) = target else {
        return Vec::new();
    };
    let appended_to = rest.strip_prefix(append_sign);
    let path = first_word(appended_to.unwrap_or(rest)).filter(|path| !path.contains(['$', '`']));
    match (path, appended_to) {
        (Some(path), Some(_)) => vec![Writing::replacement(path, "", body)],
        (Some(path), None) => vec![Writing::whole(path, body)],
        (None, _) => Vec::new(),
    }
}

fn first_word(text: &str) -> Option<&str> {
    let text = text.trim_start();
    match text.strip_prefix(['\'', '"']) {
        Some(quoted) => quoted.split(['\'', '"']).next(),
        None => text.split([' ', '\t', '<']).next(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn here_documents_go_to_their_files() {
        let script = "cd /shop && cat > 'a b.rs' <<'EOF'\none\nEOF\ncat <<-END >> c.rs\ntwo\n\tEND\n\
                      tee -a d.rs << X\nthree\nX";
        let expected = [
            Writing::whole("/shop/a b.rs", "one"),
            Writing::replacement("/shop/c.rs", "", "two"),
            Writing::replacement("/shop/d.rs", "", "three"),
        ];
        assert_eq!(writings(script), expected);
    }

    #[test]
    fn other_here_documents_write_nothing() {
        assert_eq!(writings("ruby - <<PY\ncat > a.rs <<EOF\nx\nEOF\nPY"), []);
        assert_eq!(writings("cat > $target <<EOF\nx\nEOF"), []);
        assert_eq!(
            writings("git commit -m \"$(cat <<'EOF'\nx > y\nEOF\n)\""),
            []
        );
    }
}
