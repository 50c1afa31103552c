//! How far back a sync reads each of a service's lists.

use git_rework_core::model::{Result, Time};
use rustc_hash::FxHashMap;

use crate::forge::Listed;
use crate::store::{Pass, Store};

/// A service may show an update a while after the time that it gives it.
const OVERLAP_SECONDS: i64 = 600;

/// The part of one list that one pass reads.
pub(super) struct Stretch {
    list: String,
    began_at: Time,
    pub since: Option<Time>,
    watermark: Option<Time>,
    newest: Option<Time>,
}

impl Stretch {
    pub fn new(store: &Store, list: &str, asked: Option<Time>) -> Result<Self> {
        let watermark = store.last_pass(list)?.and_then(|pass| pass.watermark);
        let resumed = watermark.map(|mark| Time::from_seconds(mark.seconds() - OVERLAP_SECONDS));
        Ok(Self {
            list: list.to_owned(),
            began_at: Time::now(),
            since: asked.into_iter().chain(resumed).min(),
            watermark,
            newest: watermark,
        })
    }

    /// Drops what a killed run has stored already. Times have whole seconds, so what is up to the
    /// watermark stays.
    pub fn keep_news(&mut self, listed: &mut Vec<Listed>, stored: &FxHashMap<String, Time>) {
        self.newest = listed
            .iter()
            .map(|entry| entry.updated_at)
            .chain(self.newest)
            .max();
        listed.retain(|entry| {
            let updated_at = Some(entry.updated_at);
            updated_at <= self.watermark || stored.get(&entry.handle).copied() != updated_at
        });
    }

    pub fn into_pass(self) -> Pass {
        Pass {
            list: self.list,
            // The server's clock may be ahead of ours.
            stands_at: self
                .newest
                .map_or(self.began_at, |newest| newest.max(self.began_at)),
            // What was updated while this pass ran may lie on a page that had been read.
            watermark: self
                .newest
                .or(self.since)
                .map(|newest| newest.min(self.began_at)),
        }
    }
}
