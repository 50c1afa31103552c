use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use git_rework_core::figures::map::{Cell, CohortCell, Dimension, Map};
use git_rework_core::model::Cohort;
use git_rework_core::model::words::{count, number, percent, signed};

use super::TextJsonOrMarkdown;
use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells, chart};

const BAR_CELLS: usize = 6;
pub const LEGEND: &str =
    "Excess is lines lost beyond what like work lost. * marks under 5 commits.";

/// Where rework concentrates, ranked by lines lost beyond what like work lost
#[derive(Args)]
pub struct MapArgs {
    /// What to group lines by
    #[arg(long, default_value = "dir", value_parser = PossibleValuesParser::new(Dimension::NAMES).try_map(|name| name.parse::<Dimension>()))]
    by: Dimension,
    /// Levels of folders that `--by dir` tells apart
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    depth: u16,
    /// Lines of the table; JSON always has all
    #[arg(long, value_name = "N", default_value_t = 25)]
    top: usize,
    /// [default: text]
    #[arg(long)]
    format: Option<TextJsonOrMarkdown>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    rows: Rows,
}

impl MapArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let dataset = self.rows.load(false)?;
        let map = Map::of(dataset.rows.iter(), self.by, self.depth.into());
        format.write(&self.output, &map, || self.document(&map))?;
        self.rows.commits.conclude(dataset)
    }

    fn document(&self, map: &Map) -> Document {
        let mut document = Document::default();
        let mut cells: Vec<_> = map
            .cells
            .iter()
            .filter(|cell| cell.agent.lines.commits + cell.human.lines.commits > 0)
            .cloned()
            .collect();
        if cells.is_empty() {
            document.paragraph(
                "No agent or unmarked commit is measured, so there is nothing to map. Try a shorter --window.",
            );
            return document;
        }
        let hidden = cells.split_off(self.top.min(cells.len())).len();
        let more = if hidden > 0 {
            format!(" --top shows the other {}.", count(hidden, "row"))
        } else {
            String::new()
        };
        let areas = if map.by == Dimension::Area && cells.len() == 1 {
            " Name areas under [areas] in .git-rework.toml."
        } else {
            ""
        };
        let is_ranked = !matches!(map.by, Dimension::Month | Dimension::Size);
        let order = if is_ranked {
            " The order is by both cohorts' excess together."
        } else {
            ""
        };
        document
            .table(table(map.by, &cells))
            .paragraph(Style::Faint.of(format!("{LEGEND}{order}{more}{areas}")));
        document
    }
}

/// One line for each cohort of each cell.
pub fn table(by: Dimension, cells: &[Cell]) -> Table {
    let scale = Map::scale(cells);
    let lines = cells.iter().flat_map(|cell| {
        let cohorts = [(Cohort::Agent, cell.agent), (Cohort::Human, cell.human)]
            .into_iter()
            .filter(|(_, part)| part.lines.commits > 0);
        cohorts.enumerate().map(move |(position, (cohort, part))| {
            cells![
                Style::Foreign.of(if position == 0 {
                    cell.name.as_str()
                } else {
                    ""
                }),
                cohort.to_string(),
                loss(&part),
                chart::bar(part.lines.loss, scale, BAR_CELLS, cohort),
                lost_of_added(&part),
                signed(part.excess),
                number(part.lines.commits),
            ]
        })
    });
    Table::new(
        &[
            &format!("~{by}"),
            "",
            ">lost",
            "",
            ">?lost / added",
            ">excess",
            ">?commits",
        ],
        lines,
    )
}

pub fn loss(cell: &CohortCell) -> Text {
    if cell.thin {
        Style::Faint.of(format!("*{}", percent(cell.lines.loss)))
    } else {
        percent(cell.lines.loss).into()
    }
}

pub fn lost_of_added(cell: &CohortCell) -> String {
    format!("{} / {}", number(cell.lines.lost), number(cell.lines.added))
}
