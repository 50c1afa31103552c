//! Rows as Parquet, in the same shape as their JSON.
//!
//! Parquet keeps one column per leaf, and two levels per entry: how much of the path to the leaf is *defined*, and
//! whether the entry *repeats* within a list. No list of a row holds another, so the second is 0 or 1.

mod read;
mod write;

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::data_type::ByteArray;
use parquet::schema::types::Type;

pub(super) use self::read::read;
pub use self::write::write;

/// The key, in the file's metadata, of the rows' format version.
const FORMAT_KEY: &str = "git-rework.format";

/// A field of the schema.
struct Field {
    name: String,
    /// The definition level at which it is not null.
    level: i16,
    columns: Range<usize>,
    shape: Shape,
}

enum Shape {
    Leaf,
    Struct(Vec<Field>),
    List(Box<Field>),
}

impl Field {
    fn root(schema: &Type) -> Self {
        Self::of(schema, 0, 0)
    }

    fn of(schema: &Type, outer_level: i16, first_column: usize) -> Self {
        let info = schema.get_basic_info();
        let level = outer_level
            + i16::from(!schema.is_schema() && info.repetition() != Repetition::REQUIRED);
        let mut end = first_column + usize::from(schema.is_primitive());
        let children = if schema.is_group() {
            schema.get_fields()
        } else {
            &[]
        };
        let children = children.iter().map(|child| {
            let child = Self::of(child, level, end);
            end = child.columns.end;
            child
        });
        let mut children: Vec<_> = children.collect();
        let element = match children.first_mut().map(|repeated| &mut repeated.shape) {
            Some(Shape::Struct(inner)) if info.converted_type() == ConvertedType::LIST => {
                inner.pop()
            }
            _ => None,
        };
        let shape = match element {
            Some(element) => Shape::List(Box::new(element)),
            None if schema.is_primitive() => Shape::Leaf,
            None => Shape::Struct(children),
        };
        Self {
            name: info.name().to_owned(),
            level,
            columns: first_column..end,
            shape,
        }
    }
}

/// One leaf of one row group. Only the list of its own type is used.
#[derive(Default)]
struct Column {
    defined: Vec<i16>,
    repeats: Vec<i16>,
    texts: Vec<ByteArray>,
    integers: Vec<i64>,
    reals: Vec<f64>,
    flags: Vec<bool>,
}
