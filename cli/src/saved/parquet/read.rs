//! Reads a Parquet file of rows, also one that another tool has rewritten.

use std::error::Error as StdError;
use std::fs::File;
use std::path::Path;

use git_rework_core::model::{Result, Row};
use parquet::basic::{LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use serde::Deserialize;

use super::gather::{Cursor, Gather};
use super::layout::{FORMAT_KEY, Nesting, Slot, Stripe};
use crate::saved::batches::{Sink, collect_rows, in_waves};
use crate::saved::refusal::{check_format, not_rows};

/// What Parquet, the disk or serde had to say.
type Fault = Box<dyn StdError + Send + Sync>;

pub(in crate::saved) fn read(path: &Path, sink: &mut Sink<'_>) -> Result<()> {
    let file = open(path).map_err(|fault| not_rows(path, fault))?;
    if let Some(format) = declared_format(&file) {
        check_format(path, format)?;
    }
    let mut root = Slot::root(file.metadata().file_metadata().schema());
    if let Nesting::Object(slots) = &mut root.nesting {
        slots.retain(|slot| Row::STORED.contains(&slot.name.as_str()));
    }
    let groups = Vec::from_iter(0..file.num_row_groups());
    // Readers of one open file would share its position, so each further group opens its own.
    in_waves(&groups, 1, sink, |&index| {
        let rows = match index {
            0 => read_group(&file, index, &root),
            _ => open(path).and_then(|file| read_group(&file, index, &root)),
        };
        rows.map_err(|fault| not_rows(path, fault))
    })
}

fn open(path: &Path) -> Result<SerializedFileReader<File>, Fault> {
    Ok(SerializedFileReader::new(File::open(path)?)?)
}

fn declared_format(file: &impl FileReader) -> Option<u32> {
    let entries = file.metadata().file_metadata().key_value_metadata()?;
    let entry = entries.iter().find(|entry| entry.key == FORMAT_KEY)?;
    entry.value.as_ref()?.parse().ok()
}

fn read_group(file: &impl FileReader, index: usize, root: &Slot) -> Result<Vec<Row>, Fault> {
    let group = &*file.get_row_group(index)?;
    let count = usize::try_from(group.metadata().num_rows())?;
    let mut cursors = load_cursors(group, root, count)?;
    let rows = (0..count).map(|_| {
        Row::deserialize(Gather {
            slot: root,
            cursors: &mut cursors,
        })
    });
    Ok(collect_rows(rows)?)
}

/// One cursor for each column. Those that no member of `root` covers stay empty.
fn load_cursors(
    group: &dyn RowGroupReader,
    root: &Slot,
    rows: usize,
) -> Result<Vec<Cursor>, Fault> {
    let mut cursors: Vec<_> = root.columns.clone().map(|_| Cursor::default()).collect();
    if let Nesting::Object(slots) = &root.nesting {
        for index in slots.iter().flat_map(|slot| slot.columns.clone()) {
            let stripe = load_stripe(group.get_column_reader(index)?, rows)?;
            cursors[index] = Cursor::new(stripe, ticks_per_second(group, index));
        }
    }
    Ok(cursors)
}

fn load_stripe(reader: ColumnReader, rows: usize) -> Result<Stripe, Fault> {
    let mut stripe = Stripe::default();
    match reader {
        ColumnReader::ByteArrayColumnReader(typed) => {
            stripe.texts = load_values(typed, rows, &mut stripe)?;
        }
        ColumnReader::Int64ColumnReader(typed) => {
            stripe.integers = load_values(typed, rows, &mut stripe)?;
        }
        // Arrow also gives this type to a column that holds only nulls.
        ColumnReader::Int32ColumnReader(typed) => {
            let narrow = load_values(typed, rows, &mut stripe)?;
            stripe.integers = narrow.into_iter().map(i64::from).collect();
        }
        ColumnReader::DoubleColumnReader(typed) => {
            stripe.reals = load_values(typed, rows, &mut stripe)?;
        }
        ColumnReader::BoolColumnReader(typed) => {
            stripe.flags = load_values(typed, rows, &mut stripe)?;
        }
        // A column that someone added. If a row needs it, its missing values say so.
        _ => {}
    }
    Ok(stripe)
}

/// Returns a column's values, and puts its levels in `stripe`.
fn load_values<T: DataType>(
    mut reader: ColumnReaderImpl<T>,
    rows: usize,
    stripe: &mut Stripe,
) -> Result<Vec<T::T>, Fault> {
    let mut values = Vec::new();
    let definitions = Some(&mut stripe.definitions);
    let repetitions = Some(&mut stripe.repetitions);
    reader.read_records(rows, definitions, repetitions, &mut values)?;
    Ok(values)
}

fn ticks_per_second(group: &dyn RowGroupReader, index: usize) -> Option<i64> {
    let column = group.metadata().column(index).column_descr();
    let LogicalType::Timestamp(time) = column.logical_type_ref()? else {
        return None;
    };
    Some(match time.unit {
        TimeUnit::MILLIS => 1000,
        TimeUnit::MICROS => 1_000_000,
        TimeUnit::NANOS => 1_000_000_000,
    })
}

#[cfg(test)]
mod tests {
    use git_rework_core::model::shape::{Field, Shape};
    use serde_json::{Value, json};

    use super::*;
    use crate::saved::parquet::write::encode;

    /// Lists inside the objects of a list.
    fn fields() -> Vec<Field> {
        let field = |name, shape| Field { name, shape };
        let list = |element| Shape::List(Box::new(element));
        let talk = vec![
            field("turns", list(Shape::Integer)),
            field("cost", Shape::Real),
        ];
        vec![field("talks", list(Shape::Object(talk)))]
    }

    #[test]
    fn nested_lists_come_back_as_they_were_written() {
        let rows = [
            json!({"talks": [{"turns": [1, 2], "cost": 0.5}, {"turns": []}, {"turns": [3]}]}),
            json!({"talks": []}),
            json!({}),
            json!({"talks": [{"cost": 1.5}, {"turns": [4, null, 5]}]}),
        ];
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, encode(&rows, fields()).unwrap()).unwrap();
        let file = open(file.path()).unwrap();
        let slot = &Slot::root(file.metadata().file_metadata().schema());
        let group = file.get_row_group(0).unwrap();
        let cursors = &mut load_cursors(&*group, slot, rows.len()).unwrap();
        for row in rows {
            assert_eq!(Value::deserialize(Gather { slot, cursors }).unwrap(), row);
        }
    }

    #[test]
    fn a_value_without_a_column_is_an_error() {
        for talk in [
            json!({"tokens": 7}),
            json!({"cost": "high"}),
            json!({"turns": 1}),
        ] {
            let error = encode(&[json!({"talks": [talk]})], fields()).unwrap_err();
            assert!(error.to_string().contains("does not fit its columns"));
        }
    }
}
