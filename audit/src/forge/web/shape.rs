//! Reading replies into types. A reply of another shape is an error that names the field.

use std::hash::BuildHasher;

use git_rework_core::model::{Error, ObjectId, Result};
use rustc_hash::FxBuildHasher;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Of a comment, this many characters are kept beside the raw reply.
const EXCERPT_CHARACTERS: usize = 300;
const WRONG_SERVICE: &str = "Check that --forge and --url name the right service. If they do, \
    report this with the service's version.";

/// Reads a reply, or a part of one. `what` names it in an error.
pub(crate) fn parse<T: DeserializeOwned>(what: &str, reply: &Value) -> Result<T> {
    serde_path_to_error::deserialize(reply).map_err(|error| {
        let place = match error.path().iter().next() {
            Some(_) => format!(" at `{}`", error.path()),
            None => String::new(),
        };
        let why = excerpt(&error.inner().to_string());
        let cause = format!("the service's reply for {what} has another shape{place}: {why}");
        Error::remote(cause, WRONG_SERVICE).with_source(error)
    })
}

pub(crate) fn lacks(wanted: &str) -> Error {
    Error::remote(format!("the service's reply lacks {wanted}"), WRONG_SERVICE)
}

pub(crate) fn excerpt(text: &str) -> String {
    text.trim().chars().take(EXCERPT_CHARACTERS).collect()
}

/// For a field that may be null, but not absent.
pub(crate) fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Option::deserialize(deserializer)
}

/// For a list. Servers send null for an empty one, and for entries that are hidden.
pub(crate) fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    let entries: Option<Vec<Option<T>>> = Option::deserialize(deserializer)?;
    Ok(entries.into_iter().flatten().flatten().collect())
}

/// For a commit's id. Servers say that there is none with null, with nothing or with zeros.
pub(crate) fn commit<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<ObjectId>, D::Error> {
    let digits: String = Option::deserialize(deserializer)?.unwrap_or_default();
    if digits.bytes().all(|digit| digit == b'0') {
        return Ok(None);
    }
    digits
        .parse()
        .map(Some)
        .map_err(|error: Error| de::Error::custom(error.cause()))
}

/// A reply that is a [`list`].
#[derive(Deserialize)]
#[serde(transparent, bound = "T: Deserialize<'de>")]
pub(crate) struct Entries<T>(#[serde(deserialize_with = "list")] pub Vec<T>);

/// Notices a server that answers every page with the same one, which would never end.
#[derive(Default)]
pub(crate) struct Pages {
    last: u64,
    repeats: u32,
}

impl Pages {
    pub fn turn(&mut self, entries: &[Value]) -> Result<()> {
        let page = FxBuildHasher.hash_one(entries);
        self.repeats = if page == self.last {
            self.repeats + 1
        } else {
            0
        };
        self.last = page;
        // Pages whose entries are all hidden from this user come empty.
        let most = if entries.is_empty() { 100 } else { 2 };
        if self.repeats > most {
            Err(lacks("a last page"))
        } else {
            Ok(())
        }
    }
}
