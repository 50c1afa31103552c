//! What git shows of a merged change: its revisions, and how much of the first was rewritten.
//!
//! An extraction is made once and kept in the store, so that an audit reads no git object.

mod branch;
mod patch;
mod renames;
mod revisions;
mod rewrite;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::branch::Branches;
use self::patch::{Differ, Patch};
use self::rewrite::Fate;
use super::facts::ChangeRequest;
use super::store::objects::{MAINLINE, Objects};
use super::store::{Store, Stored, digest};
use git_rework_core::model::agents::distinct_agents;
use git_rework_core::model::{Error, Name, ObjectId, Progress, Result, Time};
use git_rework_core::repo::config::Config;
use git_rework_core::repo::git::{Commit, Repository};
use git_rework_core::repo::paths::skip::SkippedPaths;

/// Raise this when the same inputs would give another extraction. Older ones stay, and are made again.
const METHOD: &str = "1";
const CHANGES_PER_TRANSACTION: usize = 256;
const CHANGES_PER_TASK: usize = 8;
const DOUBTS_QUOTED: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revision {
    pub head: ObjectId,
    /// When it was pushed, or else first seen.
    pub at: Time,
    /// `None` if the commit cannot be had.
    pub base: Option<ObjectId>,
    /// The files whose patch differs from the revision before. A mere rebase has none.
    pub changed: Vec<String>,
}

/// A line that shares 40 to 60% of its tokens with the one in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    pub old: String,
    pub new: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lines {
    /// The meaningful lines of the first reviewable revision, by file.
    pub files: Vec<(String, u32)>,
    pub removed: u32,
    /// Materially, the doubtful ones included.
    pub replaced: u32,
    pub doubtful: u32,
    pub doubts: Vec<Doubt>,
    /// `None` if a revision in between cannot be had.
    pub added_later_and_dropped: Option<u32>,
    pub excluded_paths: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extraction {
    /// The row of facts that it was made from.
    pub facts: i64,
    /// Why `lines` is unknown.
    pub reason: Option<String>,
    pub lines: Option<Lines>,
    pub first: Option<ObjectId>,
    pub is_estimated: bool,
    /// From the first reviewable one, as far as they are known.
    pub revisions: Vec<Revision>,
    /// Its commits in any revision.
    pub commits: Vec<ObjectId>,
    /// The commits that its merge brought to the target branch.
    pub landed: Vec<ObjectId>,
    /// Those that a marker names in any of its commits.
    pub agents: Vec<Name>,
    /// Those that a marker names in the commits that were squashed.
    pub squashed_agents: Vec<Name>,
    /// Issues that its commit messages close, and all Jira-like keys that it names.
    pub closes: Vec<String>,
    pub keys: Vec<String>,
}

impl Extraction {
    /// Whether a commit that turns up later could improve it.
    fn lacks_something(&self) -> bool {
        self.lines.is_none()
            || self
                .revisions
                .iter()
                .any(|revision| revision.base.is_none())
    }
}

pub(crate) struct Extractor<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
    pub progress: &'a Progress,
    /// Whether to try again where something was lacking.
    pub retries: bool,
}

impl Extractor<'_> {
    /// One extraction for each of `merged`: the stored one, or else a new one that is then stored.
    pub fn all(&self, merged: &[Stored<ChangeRequest>]) -> Result<Vec<Stored<Extraction>>> {
        let objects = Objects::of(self.store);
        let repo = objects.open()?;
        let tip = mainline_tip(&repo)?;
        let settings = settings_digest(self.config, &repo, &tip);
        let inputs: Vec<_> = merged
            .iter()
            .map(|change| digest(&[&settings, &change.row.to_string()]))
            .collect();
        let mut found = self.store.extractions::<Extraction>(&inputs)?;
        let is_wanted = |&index: &usize| {
            found[index]
                .as_ref()
                .is_none_or(|old| self.retries && old.value.lacks_something())
        };
        let wanted: Vec<_> = (0..merged.len()).filter(is_wanted).collect();

        let mut by_branch: FxHashMap<&str, Vec<&ChangeRequest>> = FxHashMap::default();
        merged.iter().for_each(|change| {
            by_branch
                .entry(&change.value.branch)
                .or_default()
                .push(&change.value)
        });
        let (config, progress) = (self.config, self.progress);
        progress.expect(wanted.len());
        for batch in wanted.chunks(CHANGES_PER_TRANSACTION) {
            let made = batch.par_chunks(CHANGES_PER_TASK).flat_map_iter(|indices| {
                let skipped = SkippedPaths::new(&repo, tip.tree, &config.paths);
                let mut differ = Differ {
                    repo: &repo,
                    skipped,
                    migrations: &config.audit.migrations,
                };
                let extract = |&index: &usize| {
                    let Stored { row, value: change } = &merged[index];
                    let beneath = change
                        .former_targets
                        .iter()
                        .filter_map(|name| by_branch.get(&**name))
                        .flatten();
                    let mut branches = Branches::new(&objects, &repo, change, beneath.copied())?;
                    let extraction = extract(change, config, &mut branches, &mut differ)?;
                    progress.advance(1);
                    Ok((
                        index,
                        Extraction {
                            facts: *row,
                            ..extraction
                        },
                    ))
                };
                indices.iter().map(extract).collect::<Vec<_>>()
            });
            let mut made = made.collect::<Result<Vec<_>>>()?;
            made.retain(|(index, new)| found[*index].as_ref().is_none_or(|old| old.value != *new));
            let rows: Vec<_> = made
                .iter()
                .map(|(at, new)| (&*merged[*at].value.id, &*inputs[*at], new))
                .collect();
            for (row, (index, value)) in self.store.add_extractions(&rows)?.into_iter().zip(made) {
                found[index] = Some(Stored { row, value });
            }
        }
        Ok(found.into_iter().flatten().collect())
    }
}

pub(crate) fn mainline_tip(repo: &Repository) -> Result<Commit> {
    let tip = repo
        .find_commit(MAINLINE)
        .and_then(|id| repo.read(|reader| reader.commit(id)).ok());
    tip.ok_or_else(|| {
        Error::store(
            "the store lacks the project's main branch",
            "Run `git rework sync`.",
        )
    })
}

/// Stands for the method and for all settings that decide which lines count.
pub(crate) fn settings_digest(config: &Config, repo: &Repository, tip: &Commit) -> String {
    let attributes = repo
        .file(tip.tree, ".gitattributes")
        .ok()
        .flatten()
        .unwrap_or_default();
    digest(&[
        METHOD,
        &config.audit.extraction_settings,
        &attributes.to_string(),
    ])
}

fn extract(
    change: &ChangeRequest,
    config: &Config,
    branches: &mut Branches<'_>,
    differ: &mut Differ<'_>,
) -> Result<Extraction> {
    let known = revisions::reconstruct(change, branches)?;
    let mut extraction = Extraction {
        first: known.first,
        is_estimated: known.is_estimated,
        ..Extraction::default()
    };
    let mut patches: Vec<Result<Patch, String>> = Vec::new();
    for &(head, at) in &known.heads {
        let base = branches.of(head)?.and_then(|branch| branch.base);
        let patch = base
            .ok_or_else(|| branches.why_no_base(head))
            .and_then(|base| differ.patch(base, head));
        let earlier = patches.iter().flatten().next_back();
        let changed = patch
            .as_ref()
            .ok()
            .zip(earlier)
            .map(|(patch, earlier)| patch.files_changed_since(earlier));
        extraction.revisions.push(Revision {
            head,
            at,
            base,
            changed: changed.unwrap_or_default(),
        });
        patches.push(patch);
    }
    let measured = match &change.gap {
        Some(gap) => Err(format!("the service withheld a part of it: {gap}")),
        None if known.first.is_none() => {
            Err("the service has forgotten its first reviewable revision".to_owned())
        }
        None if change.head.is_none() => {
            Err("the service does not name its last revision".to_owned())
        }
        None => measure(differ, &patches, &extraction.revisions),
    };
    (extraction.lines, extraction.reason) = (measured.clone().ok(), measured.err());
    read_messages(change, config, branches, &mut extraction)?;
    Ok(extraction)
}

fn measure(
    differ: &mut Differ<'_>,
    patches: &[Result<Patch, String>],
    revisions: &[Revision],
) -> Result<Lines, String> {
    let end = |name: &str, patch: Option<_>| match patch {
        Some(Ok(patch)) => Ok(patch),
        Some(Err(why)) => Err(format!("its {name} revision cannot be had: {why}")),
        None => Err(format!("its {name} revision is unknown")),
    };
    let first = end("first reviewable", patches.first().map(Result::as_ref))?;
    let last = end("last", patches.last().map(Result::as_ref))?;
    let excluded: BTreeSet<_> = first
        .excluded
        .iter()
        .chain(&last.excluded)
        .cloned()
        .collect();
    let mut lines = Lines {
        files: first.counts(),
        excluded_paths: excluded.into_iter().collect(),
        ..Lines::default()
    };
    for lost in rewrite::compare(differ, first, last)?.lost {
        *(if lost.fate == Fate::Removed {
            &mut lines.removed
        } else {
            &mut lines.replaced
        }) += 1;
        if let Fate::Doubtful { old, new } = lost.fate {
            lines.doubtful += 1;
            let doubt = Doubt {
                path: lost.path.to_string(),
                line: lost.line + 1,
                old,
                new,
            };
            lines
                .doubts
                .extend((lines.doubts.len() < DOUBTS_QUOTED).then_some(doubt));
        }
    }
    let dropped_of = |index: usize| {
        let (before, patch) = patches[index - 1]
            .as_ref()
            .ok()
            .zip(patches[index].as_ref().ok())?;
        if revisions[index].changed.is_empty() {
            return Some(0);
        }
        let fresh = rewrite::compare(differ, before, patch).ok()?.fresh;
        let lost = rewrite::compare(differ, patch, last).ok()?.lost;
        Some(
            lost.into_iter()
                .map(|lost| (lost.path, lost.line))
                .filter(|line| fresh.contains(line))
                .count() as u32,
        )
    };
    lines.added_later_and_dropped = (1..patches.len() - 1).map(dropped_of).sum();
    Ok(lines)
}

/// Finds the markers, the closed issues and the keys in a change's commits.
fn read_messages(
    change: &ChangeRequest,
    config: &Config,
    branches: &mut Branches<'_>,
    extraction: &mut Extraction,
) -> Result<()> {
    static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#([0-9]+)\b")
            .expect("the pattern is valid")
    });
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[A-Za-z][A-Za-z0-9_]*-[0-9]+").expect("the pattern is valid")
    });

    let mut own = BTreeSet::new();
    for revision in &extraction.revisions {
        own.extend(
            branches
                .of(revision.head)?
                .into_iter()
                .flat_map(|branch| &branch.commits),
        );
    }
    let last = change
        .head
        .map(|head| branches.commits_of(head))
        .transpose()?
        .unwrap_or_default();
    let landed = branches.landed(change, &last)?;
    let agents = |commits: &mut dyn Iterator<Item = &Commit>| {
        distinct_agents(
            commits
                .flat_map(|commit| config.rules.attribute(commit, &[]).agents)
                .collect(),
        )
    };
    let all: Vec<_> = own.iter().filter_map(|&id| branches.commit(id)).collect();
    extraction.agents = agents(&mut all.iter().chain(&landed));
    if matches!(&landed[..], [squash] if !squash.is_merge) {
        extraction.squashed_agents = agents(&mut last.iter());
    }
    let messages = || last.iter().chain(&landed).map(|commit| &*commit.message);
    let closes = messages()
        .flat_map(|message| CLOSING.captures_iter(message))
        .map(|found| found[1].to_owned());
    extraction.closes = closes.collect::<BTreeSet<_>>().into_iter().collect();
    let keys = messages()
        .chain([&*change.title, &*change.branch])
        .flat_map(|text| KEY.find_iter(text));
    extraction.keys = keys
        .map(|key| key.as_str().to_uppercase())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    extraction.landed = landed
        .iter()
        .map(|commit| commit.id)
        .chain(change.merge.filter(|_| landed.is_empty()))
        .collect();
    extraction.commits = own.into_iter().collect();
    Ok(())
}
