//! Spreads rows over Parquet's columns.

use std::io::{self, Write};
use std::sync::Arc;

use git_rework_core::model::run::FORMAT;
use git_rework_core::model::shape::{Field, Shape};
use git_rework_core::model::{Row, Time};
use parquet::basic::Compression;
use parquet::column::writer::ColumnWriter;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde::Serialize;
use serde_json::Value;

use super::layout::{FORMAT_KEY, Nesting, Slot, Stripe};

const ROWS_PER_GROUP: usize = 8192;

pub fn write(rows: &[Row], mut out: impl Write) -> io::Result<()> {
    out.write_all(&encode(rows, Row::fields()).map_err(io::Error::other)?)
}

pub(super) fn encode(rows: &[impl Serialize], fields: Vec<Field>) -> Result<Vec<u8>> {
    let schema = parse_message_type(&format!("message row {{ {} }}", declare_all(&fields)))?;
    let root = Slot::root(&schema);
    let shape = Shape::Object(fields);
    let version = KeyValue::new(FORMAT_KEY.to_owned(), FORMAT.to_string());
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(Some(vec![version]))
        .build();
    let mut file = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?;
    for rows in rows.chunks(ROWS_PER_GROUP) {
        let mut stripes: Vec<_> = root.columns.clone().map(|_| Stripe::default()).collect();
        for row in rows {
            let row = serde_json::to_value(row).map_err(io::Error::from)?;
            spread(&row, &shape, &root, 0, &mut stripes)?;
        }
        write_group(&mut file, &stripes)?;
    }
    file.into_inner()
}

fn declare_all(fields: &[Field]) -> String {
    fields
        .iter()
        .map(|field| declare(field.name, &field.shape))
        .collect()
}

/// A field in Parquet's schema language.
fn declare(name: &str, shape: &Shape) -> String {
    match shape {
        Shape::Text => format!("optional binary {name} (STRING);"),
        Shape::Integer => format!("optional int64 {name};"),
        Shape::Real => format!("optional double {name};"),
        Shape::Flag => format!("optional boolean {name};"),
        Shape::Time => format!("optional int64 {name} (TIMESTAMP(MILLIS, true));"),
        Shape::List(element) => {
            let element = declare("element", element);
            format!("optional group {name} (LIST) {{ repeated group list {{ {element} }} }}")
        }
        Shape::Object(fields) => format!("optional group {name} {{ {} }}", declare_all(fields)),
    }
}

/// Appends a value to the columns of its slot. A part that has no column is an error.
fn spread(
    value: &Value,
    shape: &Shape,
    slot: &Slot,
    repetition: i16,
    stripes: &mut [Stripe],
) -> Result<()> {
    match (value, shape, &slot.nesting) {
        (Value::Null, ..) => add_levels(slot, slot.defined_at - 1, repetition, stripes),
        (Value::Object(members), Shape::Object(fields), Nesting::Object(children)) => {
            let mut placed = 0;
            for (field, child) in fields.iter().zip(children) {
                let member = members.get(field.name);
                placed += usize::from(member.is_some());
                let member = member.unwrap_or(&Value::Null);
                spread(member, &field.shape, child, repetition, stripes)?;
            }
            if placed < members.len() {
                return Err(misfit(slot));
            }
        }
        (
            Value::Array(items),
            Shape::List(shape),
            Nesting::List {
                element,
                repeats_at,
            },
        ) => {
            if items.is_empty() {
                add_levels(slot, slot.defined_at, repetition, stripes);
            }
            for (index, item) in items.iter().enumerate() {
                let repetition = if index == 0 { repetition } else { *repeats_at };
                spread(item, shape, element, repetition, stripes)?;
            }
        }
        _ => {
            add_leaf(value, shape, &mut stripes[slot.columns.start]).ok_or_else(|| misfit(slot))?;
            add_levels(slot, slot.defined_at, repetition, stripes);
        }
    }
    Ok(())
}

fn misfit(slot: &Slot) -> ParquetError {
    ParquetError::General(format!(
        "a value of `{}` does not fit its columns",
        slot.name
    ))
}

fn add_levels(slot: &Slot, definition: i16, repetition: i16, stripes: &mut [Stripe]) {
    for stripe in &mut stripes[slot.columns.clone()] {
        stripe.definitions.push(definition);
        stripe.repetitions.push(repetition);
    }
}

/// `None` if the value is not of that shape.
fn add_leaf(value: &Value, shape: &Shape, stripe: &mut Stripe) -> Option<()> {
    match shape {
        Shape::Text => stripe.texts.push(value.as_str()?.into()),
        Shape::Integer => stripe.integers.push(value.as_i64()?),
        Shape::Real => stripe.reals.push(value.as_f64()?),
        Shape::Flag => stripe.flags.push(value.as_bool()?),
        Shape::Time => {
            let time: Time = value.as_str()?.parse().ok()?;
            stripe.integers.push(time.seconds() * 1000);
        }
        Shape::List(_) | Shape::Object(_) => return None,
    }
    Some(())
}

fn write_group(file: &mut SerializedFileWriter<Vec<u8>>, stripes: &[Stripe]) -> Result<()> {
    let mut group = file.next_row_group()?;
    for stripe in stripes {
        let mut writer = group.next_column()?.expect("each stripe has a column");
        write_stripe(writer.untyped(), stripe)?;
        writer.close()?;
    }
    group.close()?;
    Ok(())
}

fn write_stripe(writer: &mut ColumnWriter<'_>, stripe: &Stripe) -> Result<usize> {
    let definitions = Some(&stripe.definitions[..]);
    let repetitions = Some(&stripe.repetitions[..]);
    match writer {
        ColumnWriter::ByteArrayColumnWriter(typed) => {
            typed.write_batch(&stripe.texts, definitions, repetitions)
        }
        ColumnWriter::Int64ColumnWriter(typed) => {
            typed.write_batch(&stripe.integers, definitions, repetitions)
        }
        ColumnWriter::DoubleColumnWriter(typed) => {
            typed.write_batch(&stripe.reals, definitions, repetitions)
        }
        ColumnWriter::BoolColumnWriter(typed) => {
            typed.write_batch(&stripe.flags, definitions, repetitions)
        }
        _ => unreachable!("`declare` gives no other type"),
    }
}
