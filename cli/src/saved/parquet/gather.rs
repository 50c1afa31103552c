//! Gathers a row from Parquet's columns, through the same `Deserialize` as JSON.

use serde::de::value::{Error as Mismatch, StrDeserializer};
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde::forward_to_deserialize_any;

use super::layout::{Nesting, Slot, Stripe};

/// A column, and how far it has been read.
#[derive(Default)]
pub(super) struct Cursor {
    stripe: Stripe,
    /// For a column of times.
    ticks_per_second: Option<i64>,
    /// The next pair of levels.
    entry: usize,
    /// The next value. A null has an entry but no value.
    value: usize,
}

impl Cursor {
    pub fn new(stripe: Stripe, ticks_per_second: Option<i64>) -> Self {
        Self {
            stripe,
            ticks_per_second,
            entry: 0,
            value: 0,
        }
    }

    /// A required column has no levels, and is always defined.
    fn definition(&self) -> i16 {
        self.stripe
            .definitions
            .get(self.entry)
            .copied()
            .unwrap_or(i16::MAX)
    }

    fn repetition(&self) -> i16 {
        self.stripe
            .repetitions
            .get(self.entry)
            .copied()
            .unwrap_or(0)
    }

    /// Moves past a value, and returns its index.
    fn advance(&mut self) -> usize {
        self.entry += 1;
        self.value += 1;
        self.value - 1
    }

    fn visit_next<'de, V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value, Mismatch> {
        let index = self.advance();
        if let Some(text) = self.stripe.texts.get(index) {
            return visitor.visit_str(text.as_utf8().map_err(Mismatch::custom)?);
        }
        if let Some(&integer) = self.stripe.integers.get(index) {
            return visitor.visit_i64(integer / self.ticks_per_second.unwrap_or(1));
        }
        if let Some(&flag) = self.stripe.flags.get(index) {
            return visitor.visit_bool(flag);
        }
        match self.stripe.reals.get(index) {
            // pandas turns a column of counts into reals if it has a null.
            Some(&real) if real.fract() == 0.0 => visitor.visit_i64(real as i64),
            Some(&real) => visitor.visit_f64(real),
            None => visitor.visit_unit(),
        }
    }

    fn next_text(&mut self) -> Option<&str> {
        let index = self.advance();
        self.stripe.texts.get(index)?.as_utf8().ok()
    }
}

/// The next value of one slot.
pub(super) struct Gather<'a> {
    pub slot: &'a Slot,
    /// One for each column of the file.
    pub cursors: &'a mut [Cursor],
}

/// All of a slot's columns agree on the levels that concern the slot itself.
fn first_cursor<'a>(slot: &Slot, cursors: &'a [Cursor]) -> Option<&'a Cursor> {
    cursors[slot.columns.clone()].first()
}

impl Gather<'_> {
    fn definition(&self) -> i16 {
        first_cursor(self.slot, self.cursors).map_or(0, Cursor::definition)
    }

    /// Moves past the one entry that a null or an empty list leaves in each column.
    fn pass(&mut self) {
        for cursor in &mut self.cursors[self.slot.columns.clone()] {
            cursor.entry += 1;
        }
    }

    /// Moves past the value if it is null, and says whether it was.
    fn pass_null(&mut self) -> bool {
        let is_null = self.definition() < self.slot.defined_at;
        if is_null {
            self.pass();
        }
        is_null
    }
}

impl<'de> Deserializer<'de> for Gather<'_> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.pass_null() {
            return visitor.visit_unit();
        }
        match &self.slot.nesting {
            Nesting::Leaf => self.cursors[self.slot.columns.start].visit_next(visitor),
            Nesting::Object(slots) => visitor.visit_map(Members {
                slots,
                cursors: self.cursors,
            }),
            Nesting::List {
                element,
                repeats_at,
            } => {
                let has_next = self.definition() > self.slot.defined_at;
                if !has_next {
                    self.pass();
                }
                visitor.visit_seq(Items {
                    element,
                    repeats_at: *repeats_at,
                    cursors: self.cursors,
                    has_next,
                })
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.pass_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        mut self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        if matches!(self.slot.nesting, Nesting::Leaf)
            && !self.pass_null()
            && let Some(text) = self.cursors[self.slot.columns.start].next_text()
        {
            return visitor.visit_enum(StrDeserializer::new(text));
        }
        Err(Mismatch::custom(format!("{} is not text", self.slot.name)))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// The members of an object that are still to be read.
struct Members<'a> {
    slots: &'a [Slot],
    cursors: &'a mut [Cursor],
}

impl<'de> MapAccess<'de> for Members<'_> {
    type Error = Mismatch;

    /// A null member is left out, and so takes its default. Tools that join the files of two
    /// releases fill the older one's missing columns with nulls.
    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Mismatch> {
        while let Some((slot, rest)) = self.slots.split_first() {
            let mut member = Gather {
                slot,
                cursors: self.cursors,
            };
            if !member.pass_null() {
                return seed.deserialize(StrDeserializer::new(&slot.name)).map(Some);
            }
            self.slots = rest;
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Mismatch> {
        let slot = self
            .slots
            .split_off_first()
            .expect("a value follows its key");
        seed.deserialize(Gather {
            slot,
            cursors: self.cursors,
        })
    }
}

/// The elements of a list that are still to be read.
struct Items<'a> {
    element: &'a Slot,
    repeats_at: i16,
    cursors: &'a mut [Cursor],
    has_next: bool,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Mismatch;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Mismatch> {
        if !self.has_next {
            return Ok(None);
        }
        let item = seed.deserialize(Gather {
            slot: self.element,
            cursors: self.cursors,
        })?;
        self.has_next = first_cursor(self.element, self.cursors)
            .is_some_and(|cursor| cursor.repetition() == self.repeats_at);
        Ok(Some(item))
    }
}
