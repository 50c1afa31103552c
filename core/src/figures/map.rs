//! Where rework concentrates.

use rustc_hash::FxHashMap;
use serde::Serialize;
use strum::{Display, EnumString, VariantArray, VariantNames};

use crate::figures::compare::{SIZE_NAMES, size_class};
use crate::figures::stats::gap::THIN_CELL;
use crate::model::time::month_name;
use crate::model::{Cohort, FileCount, LineCount, Name, PathClass, Row, SCHEMA};
use crate::repo::paths::language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Dimension {
    Class,
    Dir,
    Language,
    Agent,
    Month,
    Size,
    Area,
}

impl Dimension {
    pub const NAMES: &[&str] = Self::VARIANTS;
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct CohortCell {
    #[serde(flatten)]
    pub lines: LineCount,
    /// Lines lost beyond what like work lost. Negative if fewer.
    pub excess: f64,
    /// Whether it has some commits, but under five.
    pub thin: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cell {
    pub name: String,
    pub agent: CohortCell,
    pub human: CohortCell,
    /// Bots have no like work, so no excess.
    pub bot: LineCount,
    /// That of agent and unmarked commits together.
    pub excess: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Map {
    pub schema: u32,
    pub by: Dimension,
    /// By excess, except that months and sizes keep their own order.
    pub cells: Vec<Cell>,
}

/// One repository's lines, by commit size and path class.
type LikeWork = [[LineCount; PathClass::VARIANTS.len()]; SIZE_NAMES.len()];

/// What names a cell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Label<'a> {
    Text(&'a str),
    Class(PathClass),
    Cohort(Cohort),
    Month(u32),
}

impl Map {
    /// `depth` is how many levels of folders [`Dimension::Dir`] tells apart.
    pub fn of<'a>(
        rows: impl Iterator<Item = &'a Row> + Clone,
        by: Dimension,
        depth: usize,
    ) -> Self {
        let rows = rows.filter_map(|row| Some((row, row.counts()?.0)));
        // The dimension being mapped is not matched, or it would explain itself away.
        let size = |added: u32| {
            if by == Dimension::Size {
                0
            } else {
                size_class(added)
            }
        };
        let class = |file: &FileCount| {
            if by == Dimension::Class {
                0
            } else {
                file.class as usize
            }
        };
        let mut repositories: FxHashMap<&Name, (LikeWork, usize)> = FxHashMap::default();
        for (row, added) in rows.clone() {
            let position = repositories.len();
            let like_work = &mut repositories
                .entry(&row.repository)
                .or_insert_with(|| (LikeWork::default(), position))
                .0[size(added)];
            let files = row.files.iter().filter(|_| row.cohort() != Cohort::Bot);
            files.for_each(|file| like_work[class(file)].add(file.added, file.lost.unwrap_or(0)));
        }
        let is_split = by == Dimension::Dir && repositories.len() > 1;

        let mut cells: FxHashMap<_, (&Name, [CohortCell; 3])> = FxHashMap::default();
        let mut labelled = Vec::new();
        for (row, added) in rows {
            let (like_work, position) = &repositories[&row.repository];
            labelled.clear();
            labelled.extend(
                row.files
                    .iter()
                    .flat_map(|file| labels(row, file, by, depth).map(move |label| (label, file))),
            );
            labelled.sort_by_key(|&(label, _)| label);
            for files in labelled.chunk_by(|a, b| a.0 == b.0) {
                let (mut sum, mut expected) = ((0u32, 0u32), 0.0);
                for (_, file) in files {
                    sum = (
                        sum.0.saturating_add(file.added),
                        sum.1.saturating_add(file.lost.unwrap_or(0)),
                    );
                    expected += like_work[size(added)][class(file)].loss.unwrap_or(0.0)
                        * f64::from(file.added);
                }
                let entry = cells.entry((is_split.then_some(position), files[0].0));
                let cell = &mut entry
                    .or_insert_with(|| (&row.repository, Default::default()))
                    .1[row.cohort() as usize];
                cell.lines.add(sum.0, sum.1);
                cell.excess += f64::from(sum.1) - expected;
            }
        }
        let cell = |((_, label), (repository, cohorts))| {
            Cell::new(Some(repository).filter(|_| is_split), label, cohorts)
        };
        let mut cells: Vec<_> = cells.into_iter().map(cell).collect();
        cells.sort_by(|a, b| a.name.cmp(&b.name));
        match by {
            Dimension::Month => {}
            Dimension::Size => {
                cells.sort_by_key(|cell| SIZE_NAMES.iter().position(|size| *size == cell.name))
            }
            _ => cells.sort_by(|a, b| b.excess.total_cmp(&a.excess)),
        }
        Self {
            schema: SCHEMA,
            by,
            cells,
        }
    }

    /// The highest loss among cells that are not thin, for the scale of bars.
    pub fn scale(cells: &[Cell]) -> f64 {
        let highest = |takes_thin: bool| {
            let cohorts = cells
                .iter()
                .flat_map(|cell| [cell.agent, cell.human])
                .filter(|cell| takes_thin || !cell.thin);
            cohorts
                .filter_map(|cell| cell.lines.loss)
                .fold(0.0, f64::max)
        };
        Some(highest(false))
            .filter(|&scale| scale > 0.0)
            .unwrap_or_else(|| highest(true))
    }
}

impl Cell {
    fn new(repository: Option<&Name>, label: Label<'_>, cohorts: [CohortCell; 3]) -> Self {
        let whole = |lines: f64| lines.round() + 0.0;
        let [agent, human, bot] = cohorts.map(|cell| CohortCell {
            thin: (1..THIN_CELL).contains(&cell.lines.commits),
            excess: whole(cell.excess),
            ..cell
        });
        let name = match label {
            Label::Text(text) => repository.map_or_else(
                || text.to_owned(),
                |repository| format!("{repository}: {text}"),
            ),
            Label::Class(class) => class.to_string(),
            Label::Cohort(cohort) => cohort.to_string(),
            Label::Month(month) => month_name(month),
        };
        Self {
            name,
            agent,
            human,
            bot: bot.lines,
            excess: agent.excess + human.excess,
        }
    }
}

/// The cells that a file's lines count in. A commit of two agents counts for each.
fn labels<'a>(
    row: &'a Row,
    file: &'a FileCount,
    by: Dimension,
    depth: usize,
) -> impl Iterator<Item = Label<'a>> {
    let folder = || {
        memchr::memchr_iter(b'/', file.path.as_bytes())
            .take(depth)
            .last()
            .map(|end| &file.path[..=end])
    };
    let label = match by {
        Dimension::Class => Some(Label::Class(file.class)),
        Dimension::Dir => Some(Label::Text(folder().unwrap_or("(top level)"))),
        Dimension::Language => Some(Label::Text(language(&file.path))),
        Dimension::Agent => row.agents.is_empty().then(|| Label::Cohort(row.cohort())),
        Dimension::Month => Some(Label::Month(row.landed_at.month())),
        Dimension::Size => row
            .added
            .map(|added| Label::Text(SIZE_NAMES[size_class(added)])),
        Dimension::Area => Some(Label::Text(file.area.as_deref().unwrap_or("(no area)"))),
    };
    label.into_iter().chain(
        row.agents()
            .take_while(move |_| by == Dimension::Agent)
            .map(Label::Text),
    )
}
