//! Reading and appending the store's rows.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rusqlite::{Connection, OptionalExtension, Params, params};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, digest, failure};
use crate::facts::{ChangeRequest, Issue};
use crate::forge::{Identity, Reply};
use crate::judgments::Judgment;
use git_rework_core::model::{ObjectId, Result, Time};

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
        earlier.inspect(|earlier| self.absorb(earlier));
        self.put_in_order();
    }
}

impl Fact for Issue {
    const KIND: &str = "issue";

    fn handle(&self) -> &str {
        &self.handle
    }

    fn build_on(&mut self, earlier: Option<&Self>) {
        earlier.inspect(|earlier| self.absorb(earlier));
        self.transitions.sort_by_key(|transition| transition.at);
    }
}

/// A value with the id of its row.
pub(crate) struct Stored<T> {
    pub row: i64,
    pub value: T,
}

#[derive(Clone, Copy)]
pub(crate) struct Pass {
    pub stands_at: Time,
    pub watermark: Option<Time>,
}

impl Store {
    pub fn project(&self) -> Result<Option<Identity>> {
        Ok(self
            .values("SELECT id, body FROM projects ORDER BY id DESC LIMIT 1", [])?
            .pop()
            .map(|found| found.value))
    }

    pub fn add_project(&self, identity: &Identity) -> Result<()> {
        self.write(|database| {
            database.execute("INSERT INTO projects (body) VALUES (?)", [json(identity)?])
        })
        .map(drop)
    }

    /// The newest row of each change request, or of each issue.
    pub fn facts<T: Fact>(&self) -> Result<Vec<Stored<T>>> {
        let query = "SELECT id, body FROM facts WHERE id IN (SELECT max(id) FROM facts WHERE kind = ? GROUP BY key)";
        self.values(query, [T::KIND])
    }

    /// Appends replies and the facts read from them, together. Returns how many of the facts were news.
    pub fn add_facts<T: Fact>(&self, replies: &[Reply], facts: Vec<T>) -> Result<usize> {
        let mut news = Vec::new();
        for mut fact in facts {
            let query =
                "SELECT id, body FROM facts WHERE kind = ? AND key = ? ORDER BY id DESC LIMIT 1";
            let earlier = self
                .values::<T>(query, [T::KIND, fact.handle()])?
                .pop()
                .map(|found| found.value);
            fact.build_on(earlier.as_ref());
            news.extend((earlier.as_ref() != Some(&fact)).then_some(fact));
        }
        self.write(|database| {
            let ids = replies
                .iter()
                .map(|reply| add_reply(database, reply))
                .collect::<rusqlite::Result<Vec<_>>>()?;
            let mut insert = database
                .prepare("INSERT INTO facts (kind, key, replies, body) VALUES (?, ?, ?, ?)")?;
            for fact in &news {
                insert.execute(params![T::KIND, fact.handle(), json(&ids)?, json(fact)?])?;
            }
            Ok(news.len())
        })
    }

    /// The ids of the raw replies behind all that is known of a change request.
    pub fn replies_behind(&self, handle: &str) -> Result<BTreeSet<i64>> {
        let query = "SELECT id, replies FROM facts WHERE kind = ? AND key = ?";
        let lists = self.values::<Vec<i64>>(query, [ChangeRequest::KIND, handle])?;
        Ok(lists.into_iter().flat_map(|list| list.value).collect())
    }

    /// The newest extraction that was made from each of these inputs.
    pub fn extractions<T: DeserializeOwned + Send>(
        &self,
        inputs: &[String],
    ) -> Result<Vec<Option<Stored<T>>>> {
        let query = "SELECT id, body FROM extractions WHERE inputs = ? ORDER BY id DESC LIMIT 1";
        let rows: Vec<Option<(i64, String)>> = self.read(|database| {
            // One transaction takes the file's lock once.
            let transaction = database.unchecked_transaction()?;
            let mut select = transaction.prepare(query)?;
            inputs
                .iter()
                .map(|key| {
                    select
                        .query_row([key], |row| Ok((row.get(0)?, row.get(1)?)))
                        .optional()
                })
                .collect()
        })?;
        let parsed: serde_json::Result<_> = rows
            .into_par_iter()
            .map(|row| row.map(parse).transpose())
            .collect();
        parsed.map_err(|error| failure(&self.folder, &error))
    }

    /// Takes each one's subject, inputs and result. Returns the ids of the new rows.
    pub fn add_extractions<T: Serialize>(
        &self,
        extractions: &[(&str, &str, &T)],
    ) -> Result<Vec<i64>> {
        self.write(|database| {
            let mut insert = database.prepare(
                "INSERT INTO extractions (subject, inputs, made_at, body) VALUES (?, ?, ?, ?)",
            )?;
            let now = Time::now().seconds();
            let rows = extractions.iter();
            rows.map(|(subject, inputs, body)| {
                insert.insert(params![subject, inputs, now, json(body)?])
            })
            .collect()
        })
    }

    pub fn last_pass(&self, list: &str) -> Result<Option<Pass>> {
        let query =
            "SELECT stands_at, watermark FROM passes WHERE list = ? ORDER BY id DESC LIMIT 1";
        let pass = |row: &rusqlite::Row<'_>| {
            let watermark = row.get::<_, Option<i64>>(1)?.map(Time::from_seconds);
            Ok(Pass {
                stands_at: Time::from_seconds(row.get(0)?),
                watermark,
            })
        };
        self.read(|database| database.query_row(query, [list], pass).optional())
    }

    pub fn add_passes(&self, passes: &[(String, Pass)]) -> Result<()> {
        self.write(|database| {
            let mut insert = database
                .prepare("INSERT INTO passes (list, stands_at, watermark) VALUES (?, ?, ?)")?;
            passes.iter().try_for_each(|(list, pass)| {
                insert
                    .execute(params![
                        list,
                        pass.stands_at.seconds(),
                        pass.watermark.map(Time::seconds)
                    ])
                    .map(drop)
            })
        })
    }

    pub fn lost_commits(&self) -> Result<FxHashSet<ObjectId>> {
        let ids = self.values("SELECT rowid, json_quote(id) FROM lost_commits", [])?;
        Ok(ids.into_iter().map(|id| id.value).collect())
    }

    pub fn add_lost_commits(&self, commits: &[ObjectId]) -> Result<()> {
        self.write(|database| {
            let mut insert = database.prepare("INSERT OR IGNORE INTO lost_commits VALUES (?)")?;
            commits
                .iter()
                .try_for_each(|id| insert.execute([id.to_string()]).map(drop))
        })
    }

    /// Oldest first.
    pub fn judgments(&self) -> Result<Vec<Judgment>> {
        let judgment = |row: &rusqlite::Row<'_>| {
            let at = Time::from_seconds(row.get(0)?);
            Ok(Judgment {
                at,
                judge: row.get(1)?,
                item: row.get(2)?,
                answer: row.get(3)?,
                note: row.get(4)?,
            })
        };
        let query = "SELECT made_at, judge, item, answer, note FROM judgments ORDER BY id";
        self.read(|database| database.prepare(query)?.query_map([], judgment)?.collect())
    }

    /// The judgment in force for each item: the newest.
    pub fn verdicts(&self) -> Result<FxHashMap<String, Judgment>> {
        Ok(self
            .judgments()?
            .into_iter()
            .map(|judgment| (judgment.item.clone(), judgment))
            .collect())
    }

    pub fn add_judgments(&self, judgments: &[Judgment]) -> Result<()> {
        self.write(|database| {
            let mut insert = database.prepare(
                "INSERT INTO judgments (made_at, judge, item, answer, note) VALUES (?, ?, ?, ?, ?)",
            )?;
            judgments.iter().try_for_each(
                |Judgment {
                     at,
                     judge,
                     item,
                     answer,
                     note,
                 }| {
                    insert
                        .execute(params![at.seconds(), judge, item, answer, note])
                        .map(drop)
                },
            )
        })
    }

    /// Runs a query for ids and JSON.
    fn values<T: DeserializeOwned + Send>(
        &self,
        query: &str,
        parameters: impl Params,
    ) -> Result<Vec<Stored<T>>> {
        let rows: Vec<(i64, String)> = self.read(|database| {
            database
                .prepare_cached(query)?
                .query_map(parameters, |row| Ok((row.get(0)?, row.get(1)?)))?
                .collect()
        })?;
        let parsed: serde_json::Result<_> = rows.into_par_iter().map(parse).collect();
        parsed.map_err(|error| failure(&self.folder, &error))
    }
}

fn parse<T: DeserializeOwned>((row, body): (i64, String)) -> serde_json::Result<Stored<T>> {
    serde_json::from_str(&body).map(|value| Stored { row, value })
}

fn json(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn add_reply(database: &Connection, reply: &Reply) -> rusqlite::Result<i64> {
    let digest = digest(&[&reply.request, &reply.body]);
    let insert =
        "INSERT OR IGNORE INTO replies (digest, received_at, request, body) VALUES (?, ?, ?, ?)";
    database.execute(
        insert,
        params![digest, reply.at.seconds(), reply.request, reply.body],
    )?;
    database.query_row("SELECT id FROM replies WHERE digest = ?", [digest], |row| {
        row.get(0)
    })
}
