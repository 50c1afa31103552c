//! What lines can be grouped by.

use std::fmt;

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::figures::compare::{SIZE_NAMES, size_class};
use crate::model::time::month_name;
use crate::model::{Cohort, FileCount, Name, PathClass, Row};
use crate::repo::paths::language;

/// The cell of the files that are in no folder.
const TOP_LEVEL: &str = "(top level)";
/// The cell of agents' commits that name no model.
pub const NO_MODEL: &str = "(no model named)";

/// What a map groups lines by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Dimension {
    Class,
    Dir,
    File,
    Language,
    Agent,
    Model,
    Month,
    Size,
    Area,
}

impl Dimension {
    pub const NAMES: &[&str] = Self::VARIANTS;

    /// Whether cells are parts of the code. Only those can stand out on a map: agents and models
    /// are tested in pairs, and months by the trend.
    pub fn is_place(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Dir | Self::File | Self::Language | Self::Area
        )
    }

    /// Whether the same name is another cell in another repository.
    pub(super) fn is_path(self) -> bool {
        matches!(self, Self::Dir | Self::File)
    }

    /// The cells that a file's lines count in. A commit of two agents or models counts for each.
    pub(super) fn labels<'a>(
        self,
        row: &'a Row,
        file: &'a FileCount,
        depth: usize,
    ) -> impl Iterator<Item = Label<'a>> {
        let names: &[Name] = match self {
            Self::Agent => &row.agents,
            Self::Model => &row.models,
            _ => &[],
        };
        let single = match self {
            Self::Class => Label::Class(file.class),
            Self::Dir => Label::Text(folder(file.current_path(), depth)),
            Self::File => Label::Text(file.current_path()),
            Self::Language => Label::Text(language(&file.path)),
            Self::Model if row.cohort() == Cohort::Agent => Label::Text(NO_MODEL),
            Self::Agent | Self::Model => Label::Cohort(row.cohort()),
            Self::Month => Label::Month(row.landed_at.month()),
            Self::Size => Label::Text(SIZE_NAMES[size_class(row.added.unwrap_or(0))]),
            Self::Area => Label::Text(file.area.as_deref().unwrap_or("(no area)")),
        };
        let single = names.is_empty().then_some(single);
        single
            .into_iter()
            .chain(names.iter().map(|name| Label::Text(name)))
    }
}

/// The first `depth` folders of a path, with the closing slash.
pub(crate) fn folder(path: &str, depth: usize) -> &str {
    let slashes = memchr::memchr_iter(b'/', path.as_bytes());
    slashes
        .take(depth)
        .last()
        .map_or(TOP_LEVEL, |end| &path[..=end])
}

/// What names a cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Label<'a> {
    Text(&'a str),
    Class(PathClass),
    Cohort(Cohort),
    Month(u32),
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(text) => f.write_str(text),
            Self::Class(class) => class.fmt(f),
            Self::Cohort(cohort) => cohort.fmt(f),
            Self::Month(month) => f.write_str(&month_name(month)),
        }
    }
}
