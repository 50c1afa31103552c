//! Patterns for paths.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::model::{Error, Result};

/// Path patterns that read like those of `.gitignore`.
///
/// One without a slash matches at any depth, and one that matches a folder matches all beneath it.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let rooted = from_the_top(pattern)?;
            for glob in [format!("{rooted}/**"), rooted] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).build();
                set.add(glob.map_err(invalid)?);
            }
        }
        set.build().map(Self).map_err(invalid)
    }

    /// Like [`Self::new`], but a plain name means the one at the top, as on git's command line.
    pub fn rooted(patterns: &[String]) -> Result<Self> {
        let rooted = patterns
            .iter()
            .map(|pattern| match pattern.trim_end_matches('/') {
                "." => "*".to_owned(),
                plain if !plain.contains(['/', '\\', '*']) => format!("/{plain}"),
                _ => pattern.clone(),
            });
        Self::new(&rooted.collect::<Vec<_>>())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.is_empty() && self.0.is_match(path)
    }
}

/// The glob that matches, from the top of the repository, what `pattern` does.
fn from_the_top(pattern: &str) -> Result<String> {
    let pattern = pattern.trim().replace('\\', "/");
    if pattern.starts_with('!') {
        return Err(Error::input(
            format!("the pattern {pattern:?} is negated"),
            "Leave out the `!`, and use `include` and `exclude` together.",
        ));
    }
    let bare = pattern.trim_end_matches('/');
    Ok(match bare.strip_prefix("./").or(bare.strip_prefix('/')) {
        Some(rest) => rest.to_owned(),
        None if bare.contains('/') => bare.to_owned(),
        None => format!("**/{bare}"),
    })
}

fn invalid(error: globset::Error) -> Error {
    Error::input(error.to_string(), "Write patterns as in .gitignore.").with_source(error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_read_like_gitignore() {
        let globs =
            Globs::new(&["*.gen.ts", "/build/", "api\\v1", "docs/*.md"].map(String::from)).unwrap();
        for path in ["a/b.gen.ts", "build/x/y.c", "api/v1/a.go", "docs/a.md"] {
            assert!(globs.matches(path), "{path}");
        }
        for path in ["a/build/y.c", "docs/deep/a.md", "api/v10/a.go"] {
            assert!(!globs.matches(path), "{path}");
        }
    }
}
