//! Paths as transcripts give them, which may be another system's.

/// `path` from `folder`, with forward slashes and without `.` and `..`.
pub(crate) fn resolve(folder: &str, path: &str) -> String {
    let joined = if is_absolute(path) || folder.is_empty() {
        path.to_owned()
    } else {
        format!("{folder}/{path}")
    };
    let mut names = Vec::new();
    for name in joined.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|&last| last != "..") => drop(names.pop()),
            _ => names.push(name),
        }
    }
    let mut resolved = if joined.starts_with(['/', '\\']) {
        "/"
    } else {
        ""
    }
    .to_owned();
    resolved.push_str(&names.join("/"));
    if has_drive(&resolved) {
        resolved[..1].make_ascii_uppercase();
    }
    resolved
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || has_drive(path)
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Empty if it has none.
pub(crate) fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// The rest of `path`, if it is `folder` or lies in it.
pub(crate) fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// Each way to cut a path into a folder and the rest, the longest rest first.
pub(crate) fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let whole = (!is_absolute(path)).then_some(("", path));
    let cuts = path
        .match_indices('/')
        .map(|(at, _)| (&path[..at], &path[at + 1..]));
    whole.into_iter().chain(cuts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_any_system_get_one_form() {
        assert_eq!(
            resolve("/home/a/shop", "./src/../b.rs"),
            "/home/a/shop/b.rs"
        );
        assert_eq!(resolve("/home/a", r"d:\shop\b.rs"), "D:/shop/b.rs");
        assert_eq!(resolve("", "src/b.rs"), "src/b.rs");
        assert_eq!(resolve("..", "../b.rs"), "../../b.rs");
    }

    #[test]
    fn a_folder_does_not_hold_its_namesakes() {
        assert_eq!(inside("/shop", "/shop/api"), Some("api"));
        assert_eq!(inside("/shop", "/shop-api"), None);
    }
}
