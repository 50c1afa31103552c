//! Kinds of file.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

/// The kind of work that a file stands for. A file takes the first that fits.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum PathClass {
    /// Workflows and pipelines.
    Ci,
    /// Tests and their data.
    Tests,
    /// Prose.
    Docs,
    /// A programming language.
    Src,
    /// Settings and build descriptions.
    Config,
    /// Anything else.
    Other,
}

impl PathClass {
    pub(crate) fn is_code(self) -> bool {
        matches!(self, Self::Src | Self::Tests)
    }
}
