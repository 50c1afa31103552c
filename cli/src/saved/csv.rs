//! Rows as CSV, for spreadsheets. Every field has a column, except the lists of objects.

use std::io::{self, Write};

use git_rework_core::model::Row;
use git_rework_core::model::shape::{Field, Shape};
use git_rework_core::repo::typed_file::inert_cell;
use serde_json::Value;

/// The columns of release 0.1. Scripts may take them by position, so all others follow them.
const FIRST_TITLES: &str = "\
    repository commit subject role agents status reason landing landed_at path_class added lost \
    lost_exact lost_before_landing lost_by_cause_revert lost_by_cause_sweep lost_by_cause_bump \
    lost_by_cause_fix lost_by_cause_other hours_to_first_rework reworked_by r0 r1 r2 r3 r4 \
    r4_strict noted_agent_added noted_agent_lost noted_person_added noted_person_lost author_key \
    preset window lookback as_of";

pub fn write(rows: &[Row], out: impl Write) -> io::Result<()> {
    let columns = columns();
    let mut table = csv::Writer::from_writer(out);
    table.write_record(columns.iter().map(CsvColumn::title))?;
    for row in rows {
        let row = serde_json::to_value(row)?;
        table.write_record(columns.iter().map(|column| cell(column.value_in(&row))))?;
    }
    table.flush()
}

struct CsvColumn {
    /// The names that lead from a row to the value.
    path: Vec<&'static str>,
}

impl CsvColumn {
    fn title(&self) -> String {
        match self.path[..] {
            [
                "run",
                setting @ ("preset" | "window" | "lookback" | "as_of"),
            ] => setting.to_owned(),
            _ => self.path.join("_"),
        }
    }

    fn value_in<'a>(&self, row: &'a Value) -> &'a Value {
        self.path.iter().fold(row, |value, name| &value[name])
    }
}

fn columns() -> Vec<CsvColumn> {
    let mut columns = Vec::new();
    add_columns(&Row::fields(), &[], &mut columns);
    columns.sort_by_cached_key(|column| {
        let title = column.title();
        let position = FIRST_TITLES.split(' ').position(|first| first == title);
        position.unwrap_or(usize::MAX)
    });
    columns
}

fn add_columns(fields: &[Field], parents: &[&'static str], columns: &mut Vec<CsvColumn>) {
    for field in fields {
        let path = [parents, &[field.name]].concat();
        match &field.shape {
            Shape::Object(members) => add_columns(members, &path, columns),
            Shape::List(element) if matches!(**element, Shape::Object(_)) => {}
            _ => columns.push(CsvColumn { path }),
        }
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => inert_cell(text),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn released_columns_keep_their_places_and_no_title_repeats() {
        let titles: Vec<_> = columns().iter().map(CsvColumn::title).collect();
        assert!(titles.join(" ").starts_with(FIRST_TITLES));
        assert_eq!(BTreeSet::from_iter(&titles).len(), titles.len());
    }
}
