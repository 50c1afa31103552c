//! What the config says about paths.

use super::class::built_in_class;
use super::globs::Globs;
use crate::model::{Name, PathClass};

/// The config's rules about paths. Of classes and of areas, the first that fits wins.
#[derive(Clone, Debug, Default)]
pub struct PathRules {
    pub include: Globs,
    pub exclude: Globs,
    pub classes: Vec<(PathClass, Globs)>,
    pub areas: Vec<(Name, Globs)>,
}

impl PathRules {
    pub fn class(&self, path: &str) -> PathClass {
        let configured = self.classes.iter().find(|(_, globs)| globs.matches(path));
        configured.map_or_else(|| built_in_class(path), |(class, _)| *class)
    }

    pub fn area(&self, path: &str) -> Option<Name> {
        let (name, _) = self.areas.iter().find(|(_, globs)| globs.matches(path))?;
        Some(name.clone())
    }

    /// Whether `include` and `exclude` keep this file from being counted.
    pub(crate) fn leaves_out(&self, path: &str) -> bool {
        self.exclude.matches(path) || !(self.include.is_empty() || self.include.matches(path))
    }
}
