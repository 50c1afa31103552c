//! How far back a sync reads each of a service's lists.

use super::forge::Listed;
use super::store::{Pass, Store};
use git_rework_core::model::{Result, Time};

/// The names under which passes over a forge's lists are recorded.
pub(super) const CHANGES: &str = "changes";
pub(super) const ISSUES: &str = "issues";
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
        let since = asked.into_iter().chain(resumed).min();
        Ok(Self {
            list: list.to_owned(),
            began_at: Time::now(),
            since,
            watermark,
            newest: watermark,
        })
    }

    /// Drops what a killed run has stored already. Times have whole seconds, so what is up to the watermark stays.
    pub fn keep_news(&mut self, listed: &mut Vec<Listed>, stored: impl Fn(&str) -> Option<Time>) {
        self.newest = listed
            .iter()
            .map(|entry| entry.updated_at)
            .chain(self.newest)
            .max();
        listed.retain(|entry| {
            Some(entry.updated_at) <= self.watermark
                || stored(&entry.handle) != Some(entry.updated_at)
        });
    }

    pub fn pass(self) -> (String, Pass) {
        // What was updated while this pass ran may lie on a page that had been read.
        let watermark = self
            .newest
            .or(self.since)
            .map(|newest| newest.min(self.began_at));
        // The server's clock may be ahead of ours.
        let stands_at = self
            .newest
            .map_or(self.began_at, |newest| newest.max(self.began_at));
        (
            self.list,
            Pass {
                stands_at,
                watermark,
            },
        )
    }
}

/// Up to when the store knows what happened. `None` until a sync has run to its end.
pub(super) fn synced_until(store: &Store) -> Result<Option<Time>> {
    let passes = [store.last_pass(CHANGES)?, store.last_pass(ISSUES)?];
    Ok(passes
        .into_iter()
        .flatten()
        .map(|pass| pass.stands_at)
        .max())
}
