//! Lenient reading of replies, whose fields may be absent, null or new.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde_json::Value;

use git_rework_core::model::{Error, ObjectId, Result, Time};

/// Of a comment, this many characters are kept beside the raw reply.
const EXCERPT_CHARACTERS: usize = 300;

pub(super) trait Json {
    /// A string or a number as text, or nothing.
    fn text(&self) -> String;
    fn excerpt(&self) -> String;
    fn time(&self) -> Option<Time>;
    fn commit(&self) -> Option<ObjectId>;
    /// The entries of a list that are not null.
    fn items(&self) -> impl Iterator<Item = &Value>;
    /// A time without which the reply is of no use.
    fn required_time(&self, field: &str) -> Result<Time>;
    /// A number that will become part of a URL.
    fn required_number(&self, field: &str) -> Result<String>;
}

impl Json for Value {
    fn text(&self) -> String {
        match self {
            Self::String(text) => text.clone(),
            Self::Number(number) => number.to_string(),
            _ => String::new(),
        }
    }

    fn excerpt(&self) -> String {
        self.as_str()
            .unwrap_or_default()
            .trim()
            .chars()
            .take(EXCERPT_CHARACTERS)
            .collect()
    }

    fn time(&self) -> Option<Time> {
        match self {
            Self::Number(milliseconds) => Some(Time::from_seconds(milliseconds.as_i64()? / 1000)),
            _ => self.as_str()?.parse().ok(),
        }
    }

    fn commit(&self) -> Option<ObjectId> {
        self.as_str()?
            .parse()
            .ok()
            .filter(|id: &ObjectId| id.as_bytes().iter().any(|&byte| byte != 0))
    }

    fn items(&self) -> impl Iterator<Item = &Value> {
        self.as_array()
            .into_iter()
            .flatten()
            .filter(|item| !item.is_null())
    }

    fn required_time(&self, field: &str) -> Result<Time> {
        self[field]
            .time()
            .ok_or_else(|| unexpected(&format!("a time in `{field}`")))
    }

    fn required_number(&self, field: &str) -> Result<String> {
        let number = self[field].text().parse::<u64>();
        number
            .map(|number| number.to_string())
            .map_err(|_| unexpected(&format!("a number in `{field}`")))
    }
}

/// A list, for which some servers send null when it is empty.
pub(super) fn list(reply: Value) -> Result<Vec<Value>> {
    match reply {
        Value::Array(items) => Ok(items.into_iter().filter(|item| !item.is_null()).collect()),
        Value::Null => Ok(Vec::new()),
        _ => Err(unexpected("a list")),
    }
}

pub(super) fn unexpected(wanted: &str) -> Error {
    Error::remote(
        format!("the service's reply lacks {wanted}"),
        "Check that --forge and --url name the right service.",
    )
}

/// Notices a server that answers every page with the same one, which would never end.
#[derive(Default)]
pub(super) struct Pages {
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
            Err(unexpected("a last page"))
        } else {
            Ok(())
        }
    }
}
