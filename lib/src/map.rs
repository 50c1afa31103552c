//! Where rework concentrates.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

use crate::compare::{SCHEMA, SIZE_NAMES, size_class};
use crate::paths::language;
use crate::rows::{Cohort, FileCount, LineCount};
use crate::stats::gap::THIN_CELL;
use crate::time::month_name;
use crate::{Name, PathClass, Row};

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

/// Lines of one repository, path class and commit size. The dimension being mapped is left out, or it would
/// explain itself away.
type LikeWork<'a> = (&'a Name, Option<PathClass>, Option<usize>);

#[derive(Default)]
struct Sum {
    added: u32,
    lost: u32,
    expected: f64,
}

impl Map {
    /// `depth` is how many levels of folders [`Dimension::Dir`] tells apart.
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row> + Clone, by: Dimension, depth: usize) -> Self {
        let rows = rows.filter(|row| row.counts().is_some());
        let like_work = |row: &'a Row, file: &FileCount| -> LikeWork<'a> {
            let size = row.added.filter(|_| by != Dimension::Size).map(size_class);
            (&row.repository, (by != Dimension::Class).then_some(file.class), size)
        };
        let mut rates: FxHashMap<LikeWork<'a>, LineCount> = FxHashMap::default();
        for row in rows.clone().filter(|row| row.cohort() != Cohort::Bot) {
            row.files.iter().for_each(|file| {
                rates.entry(like_work(row, file)).or_default().add(file.added, file.lost.unwrap_or(0))
            });
        }
        let first = rows.clone().next().map(|row| &row.repository);
        let is_split = by == Dimension::Dir && rows.clone().any(|row| Some(&row.repository) != first);

        let mut cells: FxHashMap<_, [CohortCell; 3]> = FxHashMap::default();
        let mut sums: FxHashMap<Cow<'a, str>, Sum> = FxHashMap::default();
        for row in rows {
            for file in &row.files {
                let rate = rates.get(&like_work(row, file)).and_then(|like| like.loss).unwrap_or(0.0);
                for name in names(row, file, by, depth) {
                    let sum = sums.entry(name).or_default();
                    (sum.added, sum.lost) =
                        (sum.added.saturating_add(file.added), sum.lost.saturating_add(file.lost.unwrap_or(0)));
                    sum.expected += rate * f64::from(file.added);
                }
            }
            for (name, sum) in sums.drain() {
                let cell =
                    &mut cells.entry((is_split.then_some(&row.repository), name)).or_default()[row.cohort() as usize];
                cell.lines.add(sum.added, sum.lost);
                cell.excess += f64::from(sum.lost) - sum.expected;
            }
        }
        let mut cells: Vec<_> =
            cells.into_iter().map(|((repository, name), cohorts)| Cell::new(repository, &name, cohorts)).collect();
        cells.sort_by(|a, b| a.name.cmp(&b.name));
        match by {
            Dimension::Month => {}
            Dimension::Size => cells.sort_by_key(|cell| SIZE_NAMES.iter().position(|size| *size == cell.name)),
            _ => cells.sort_by(|a, b| b.excess.total_cmp(&a.excess)),
        }
        Self { schema: SCHEMA, by, cells }
    }

    /// The highest loss among cells that are not thin, for the scale of bars.
    pub fn scale(cells: &[Cell]) -> f64 {
        let highest = |takes_thin: bool| {
            let cohorts =
                cells.iter().flat_map(|cell| [cell.agent, cell.human]).filter(|cell| takes_thin || !cell.thin);
            cohorts.filter_map(|cell| cell.lines.loss).fold(0.0, f64::max)
        };
        Some(highest(false)).filter(|&scale| scale > 0.0).unwrap_or_else(|| highest(true))
    }
}

impl Cell {
    fn new(repository: Option<&Name>, name: &str, cohorts: [CohortCell; 3]) -> Self {
        let whole = |lines: f64| lines.round() + 0.0;
        let [agent, human, bot] = cohorts.map(|cell| CohortCell {
            thin: (1..THIN_CELL).contains(&cell.lines.commits),
            excess: whole(cell.excess),
            ..cell
        });
        let name = repository.map_or_else(|| name.to_owned(), |repository| format!("{repository}: {name}"));
        Self { name, agent, human, bot: bot.lines, excess: agent.excess + human.excess }
    }
}

/// The cells that a file's lines count in. A commit of two agents counts for each.
fn names<'a>(row: &'a Row, file: &'a FileCount, by: Dimension, depth: usize) -> impl Iterator<Item = Cow<'a, str>> {
    let name: Option<Cow<'a, str>> = match by {
        Dimension::Class => Some(file.class.to_string().into()),
        Dimension::Dir => Some(
            file.path.match_indices('/').take(depth).last().map_or("(top level)", |(end, _)| &file.path[..=end]).into(),
        ),
        Dimension::Language => Some(language(&file.path).into()),
        Dimension::Agent => row.agents.is_empty().then(|| row.cohort().to_string().into()),
        Dimension::Month => Some(month_name(row.landed_at.month()).into()),
        Dimension::Size => row.added.map(|added| SIZE_NAMES[size_class(added)].into()),
        Dimension::Area => Some(file.area.as_deref().unwrap_or("(no area)").into()),
    };
    name.into_iter().chain(row.agents().filter(move |_| by == Dimension::Agent).map(Cow::Borrowed))
}
