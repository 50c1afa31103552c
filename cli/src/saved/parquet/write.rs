//! Spreads rows over Parquet's columns.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::Value;

use super::{Column, FORMAT_KEY, Field, Shape};
use git_rework_core::model::run::FORMAT;
use git_rework_core::model::{Row, Time};

const ROWS_PER_GROUP: usize = 8192;
const TIMES: [&str; 3] = ["landed_at", "followed_until", "as_of"];

pub fn write(rows: &[Row], mut out: impl Write) -> io::Result<()> {
    out.write_all(&encode(rows).map_err(io::Error::other)?)
}

fn encode(rows: &[Row]) -> Result<Vec<u8>> {
    let schema = Arc::new(parse_message_type(include_str!("schema.txt"))?);
    let root = Field::root(&schema);
    let version = KeyValue::new(FORMAT_KEY.to_owned(), FORMAT.to_string());
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(vec![version]));
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties.build()))?;
    for rows in rows.chunks(ROWS_PER_GROUP) {
        let mut columns: Vec<Column> = root.columns.clone().map(|_| Column::default()).collect();
        for row in rows {
            spread(
                &root,
                &serde_json::to_value(row).map_err(io::Error::from)?,
                0,
                &mut columns,
            );
        }
        let mut group = file.next_row_group()?;
        for column in &columns {
            let Some(mut writer) = group.next_column()? else {
                break;
            };
            let (defined, repeats) = (Some(&column.defined[..]), Some(&column.repeats[..]));
            match writer.untyped() {
                ColumnWriter::ByteArrayColumnWriter(typed) => {
                    typed.write_batch(&column.texts, defined, repeats)
                }
                ColumnWriter::Int64ColumnWriter(typed) => {
                    typed.write_batch(&column.integers, defined, repeats)
                }
                ColumnWriter::DoubleColumnWriter(typed) => {
                    typed.write_batch(&column.reals, defined, repeats)
                }
                ColumnWriter::BoolColumnWriter(typed) => {
                    typed.write_batch(&column.flags, defined, repeats)
                }
                _ => unreachable!("the schema has no other type"),
            }?;
            writer.close()?;
        }
        group.close()?;
    }
    file.into_inner()
}

fn spread(field: &Field, value: &Value, repeats: i16, columns: &mut [Column]) {
    let mut mark = |level| {
        for column in &mut columns[field.columns.clone()] {
            column.defined.push(level);
            column.repeats.push(repeats);
        }
    };
    match (&field.shape, value) {
        (_, Value::Null) => mark(field.level - 1),
        (Shape::Struct(children), _) => children
            .iter()
            .for_each(|child| spread(child, &value[&child.name], repeats, columns)),
        (Shape::List(element), Value::Array(items)) if !items.is_empty() => {
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| spread(element, item, i16::from(index > 0), columns));
        }
        (Shape::List(_), _) => mark(field.level),
        (Shape::Leaf, _) => {
            mark(field.level);
            let column = &mut columns[field.columns.start];
            match value {
                Value::String(text) if TIMES.contains(&&*field.name) => {
                    column
                        .integers
                        .extend(text.parse::<Time>().map(|time| time.seconds() * 1000));
                }
                Value::String(text) => column.texts.push(text.as_str().into()),
                Value::Bool(flag) => column.flags.push(*flag),
                number if number.is_f64() => column.reals.extend(number.as_f64()),
                number => column.integers.extend(number.as_i64()),
            }
        }
    }
}
