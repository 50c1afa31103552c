//! Reading and appending the store's rows.

use std::collections::BTreeSet;

use git_rework_core::model::{ObjectId, Result, Time};
use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension, Params, params};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_128;

use super::database::{FORMAT, Store, unusable};
use crate::facts::judgment::Judgment;
use crate::facts::{ChangeRequest, Issue, ProjectIdentity, RawReply};

/// The names under which passes over a forge's lists are recorded.
pub(crate) const CHANGES: &str = "changes";
pub(crate) const ISSUES: &str = "issues";

/// Something that a service describes anew at each sync.
pub(crate) trait Fact: Serialize + DeserializeOwned + PartialEq + Send {
    const KIND: &str;

    fn handle(&self) -> &str;

    /// Takes in what was known before, and puts its events in order.
    fn build_on(&mut self, earlier: Option<&Self>);
}

impl Fact for ChangeRequest {
    const KIND: &str = "change";

    fn handle(&self) -> &str {
        &self.handle
    }

    fn build_on(&mut self, earlier: Option<&Self>) {
        if let Some(earlier) = earlier {
            self.absorb(earlier);
        }
        self.put_in_order();
    }
}

impl Fact for Issue {
    const KIND: &str = "issue";

    fn handle(&self) -> &str {
        &self.handle
    }

    fn build_on(&mut self, earlier: Option<&Self>) {
        if let Some(earlier) = earlier {
            self.absorb(earlier);
        }
        self.transitions.sort_by_key(|transition| transition.at);
    }
}

/// A value with the id of its row.
pub(crate) struct Stored<T> {
    pub row: i64,
    pub value: T,
}

impl Stored<String> {
    fn from_columns(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            row: row.get(0)?,
            value: row.get(1)?,
        })
    }

    fn parse<T: DeserializeOwned>(self) -> serde_json::Result<Stored<T>> {
        Ok(Stored {
            row: self.row,
            value: serde_json::from_str(&self.value)?,
        })
    }
}

/// Something that git showed, to be kept.
pub(crate) struct NewExtraction<'a, T> {
    /// What it is about, for a person who reads the table.
    pub subject: &'a str,
    /// A [`digest`] of all that it depends on.
    pub inputs: &'a str,
    pub body: &'a T,
}

/// A complete pass over one of a service's lists.
pub(crate) struct Pass {
    pub list: String,
    pub stands_at: Time,
    /// The next pass starts a little before it.
    pub watermark: Option<Time>,
}

impl Store {
    pub fn project(&self) -> Result<Option<ProjectIdentity>> {
        self.newest("SELECT id, body FROM projects ORDER BY id DESC LIMIT 1", [])
    }

    pub fn add_project(&self, identity: &ProjectIdentity) -> Result<()> {
        let insert = "INSERT INTO projects (body) VALUES (?)";
        self.write(|database| database.execute(insert, [json(identity)?]))
            .map(drop)
    }

    /// The newest row of each change request, or of each issue.
    pub fn facts<T: Fact>(&self) -> Result<Vec<Stored<T>>> {
        let query = "SELECT id, body FROM facts
                     WHERE id IN (SELECT max(id) FROM facts WHERE kind = ? GROUP BY key)";
        self.values(query, [T::KIND])
    }

    /// By handle, when each change request or issue had been updated as it was last read. What was
    /// read only in an older format is left out, as it is to be read again.
    pub fn updates<T: Fact>(&self) -> Result<FxHashMap<String, Time>> {
        let query = "SELECT id, json_array(key, body ->> 'updated_at') FROM facts WHERE id IN
                     (SELECT max(id) FROM facts WHERE kind = ? AND format = ? GROUP BY key)";
        let updates = self.values(query, params![T::KIND, FORMAT])?;
        Ok(updates.into_iter().map(|update| update.value).collect())
    }

    /// Appends replies and the facts read from them, together. Returns how many facts were news.
    pub fn add_facts<T: Fact>(&self, replies: &[RawReply], facts: Vec<T>) -> Result<usize> {
        let query =
            "SELECT id, body FROM facts WHERE kind = ? AND key = ? ORDER BY id DESC LIMIT 1";
        let mut news = 0;
        let mut rows = Vec::new();
        for mut fact in facts {
            let earlier = self.newest::<T>(query, [T::KIND, fact.handle()])?;
            fact.build_on(earlier.as_ref());
            let is_news = earlier.as_ref() != Some(&fact);
            news += usize::from(is_news);
            if is_news || !self.has_in_newest_format(&fact)? {
                rows.push(fact);
            }
        }
        self.write(|database| {
            let reply_ids = json(&add_replies(database, replies)?)?;
            let mut insert = database.prepare(
                "INSERT INTO facts (kind, key, replies, body, format) VALUES (?, ?, ?, ?, ?)",
            )?;
            for fact in &rows {
                let body = json(fact)?;
                insert.execute(params![T::KIND, fact.handle(), reply_ids, body, FORMAT])?;
            }
            Ok(news)
        })
    }

    fn has_in_newest_format<T: Fact>(&self, fact: &T) -> Result<bool> {
        let query = "SELECT 1 FROM facts WHERE kind = ? AND key = ? AND format = ?";
        self.read(|database| {
            let mut select = database.prepare_cached(query)?;
            select.exists(params![T::KIND, fact.handle(), FORMAT])
        })
    }

    /// Appends replies that no fact was read from, such as an index.
    pub fn add_replies(&self, replies: &[RawReply]) -> Result<()> {
        self.write(|database| add_replies(database, replies))
            .map(drop)
    }

    /// The ids of the raw replies behind all that is known of a change request.
    pub fn replies_behind(&self, handle: &str) -> Result<BTreeSet<i64>> {
        let query = "SELECT id, replies FROM facts WHERE kind = ? AND key = ?";
        let lists = self.values::<Vec<i64>>(query, [ChangeRequest::KIND, handle])?;
        Ok(lists.into_iter().flat_map(|list| list.value).collect())
    }

    /// The newest extraction that was made from each of these inputs. One that another build wrote
    /// in another shape counts as absent, since it can be made again.
    pub fn extractions<T: DeserializeOwned + Send>(
        &self,
        inputs: &[String],
    ) -> Result<Vec<Option<Stored<T>>>> {
        let query = "SELECT id, body FROM extractions WHERE inputs = ? ORDER BY id DESC LIMIT 1";
        let rows: Vec<_> = self.read(|database| {
            // One transaction takes the file's lock once.
            let transaction = database.unchecked_transaction()?;
            let mut select = transaction.prepare(query)?;
            let keys = inputs.iter();
            keys.map(|key| select.query_row([key], Stored::from_columns).optional())
                .collect()
        })?;
        Ok(rows.into_par_iter().map(|row| row?.parse().ok()).collect())
    }

    /// Returns the ids of the new rows.
    pub fn add_extractions<T: Serialize>(&self, new: &[NewExtraction<'_, T>]) -> Result<Vec<i64>> {
        let now = Time::now().seconds();
        self.write(|database| {
            let mut insert = database.prepare(
                "INSERT INTO extractions (subject, inputs, made_at, body) VALUES (?, ?, ?, ?)",
            )?;
            let mut rows = Vec::new();
            for NewExtraction {
                subject,
                inputs,
                body,
            } in new
            {
                rows.push(insert.insert(params![subject, inputs, now, json(body)?])?);
            }
            Ok(rows)
        })
    }

    pub fn last_pass(&self, list: &str) -> Result<Option<Pass>> {
        let query =
            "SELECT list, stands_at, watermark FROM passes WHERE list = ? ORDER BY id DESC LIMIT 1";
        self.read(|database| database.query_row(query, [list], pass_from).optional())
    }

    /// Up to when the store knows what happened. `None` until a sync has run to its end.
    pub fn synced_until(&self) -> Result<Option<Time>> {
        let passes = [self.last_pass(CHANGES)?, self.last_pass(ISSUES)?];
        Ok(passes
            .into_iter()
            .flatten()
            .map(|pass| pass.stands_at)
            .max())
    }

    pub fn add_passes(&self, passes: &[Pass]) -> Result<()> {
        self.write(|database| {
            let mut insert = database
                .prepare("INSERT INTO passes (list, stands_at, watermark) VALUES (?, ?, ?)")?;
            for Pass {
                list,
                stands_at,
                watermark,
            } in passes
            {
                insert.execute(params![
                    list,
                    stands_at.seconds(),
                    watermark.map(Time::seconds)
                ])?;
            }
            Ok(())
        })
    }

    pub fn lost_commits(&self) -> Result<FxHashSet<ObjectId>> {
        let ids = self.values("SELECT rowid, json_quote(id) FROM lost_commits", [])?;
        Ok(ids.into_iter().map(|id| id.value).collect())
    }

    pub fn add_lost_commits(&self, commits: &[ObjectId]) -> Result<()> {
        self.write(|database| {
            let mut insert = database.prepare("INSERT OR IGNORE INTO lost_commits VALUES (?)")?;
            for id in commits {
                insert.execute([id.to_string()])?;
            }
            Ok(())
        })
    }

    /// Oldest first.
    pub fn judgments(&self) -> Result<Vec<Judgment>> {
        let query = "SELECT made_at, judge, item, answer, note FROM judgments ORDER BY id";
        self.read(|database| {
            database
                .prepare(query)?
                .query_map([], judgment_from)?
                .collect()
        })
    }

    pub fn add_judgments(&self, judgments: &[Judgment]) -> Result<()> {
        self.write(|database| {
            let mut insert = database.prepare(
                "INSERT INTO judgments (made_at, judge, item, answer, note) VALUES (?, ?, ?, ?, ?)",
            )?;
            for Judgment {
                at,
                judge,
                item,
                answer,
                note,
            } in judgments
            {
                insert.execute(params![at.seconds(), judge, item, answer, note])?;
            }
            Ok(())
        })
    }

    /// Runs a query for ids and JSON.
    fn values<T: DeserializeOwned + Send>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> Result<Vec<Stored<T>>> {
        let rows: Vec<_> = self.read(|database| {
            database
                .prepare_cached(query)?
                .query_map(parameters, Stored::from_columns)?
                .collect()
        })?;
        let parsed: serde_json::Result<_> = rows.into_par_iter().map(Stored::parse).collect();
        parsed.map_err(|error| unusable(self.folder(), error))
    }

    /// Runs such a query for one row at most.
    fn newest<T: DeserializeOwned + Send>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> Result<Option<T>> {
        Ok(self
            .values(query, parameters)?
            .pop()
            .map(|found| found.value))
    }
}

pub(crate) fn digest(parts: &[&str]) -> String {
    format!("{:032x}", xxh3_128(parts.join("\0").as_bytes()))
}

fn pass_from(row: &rusqlite::Row<'_>) -> rusqlite::Result<Pass> {
    Ok(Pass {
        list: row.get(0)?,
        stands_at: Time::from_seconds(row.get(1)?),
        watermark: row.get::<_, Option<i64>>(2)?.map(Time::from_seconds),
    })
}

fn judgment_from(row: &rusqlite::Row<'_>) -> rusqlite::Result<Judgment> {
    Ok(Judgment {
        at: Time::from_seconds(row.get(0)?),
        judge: row.get(1)?,
        item: row.get(2)?,
        answer: row.get(3)?,
        note: row.get(4)?,
    })
}

fn json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Returns their ids. The same answer to the same request is kept once.
fn add_replies(database: &Connection, replies: &[RawReply]) -> rusqlite::Result<Vec<i64>> {
    let mut insert = database.prepare(
        "INSERT OR IGNORE INTO replies (digest, received_at, request, body) VALUES (?, ?, ?, ?)",
    )?;
    let mut select = database.prepare("SELECT id FROM replies WHERE digest = ?")?;
    let mut ids = Vec::new();
    for RawReply { at, request, body } in replies {
        let digest = digest(&[request, body]);
        insert.execute(params![digest, at.seconds(), request, body])?;
        ids.push(select.query_row([digest], |row| row.get(0))?);
    }
    Ok(ids)
}
