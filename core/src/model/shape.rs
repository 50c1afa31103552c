//! The shape of a saved value, from which formats with fixed columns take theirs.
//!
//! A shape is not written down. It is traced by deserializing a sample and noting what the type
//! asks for, so it cannot differ from the type's JSON.

use std::any::type_name;

use serde::de::value::{Error as Untraceable, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor,
};
use serde::forward_to_deserialize_any;

use super::time::Time;

/// Passes for a name, an object id and an author key.
const SAMPLE_TEXT: &str = "0000000000000000000000000000000000000000";

/// What a value holds. Any value may also be null.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A string, or the name of an enum's variant.
    Text,
    Integer,
    Real,
    Flag,
    Time,
    List(Box<Shape>),
    /// A struct, or a map whose keys are an enum's variants.
    Object(Vec<Field>),
}

/// A named part of an object.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
}

impl Field {
    /// # Panics
    ///
    /// If `T` has no fixed columns, as with a tuple, a flattened struct or an enum that holds data.
    pub(super) fn of<T: DeserializeOwned>(name: &'static str) -> Self {
        let mut trace = Trace::default();
        match T::deserialize(&mut trace).and_then(|_| trace.finish()) {
            Ok(shape) => Self { name, shape },
            Err(error) => panic!("the field `{name}` cannot be saved in columns: {error}"),
        }
    }
}

/// A deserializer that hands out sample values and remembers what was asked of it.
#[derive(Default)]
struct Trace {
    shape: Option<Shape>,
    /// The variants, if it was asked for an enum.
    variants: &'static [&'static str],
}

impl Trace {
    fn finish(self) -> Result<Shape, Untraceable> {
        self.shape
            .ok_or_else(|| Untraceable::custom("it reads nothing"))
    }
}

macro_rules! trace_leaves {
    ($shape:ident, $visit:ident($sample:expr): $($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Untraceable> {
            self.shape = Some(Shape::$shape);
            visitor.$visit($sample)
        }
    )+};
}

impl<'de> Deserializer<'de> for &mut Trace {
    type Error = Untraceable;

    trace_leaves!(Flag, visit_bool(false): deserialize_bool);
    trace_leaves!(Integer, visit_u64(1): deserialize_u8 deserialize_u16 deserialize_u32);
    trace_leaves!(Integer, visit_u64(1): deserialize_u64 deserialize_i32 deserialize_i64);
    trace_leaves!(Real, visit_f64(1.0): deserialize_f32 deserialize_f64);
    trace_leaves!(Text, visit_str(SAMPLE_TEXT): deserialize_string);

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Untraceable> {
        // JSON spells a time as text.
        if type_name::<V::Value>() == type_name::<Time>() {
            self.shape = Some(Shape::Time);
            return visitor.visit_i64(0);
        }
        self.deserialize_string(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Untraceable> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Untraceable> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Untraceable> {
        self.shape = Some(Shape::Text);
        self.variants = variants;
        let first = variants.first().copied().unwrap_or_default();
        visitor.visit_enum(StrDeserializer::new(first))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Untraceable> {
        let mut entry = OneEntry::default();
        let sample = visitor.visit_seq(&mut entry)?;
        self.shape = Some(Shape::List(Box::new(entry.value.finish()?)));
        Ok(sample)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Untraceable> {
        let mut entry = OneEntry::default();
        let sample = visitor.visit_map(&mut entry)?;
        if entry.key.variants.is_empty() {
            return Err(Untraceable::custom("the keys of a map must be an enum"));
        }
        let shape = entry.value.finish()?;
        let fields = entry.key.variants.iter().map(|&name| Field {
            name,
            shape: shape.clone(),
        });
        self.shape = Some(Shape::Object(fields.collect()));
        Ok(sample)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Untraceable> {
        let mut members = EachMember {
            names,
            traced: Vec::new(),
        };
        let sample = visitor.visit_map(&mut members)?;
        self.shape = Some(Shape::Object(members.traced));
        Ok(sample)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Untraceable> {
        drop(visitor);
        Err(Untraceable::custom(type_name::<V::Value>()))
    }

    forward_to_deserialize_any! {
        i8 i16 char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

/// A list or a map with a single entry.
#[derive(Default)]
struct OneEntry {
    key: Trace,
    value: Trace,
}

impl<'de> SeqAccess<'de> for OneEntry {
    type Error = Untraceable;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Untraceable> {
        if self.value.shape.is_some() {
            return Ok(None);
        }
        seed.deserialize(&mut self.value).map(Some)
    }
}

impl<'de> MapAccess<'de> for OneEntry {
    type Error = Untraceable;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Untraceable> {
        if self.key.shape.is_some() {
            return Ok(None);
        }
        seed.deserialize(&mut self.key).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, Untraceable> {
        seed.deserialize(&mut self.value)
    }
}

/// A struct with every one of its fields.
struct EachMember {
    names: &'static [&'static str],
    traced: Vec<Field>,
}

impl<'de> MapAccess<'de> for EachMember {
    type Error = Untraceable;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Untraceable> {
        let name = self.names.get(self.traced.len());
        name.map(|name| seed.deserialize(StrDeserializer::new(name)))
            .transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(
        &mut self,
        seed: V,
    ) -> Result<V::Value, Untraceable> {
        let mut trace = Trace::default();
        let sample = seed.deserialize(&mut trace)?;
        let name = self.names[self.traced.len()];
        self.traced.push(Field {
            name,
            shape: trace.finish()?,
        });
        Ok(sample)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::model::ObjectId;

    #[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Side {
        Left,
        Right,
    }

    #[derive(Serialize, Deserialize)]
    struct Visit {
        #[serde(rename = "when")]
        at: Option<Time>,
        commits: Box<[ObjectId]>,
        shares: BTreeMap<Side, f64>,
    }

    #[test]
    fn a_shape_follows_the_type_and_its_serde_names() {
        let field = |name, shape| Field { name, shape };
        let shares = vec![field("left", Shape::Real), field("right", Shape::Real)];
        let visit = Shape::Object(vec![
            field("when", Shape::Time),
            field("commits", Shape::List(Box::new(Shape::Text))),
            field("shares", Shape::Object(shares)),
        ]);
        assert_eq!(
            Field::of::<Vec<Visit>>("visits").shape,
            Shape::List(Box::new(visit))
        );
    }

    #[test]
    #[should_panic(expected = "`tally` cannot be saved in columns")]
    fn a_type_without_fixed_columns_is_refused() {
        Field::of::<BTreeMap<String, u32>>("tally");
    }
}
