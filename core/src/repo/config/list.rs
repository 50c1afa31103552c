//! Lists of strings in the config.

use std::fmt;

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::source::ConfigText;
use crate::model::Result;
use crate::repo::paths::Globs;

/// A list of strings, or one string standing for a list of one.
#[derive(Clone, Debug, Default)]
pub(super) struct List(pub Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Vec<String>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a list of strings")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
                Ok(vec![text.to_owned()])
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                Deserialize::deserialize(de::value::SeqAccessDeserializer::new(items))
            }
        }

        deserializer.deserialize_any(Visitor).map(Self)
    }
}

/// The patterns that a list gives.
pub(super) fn globs(list: &Spanned<List>, source: &ConfigText<'_>) -> Result<Globs> {
    let List(patterns) = list.get_ref();
    if let Some(pattern) = patterns
        .iter()
        .find(|pattern| pattern.contains(char::is_control))
    {
        let cause = format!("a backslash in {pattern:?} was read as an escape");
        return Err(source.error(list, cause, "Separate folders with `/`."));
    }
    Globs::new(patterns).map_err(|error| source.error(list, error.cause(), error.remedy()))
}
