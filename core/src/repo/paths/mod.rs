//! What a path alone says about a file: whether it counts, its class, its language and its area.

mod class;
mod language;
pub mod skip;

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxHashSet;

pub use self::language::language;
use crate::model::PathClass;
use crate::model::{Error, Name, Result};

/// Path patterns that read like those of `.gitignore`.
///
/// One without a slash matches at any depth, and one that matches a folder matches all beneath it.
#[derive(Clone, Debug, Default)]
pub struct Globs(GlobSet);

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let invalid = |error: globset::Error| {
            Error::input(error.to_string(), "Write patterns as in .gitignore.")
        };
        let mut set = GlobSetBuilder::new();
        for pattern in patterns {
            let pattern = pattern.trim().replace('\\', "/");
            if pattern.starts_with('!') {
                return Err(Error::input(
                    format!("the pattern {pattern:?} is negated"),
                    "Leave out the `!`, and use `include` and `exclude` together.",
                ));
            }
            let bare = pattern.trim_end_matches('/');
            let rooted = match bare.strip_prefix("./").or(bare.strip_prefix('/')) {
                Some(rest) => rest.to_owned(),
                None if bare.contains('/') => bare.to_owned(),
                None => format!("**/{bare}"),
            };
            for glob in [format!("{rooted}/**"), rooted] {
                set.add(
                    GlobBuilder::new(&glob)
                        .literal_separator(true)
                        .build()
                        .map_err(invalid)?,
                );
            }
        }
        set.build().map(Self).map_err(invalid)
    }

    /// Like [`Self::new`], except that a plain name means the one at the top, as it does on git's command line.
    pub fn rooted(patterns: &[String]) -> Result<Self> {
        let root = |pattern: &String| match pattern.trim_end_matches('/') {
            "." => "*".to_owned(),
            plain if !plain.contains(['/', '\\', '*']) => format!("/{plain}"),
            _ => pattern.clone(),
        };
        Self::new(&patterns.iter().map(root).collect::<Vec<_>>())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, path: &str) -> bool {
        !self.is_empty() && self.0.is_match(path)
    }
}

/// The config's rules about paths.
#[derive(Clone, Debug, Default)]
pub struct PathRules {
    pub include: Globs,
    pub exclude: Globs,
    pub classes: Vec<(PathClass, Globs)>,
    pub areas: Vec<(Name, Globs)>,
}

impl PathRules {
    pub fn class(&self, path: &str) -> PathClass {
        self.classes
            .iter()
            .find(|(_, globs)| globs.matches(path))
            .map_or_else(|| class::of(path), |(class, _)| *class)
    }

    pub fn area(&self, path: &str) -> Option<Name> {
        self.areas
            .iter()
            .find(|(_, globs)| globs.matches(path))
            .map(|(name, _)| name.clone())
    }
}

/// A path's folders, with or without any, and its last part.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Words parted by white space, ready to be looked up.
struct Words {
    list: &'static str,
    set: OnceLock<FxHashSet<&'static str>>,
}

impl Words {
    const fn new(list: &'static str) -> Self {
        Self {
            list,
            set: OnceLock::new(),
        }
    }

    fn has(&self, word: &str) -> bool {
        self.set
            .get_or_init(|| self.list.split_whitespace().collect())
            .contains(word)
    }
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
