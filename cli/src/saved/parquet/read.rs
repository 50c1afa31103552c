//! Gathers rows from Parquet's columns, through the same `Deserialize` as JSON.

use std::error::Error as StdError;
use std::fs::File;
use std::path::Path;

use parquet::basic::{LogicalType, TimeUnit};
use parquet::column::reader::ColumnReader;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use serde::de::value::{Error as Mismatch, StrDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{Column, FORMAT_KEY, Field, Shape};
use crate::saved::{REMEDY, collect_rows, in_waves, too_new};
use git_rework_core::model::run::FORMAT;
use git_rework_core::model::{Error, Result, Row};

/// Fields that follow from the others, and so need not be read.
const DERIVED: &str = "lost_by_cause hours_to_first_rework reworked_by r0 r1 r2 r3 r4 r4_strict";

type Failure = Box<dyn StdError + Send + Sync>;

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let not_rows = |error: Failure| {
        Error::input(
            format!("{} does not hold saved rows: {error}", path.display()),
            REMEDY,
        )
    };
    // Readers of one open file would share its position, so each further row group opens its own.
    let open = || -> Result<_, Failure> { Ok(SerializedFileReader::new(File::open(path)?)?) };
    let file = open().map_err(not_rows)?;
    let metadata = file.metadata().file_metadata();
    let version = metadata
        .key_value_metadata()
        .into_iter()
        .flatten()
        .find(|entry| entry.key == FORMAT_KEY);
    if let Some(format) = version
        .and_then(|entry| entry.value.as_ref()?.parse().ok())
        .filter(|&format| format > FORMAT)
    {
        return Err(too_new(path, format));
    }
    let mut root = Field::root(metadata.schema());
    if let Shape::Struct(fields) = &mut root.shape {
        fields.retain(|field| !DERIVED.split(' ').any(|name| name == field.name));
    }
    let (groups, mut rows) = (Vec::from_iter(0..file.num_row_groups()), Vec::new());
    in_waves(&groups, &mut rows, |&index| match index {
        0 => read_group(&*file.get_row_group(0)?, &root),
        _ => read_group(&*open()?.get_row_group(index)?, &root),
    })
    .map_err(not_rows)?;
    Ok(rows)
}

fn read_group(group: &dyn RowGroupReader, root: &Field) -> Result<Vec<Row>, Failure> {
    let count = usize::try_from(group.metadata().num_rows())?;
    let mut cursors: Vec<_> = root.columns.clone().map(|_| Cursor::default()).collect();
    let fields = if let Shape::Struct(fields) = &root.shape {
        &fields[..]
    } else {
        &[]
    };
    for index in fields.iter().flat_map(|field| field.columns.clone()) {
        cursors[index] = Cursor::load(group, index, count)?;
    }
    Ok(collect_rows((0..count).map(|_| {
        Row::deserialize(Gather {
            field: root,
            cursors: &mut cursors,
        })
    }))?)
}

#[derive(Default)]
struct Cursor {
    column: Column,
    /// For a column of times.
    ticks_per_second: Option<i64>,
    entry: usize,
    value: usize,
}

impl Cursor {
    fn load(group: &dyn RowGroupReader, index: usize, rows: usize) -> Result<Self, Failure> {
        let mut column = Column::default();
        let (defined, repeats) = (Some(&mut column.defined), Some(&mut column.repeats));
        match group.get_column_reader(index)? {
            ColumnReader::ByteArrayColumnReader(mut typed) => {
                typed.read_records(rows, defined, repeats, &mut column.texts)
            }
            ColumnReader::Int64ColumnReader(mut typed) => {
                typed.read_records(rows, defined, repeats, &mut column.integers)
            }
            ColumnReader::DoubleColumnReader(mut typed) => {
                typed.read_records(rows, defined, repeats, &mut column.reals)
            }
            ColumnReader::BoolColumnReader(mut typed) => {
                typed.read_records(rows, defined, repeats, &mut column.flags)
            }
            // A column that someone added. If a row needs it, its missing values say so.
            _ => Ok((0, 0, 0)),
        }?;
        let ticks_per_second = match group
            .metadata()
            .column(index)
            .column_descr()
            .logical_type_ref()
        {
            Some(LogicalType::Timestamp(time)) => Some(match time.unit {
                TimeUnit::MILLIS => 1000,
                TimeUnit::MICROS => 1_000_000,
                TimeUnit::NANOS => 1_000_000_000,
            }),
            _ => None,
        };
        Ok(Self {
            column,
            ticks_per_second,
            ..Self::default()
        })
    }

    /// A required column has no levels, and is always defined.
    fn level(&self) -> i16 {
        self.column
            .defined
            .get(self.entry)
            .copied()
            .unwrap_or(i16::MAX)
    }
}

/// The next value of one field.
struct Gather<'a> {
    field: &'a Field,
    cursors: &'a mut [Cursor],
}

impl Gather<'_> {
    fn level(&self) -> i16 {
        self.cursors
            .get(self.field.columns.start)
            .map_or(0, Cursor::level)
    }

    /// Passes the one entry that a null or an empty list leaves in each column.
    fn pass(&mut self) {
        self.cursors[self.field.columns.clone()]
            .iter_mut()
            .for_each(|cursor| cursor.entry += 1);
    }

    fn next_value(&mut self) -> (&Cursor, usize) {
        let cursor = &mut self.cursors[self.field.columns.start];
        (cursor.entry, cursor.value) = (cursor.entry + 1, cursor.value + 1);
        (cursor, cursor.value - 1)
    }
}

impl<'de> Deserializer<'de> for Gather<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Mismatch> {
        let field = self.field;
        if self.level() < field.level {
            self.pass();
            return visitor.visit_unit();
        }
        match &field.shape {
            Shape::Struct(fields) => visitor.visit_map(Members {
                fields,
                cursors: self.cursors,
            }),
            Shape::List(element) => {
                let has_next = self.level() > field.level;
                if !has_next {
                    self.pass();
                }
                visitor.visit_seq(Items {
                    element,
                    cursors: self.cursors,
                    has_next,
                })
            }
            Shape::Leaf => {
                let (
                    Cursor {
                        column,
                        ticks_per_second,
                        ..
                    },
                    index,
                ) = self.next_value();
                if let Some(text) = column.texts.get(index) {
                    visitor.visit_str(text.as_utf8().map_err(Mismatch::custom)?)
                } else if let Some(&integer) = column.integers.get(index) {
                    visitor.visit_i64(integer / ticks_per_second.unwrap_or(1))
                } else if let Some(&flag) = column.flags.get(index) {
                    visitor.visit_bool(flag)
                } else if let Some(&real) = column.reals.get(index) {
                    // pandas turns a column of counts into reals if it has a null.
                    if real.fract() == 0.0 {
                        visitor.visit_i64(real as i64)
                    } else {
                        visitor.visit_f64(real)
                    }
                } else {
                    visitor.visit_unit()
                }
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.level() >= self.field.level {
            return visitor.visit_some(self);
        }
        self.pass();
        visitor.visit_none()
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let name = &self.field.name;
        let is_there = matches!(self.field.shape, Shape::Leaf) && self.level() >= self.field.level;
        let text = is_there
            .then(|| self.next_value())
            .and_then(|(cursor, index)| cursor.column.texts.get(index)?.as_utf8().ok());
        visitor.visit_enum(StrDeserializer::new(
            text.ok_or_else(|| Mismatch::custom(format!("{name} is not text")))?,
        ))
    }

    /// Each column has its own cursor, so one that is never read need not be passed.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct newtype_struct seq tuple tuple_struct map struct identifier
    }
}

struct Members<'a> {
    fields: &'a [Field],
    cursors: &'a mut [Cursor],
}

impl<'de> de::MapAccess<'de> for Members<'_> {
    type Error = Mismatch;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Mismatch> {
        self.fields
            .first()
            .map(|field| seed.deserialize(StrDeserializer::new(&field.name)))
            .transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        let field = self
            .fields
            .split_off_first()
            .ok_or_else(|| Mismatch::custom("no field is left"))?;
        seed.deserialize(Gather {
            field,
            cursors: self.cursors,
        })
    }
}

struct Items<'a> {
    element: &'a Field,
    cursors: &'a mut [Cursor],
    has_next: bool,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Mismatch> {
        if !self.has_next {
            return Ok(None);
        }
        let first = self.element.columns.start;
        let entry = self.cursors.get(first).map_or(0, |cursor| cursor.entry);
        let item = seed.deserialize(Gather {
            field: self.element,
            cursors: self.cursors,
        })?;
        self.has_next = self.cursors.get_mut(first).is_some_and(|cursor| {
            cursor.entry = entry + 1;
            cursor.column.repeats.get(cursor.entry) > Some(&0)
        });
        Ok(Some(item))
    }
}
