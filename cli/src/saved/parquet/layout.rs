//! How nested fields lie in Parquet's flat columns.
//!
//! Parquet keeps one column per leaf, and two levels per entry. The *definition level* says how
//! much of the path to the leaf is there. The *repetition level* says which of the lists on that
//! path the entry continues, and is 0 for the first entry of a row.

use std::ops::Range;

use parquet::basic::{ConvertedType, Repetition};
use parquet::schema::types::Type;

/// The key, in the file's metadata, of the rows' format version.
pub(super) const FORMAT_KEY: &str = "git-rework.format";

/// One field of a file's schema, with its place among the columns.
pub(super) struct Slot {
    pub name: String,
    /// The definition level from which it is not null.
    pub defined_at: i16,
    pub columns: Range<usize>,
    pub nesting: Nesting,
}

pub(super) enum Nesting {
    Leaf,
    Object(Vec<Slot>),
    List {
        element: Box<Slot>,
        /// The repetition level of each element but the first.
        repeats_at: i16,
    },
}

impl Slot {
    /// The slot of a whole row.
    pub fn root(schema: &Type) -> Self {
        Self::inside(schema, Levels::default(), 0)
    }

    fn inside(schema: &Type, outer: Levels, first_column: usize) -> Self {
        let levels = outer.enter(schema);
        let mut end = first_column + usize::from(schema.is_primitive());
        let mut children = Vec::new();
        if schema.is_group() {
            for field in schema.get_fields() {
                let child = Self::inside(field, levels, end);
                end = child.columns.end;
                children.push(child);
            }
        }
        let nesting = if schema.is_primitive() {
            Nesting::Leaf
        } else if let Some(element) = take_element(schema, &mut children) {
            Nesting::List {
                element: Box::new(element),
                repeats_at: levels.repetition + 1,
            }
        } else {
            Nesting::Object(children)
        };
        Self {
            name: schema.name().to_owned(),
            defined_at: levels.definition,
            columns: first_column..end,
            nesting,
        }
    }
}

/// A list is a group around a repeated group around the element.
fn take_element(schema: &Type, children: &mut [Slot]) -> Option<Slot> {
    if schema.get_basic_info().converted_type() != ConvertedType::LIST {
        return None;
    }
    match &mut children.first_mut()?.nesting {
        Nesting::Object(inner) => inner.pop(),
        _ => None,
    }
}

#[derive(Clone, Copy, Default)]
struct Levels {
    definition: i16,
    repetition: i16,
}

impl Levels {
    fn enter(self, field: &Type) -> Self {
        if field.is_schema() {
            return self;
        }
        let repetition = field.get_basic_info().repetition();
        Self {
            definition: self.definition + i16::from(repetition != Repetition::REQUIRED),
            repetition: self.repetition + i16::from(repetition == Repetition::REPEATED),
        }
    }
}

/// One leaf of one row group. Of the lists of values, only that of its own type is used.
#[derive(Default)]
pub(super) struct Stripe {
    pub definitions: Vec<i16>,
    pub repetitions: Vec<i16>,
    pub texts: Vec<parquet::data_type::ByteArray>,
    pub integers: Vec<i64>,
    pub reals: Vec<f64>,
    pub flags: Vec<bool>,
}
