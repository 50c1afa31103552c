use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use git_rework_core::figures::map::{CohortCell, Dimension, Map, MapCell, NO_MODEL};
use git_rework_core::model::Cohort;
use git_rework_core::model::words::{count, number, percent, ratio};

use super::TextJsonOrMarkdown;
use super::report::pointers;
use crate::args::Rows;
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells, chart};

const BAR_CELLS: usize = 6;
/// Outliers are named for the cells this near the top.
const OUTLIERS_NAMED: usize = 5;
pub const LEGEND: &str = "\"× usual\" is how many times as much was lost as in other commits of the \
    same size and kind of file. It is cautious: bulk commits, version bumps, few lines and any one \
    commit count for little. ! is more than chance explains, and * is under 5 commits.";

/// Where rework concentrates, ranked by how much more is lost than by like work
#[derive(Args)]
pub struct MapArgs {
    /// What to group lines by
    #[arg(long, default_value = "dir", value_parser = dimension())]
    by: Dimension,
    /// Levels of folders that `--by dir` tells apart
    #[arg(long, value_name = "N", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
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

fn dimension() -> impl TypedValueParser<Value = Dimension> {
    PossibleValuesParser::new(Dimension::NAMES).try_map(|name| name.parse::<Dimension>())
}

impl MapArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let pool = self.rows.load(false)?;
        let map = Map::of(&*pool, self.by, self.depth.into())?;
        format.write(&self.output, &map, || self.document(&map))?;
        self.rows.conclude(pool)
    }

    fn document(&self, map: &Map) -> Document {
        let mut document = Document::default();
        let cells: Vec<_> = map.cells.iter().filter(|cell| cell.commits() > 0).collect();
        let Some(period) = map.period.filter(|_| !cells.is_empty()) else {
            document.paragraph(
                "No agent or unmarked commit is measured, so there is nothing to map. \
                 Try a shorter --window.",
            );
            return document;
        };
        let hidden = cells.len().saturating_sub(self.top);
        let cells: Vec<_> = cells.into_iter().take(self.top).cloned().collect();
        let mut legend = format!("Commits that landed {period}. {LEGEND}{}", advice(map));
        if hidden > 0 {
            legend += &format!(" --top shows the other {}.", count(hidden, "row"));
        }
        document
            .table(table(map.by, &cells))
            .list(cells.iter().take(OUTLIERS_NAMED).filter_map(outlier))
            .paragraph(Style::Faint.of(legend));
        document
    }
}

fn advice(map: &Map) -> &'static str {
    let names_a_model = map
        .cells
        .iter()
        .any(|cell| cell.agent.lines.commits > 0 && cell.name != NO_MODEL);
    match map.by {
        Dimension::Area if map.cells.len() == 1 => " Name areas under [areas] in .git-rework.toml.",
        Dimension::Model if !names_a_model => {
            " No commit names its model; --transcripts finds them in your agents' logs."
        }
        Dimension::Agent | Dimension::Model => {
            " Each is set against work of the same month, and a commit that names two counts for \
             both. To test whether two differ, run git rework compare."
        }
        Dimension::Dir | Dimension::File => " A renamed file counts under its last name.",
        _ => "",
    }
}

fn outlier(cell: &MapCell) -> Option<Text> {
    let outlier = cell.outlier.as_ref().filter(|_| cell.commits() > 1)?;
    Some(Style::Foreign.of(&cell.name) + ": " + pointers::outlier(outlier, "the lost lines"))
}

/// One line for each cohort of each cell.
pub fn table(by: Dimension, cells: &[MapCell]) -> Table {
    let scale = Map::scale(cells);
    let mut lines = Vec::new();
    for cell in cells {
        let mut lead = cells![Style::Foreign.of(&cell.name), times_usual(cell)];
        for (cohort, part) in [(Cohort::Agent, cell.agent), (Cohort::Human, cell.human)] {
            if part.lines.commits > 0 {
                let mut line = std::mem::replace(&mut lead, cells!["", ""]);
                line.extend(cohort_cells(cohort, &part, scale));
                lines.push(line);
            }
        }
    }
    let titles = [
        &format!("~{by}"),
        ">× usual",
        "",
        ">lost",
        "?",
        ">?lost / added",
        ">?commits",
    ];
    Table::new(&titles, lines)
}

fn times_usual(cell: &MapCell) -> Text {
    if cell.stands_out {
        Style::Caution.of(format!("!{}", ratio(cell.times_usual)))
    } else {
        ratio(cell.times_usual).into()
    }
}

fn cohort_cells(cohort: Cohort, cell: &CohortCell, scale: f64) -> Vec<Text> {
    let lines = cell.lines;
    let loss = if cell.thin {
        Style::Faint.of(format!("*{}", percent(lines.loss)))
    } else {
        percent(lines.loss).into()
    };
    cells![
        cohort.to_string(),
        loss,
        chart::bar(lines.loss, scale, BAR_CELLS, cohort),
        format!("{} / {}", number(lines.lost), number(lines.added)),
        number(lines.commits),
    ]
}
