//! Turns merged changes, reverts, issues and judgments into records and defects.

use std::path::Path;

use git_rework_core::engine::attribution::notes::{Listing, Notes};
use git_rework_core::model::words::count;
use git_rework_core::model::{
    Error, Finding, FindingKind, Name, ObjectId, Progress, Result, Revert, Status, Time,
};
use git_rework_core::pipeline::RevertRuling;
use git_rework_core::repo::config::audit::AuditRules;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::defects::{Defect, DefectFinder};
use super::exposure::{Declarations, Exposure};
use super::ground::AuditGround;
use super::issues::LinkedIssues;
use super::record::{ChangeRecord, RecordMaker};
use crate::changes::MergedChanges;
use crate::changes::reverts::ruling_on;
use crate::facts::judgment::{Rulings, in_force};
use crate::workspace::{ChangeSource, Workspace};

/// All that is known of a project's change requests, at one moment.
pub struct Audit {
    pub repository: Name,
    pub source: ChangeSource,
    pub as_of: Time,
    pub window: u32,
    /// Newest first.
    pub records: Vec<ChangeRecord>,
    /// Newest first.
    pub defects: Vec<Defect>,
    pub findings: Vec<Finding>,
    /// Candidates too, and reverts of commits that came with no change request.
    pub(crate) reverts: Vec<Revert>,
    pub(crate) rules: AuditRules,
}

impl Audit {
    /// `declared` is a CSV that says which changes had an assistant.
    pub fn load(
        workspace: &Workspace,
        declared: Option<&Path>,
        progress: &Progress,
    ) -> Result<Self> {
        let project = &workspace.project;
        let rules = &project.config.audit;
        let rulings = in_force(workspace.judgments_if_any()?);
        let ground = match workspace.source {
            ChangeSource::Store => AuditGround::of_store(workspace, progress)?,
            ChangeSource::Pulls => AuditGround::of_pulls(workspace, progress)?,
        };
        let _stage = tracing::info_span!("records").entered();
        let changes = &ground.changes;
        let exposure = Exposure {
            config: &project.config,
            declarations: Declarations::read(declared, changes)?,
            notes: Notes::load(
                &project.repo,
                &project.cache,
                Listing::of(&project.repo),
                |commit| changes.position_of(commit),
                |_| None,
            ),
        };
        let maker = RecordMaker {
            ground: &ground,
            source: workspace.source,
            config: &project.config,
            rulings: &rulings,
            exposure,
        };
        let mut records: Vec<_> = changes
            .all
            .par_iter()
            .map(|change| maker.record(change))
            .collect();

        let reverts = standing_reverts(&ground, &rulings, rules);
        attach_reverts(&mut records, changes, &reverts);
        let mut defects = Vec::new();
        if let Some(issues) = &ground.issues {
            let linked = LinkedIssues::new(issues, changes, rules);
            defects = DefectFinder::new(&linked, rules, &rulings, ground.as_of).all();
            attach_issues(&mut records, &linked, &defects);
        }
        records.retain(|record| {
            ground.start <= Some(record.merged_at) && record.merged_at <= ground.as_of
        });
        records.reverse();
        defects.retain(|defect| ground.start <= Some(defect.resolved_at));

        let mut findings = ground.findings;
        findings.extend(unmeasurable(&ground.repository, &records, workspace.source));
        Ok(Self {
            repository: ground.repository,
            source: workspace.source,
            as_of: ground.as_of,
            window: project.window,
            records,
            defects,
            findings,
            reverts,
            rules: rules.clone(),
        })
    }

    /// The record of a change, given as `418`, `#418`, `!418`, its URL or its merge commit.
    pub fn record(&self, typed: &str) -> Result<&ChangeRecord> {
        let typed = typed.trim().trim_end_matches('/');
        let id = typed.trim_start_matches(['#', '!']);
        let mut records = self.records.iter();
        records
            .find(|record| record.change_id == id || record.url.as_deref() == Some(typed))
            .or_else(|| self.record_merged_as(typed))
            .ok_or_else(|| self.no_such_change(typed))
    }

    fn record_merged_as(&self, digits: &str) -> Option<&ChangeRecord> {
        if digits.len() < ObjectId::LEAST_DIGITS {
            return None;
        }
        let mut records = self.records.iter();
        records.find(|record| {
            record
                .merge_sha
                .is_some_and(|id| id.to_string().starts_with(digits))
        })
    }

    fn no_such_change(&self, typed: &str) -> Error {
        match self.source {
            ChangeSource::Store => Error::input(
                format!(
                    "the store has no merged change {typed:?} up to {}",
                    self.as_of
                ),
                "Give its number, or run `git rework sync` if it was merged since.",
            ),
            ChangeSource::Pulls => Error::input(
                format!("no pull ref of a change {typed:?} matches a commit inside the lookback"),
                "Give its number, reach further back with --lookback, or fetch the refs again.",
            ),
        }
    }

    /// The end of the window that starts at `start`, if it is over.
    pub(crate) fn window_end(&self, start: Time) -> Option<Time> {
        Some(start.plus_days(self.window)).filter(|&end| end <= self.as_of)
    }
}

/// Those that had landed by then and that nobody has overruled, each with its reason.
fn standing_reverts(ground: &AuditGround, rulings: &Rulings, rules: &AuditRules) -> Vec<Revert> {
    let mut standing = Vec::new();
    for revert in ground
        .reverts
        .iter()
        .filter(|revert| revert.landed_at <= ground.as_of)
    {
        if let RevertRuling::Reason(reason) = ruling_on(revert, &ground.changes, rulings, rules) {
            let repository = ground.repository.clone();
            standing.push(Revert {
                repository,
                reason,
                ..revert.clone()
            });
        }
    }
    standing
}

fn attach_reverts(records: &mut [ChangeRecord], changes: &MergedChanges, reverts: &[Revert]) {
    for revert in reverts {
        for position in changes.undone_by(revert) {
            let record = &mut records[position];
            if revert.counts() && !record.reverted_by.contains(&revert.commit) {
                record.reverted_by.push(revert.commit);
            }
            record.details.reverts.push(revert.clone());
        }
    }
}

fn attach_issues(records: &mut [ChangeRecord], linked: &LinkedIssues<'_>, defects: &[Defect]) {
    let mut reopened: FxHashMap<&str, Vec<String>> = FxHashMap::default();
    for defect in defects
        .iter()
        .filter(|defect| defect.came_back_at().is_some())
    {
        for change in &defect.fixing_changes {
            reopened
                .entry(change)
                .or_default()
                .push(defect.issue_id.clone());
        }
    }
    for (position, record) in records.iter_mut().enumerate() {
        let mut reopened = reopened.remove(&*record.change_id).unwrap_or_default();
        reopened.sort();
        record.linked_issue_ids = Some(linked.ids_of_change(position));
        record.reopened_issue_ids = Some(reopened);
    }
}

fn unmeasurable(
    repository: &Name,
    records: &[ChangeRecord],
    source: ChangeSource,
) -> Option<Finding> {
    let changes = records
        .iter()
        .filter(|record| record.status == Status::Unmeasurable)
        .count();
    let advice = match source {
        ChangeSource::Store => {
            "Sync often, as forges forget revisions that were force-pushed away."
        }
        ChangeSource::Pulls => "A shallow or partial clone lacks what some of them need.",
    };
    (changes > 0).then(|| {
        Finding::new(
            repository,
            FindingKind::Unmeasurable,
            format!("{} cannot be measured", count(changes, "change")),
            format!("`--format jsonl` gives each reason. {advice}"),
        )
    })
}
