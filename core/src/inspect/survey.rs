//! Agent share, markers and landing paths, from commit messages alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::engine::attribution::sessions::{self, SessionCheck};
use crate::engine::attribution::{Attribution, Hint, Marker};
use crate::engine::reverts::explicit::pull_request;
use crate::figures::stats::proportions::Fraction;
use crate::model::{Cohort, Credit, Finding, Landing, Name, ObjectId, Role, SCHEMA, Time, finding};
use crate::pipeline::Annotated;
use crate::repo::config::rules::Rules;
use crate::repo::git::Commit;

const SEED: u64 = 1;
/// A trailer is frequent when so many unmarked commits have it, and one in so many of them.
const FEWEST_USES: usize = 3;
const FREQUENT_ONE_IN: usize = 50;

/// How many commits have something.
#[derive(Clone, Debug, Serialize)]
pub struct Tally<T> {
    pub name: T,
    pub commits: usize,
}

/// How often one marker is found.
#[derive(Clone, Debug, Serialize)]
pub struct MarkerUse {
    #[serde(flatten)]
    pub marker: Marker,
    pub commits: usize,
    /// Commits that have no other marker.
    pub alone: usize,
}

/// How one cohort's commits reach the mainline.
#[derive(Clone, Debug, Serialize)]
pub struct Landings {
    pub cohort: Cohort,
    pub commits: usize,
    /// A squash or a rebase looks direct too.
    pub direct: Fraction,
    pub merged: Fraction,
    /// Direct commits whose subject ends in a pull request's number.
    pub squashed: Fraction,
}

/// A commit drawn for a person to check.
#[derive(Clone, Debug, Serialize)]
pub struct Specimen {
    pub commit: ObjectId,
    pub subject: String,
    pub role: Role,
    pub markers: Vec<Marker>,
}

/// The survey of one repository.
#[derive(Clone, Debug, Serialize)]
pub struct RepositorySurvey {
    pub repository: Name,
    pub tip: ObjectId,
    pub as_of: Time,
    pub lookback: u32,
    pub commits: usize,
    /// Of all commits. It is a lower bound: an agent that leaves no marker is not seen.
    pub agent_share: Fraction,
    pub roles: Vec<Tally<Role>>,
    pub agents: Vec<Tally<Name>>,
    pub models: Vec<Tally<Name>>,
    pub markers: Vec<MarkerUse>,
    /// Sets of markers that come together.
    pub overlaps: Vec<Tally<Vec<Marker>>>,
    pub bots: Vec<Tally<String>>,
    pub unknown_markers: Vec<Tally<Hint>>,
    pub landings: Vec<Landings>,
    pub git_ai_notes: usize,
    pub skipped_notes: usize,
    pub sample: Vec<Specimen>,
    pub claude_sessions: Option<SessionCheck>,
    #[serde(skip)]
    doubts: Vec<Finding>,
}

/// The surveys of all repositories of a run.
#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    pub schema: u32,
    pub repositories: Vec<RepositorySurvey>,
    pub findings: Vec<Finding>,
}

impl Survey {
    /// Keeps each tip once. `findings` are those of the search for the repositories.
    pub fn of(surveys: Vec<RepositorySurvey>, mut findings: Vec<Finding>) -> Self {
        let mut repositories: Vec<RepositorySurvey> = Vec::new();
        for survey in surveys {
            if let Some(known) = repositories.iter().find(|known| known.tip == survey.tip) {
                findings.push(finding::duplicate(&survey.repository, &known.repository));
                continue;
            }
            findings.extend_from_slice(&survey.doubts);
            repositories.push(survey);
        }
        Self {
            schema: SCHEMA,
            repositories,
            findings,
        }
    }
}

/// A commit that is no merge, with what is known of its writer.
struct Surveyed<'a> {
    commit: &'a Commit,
    credit: &'a Credit,
    attribution: &'a Attribution,
    is_direct: bool,
}

impl RepositorySurvey {
    /// Draws `sample` marked and as many unmarked commits. `sessions` is Claude Code's folder.
    pub fn of(annotated: &Annotated<'_>, sample: usize, sessions: Option<&Path>) -> Self {
        let project = annotated.project;
        project.cache.save();
        let commits = surveyed(annotated);
        let marker_sets = commits.iter().map(|one| one.attribution.markers.clone());
        let bots = in_cohort(&commits, Cohort::Bot);
        let landings = Cohort::ALL.map(|cohort| Landings::of(&commits, cohort));
        let dated: Vec<_> = commits
            .iter()
            .map(|one| (one.commit.date, one.credit.role))
            .collect();
        let mut drawn = draw(&commits, Cohort::Agent, sample);
        drawn.extend(draw(&commits, Cohort::Human, sample));
        Self {
            repository: project.name.clone(),
            tip: project.tip.id,
            as_of: annotated.history.as_of,
            lookback: project.lookback,
            commits: commits.len(),
            agent_share: Fraction::of(commits.iter().map(|one| one.credit.role.is_agent())),
            roles: tally(commits.iter().map(|one| one.credit.role)),
            agents: tally(commits.iter().flat_map(|one| one.credit.agents.clone())),
            models: tally(commits.iter().flat_map(|one| one.credit.models.clone())),
            markers: marker_uses(&commits),
            overlaps: tally(marker_sets.filter(|markers| markers.len() > 1)),
            bots: tally(bots.map(|one| one.commit.author_name.clone())),
            unknown_markers: unknown_markers(&commits, &project.config.rules),
            landings: landings.into_iter().filter(|one| one.commits > 0).collect(),
            doubts: doubts_of(annotated),
            git_ai_notes: annotated.notes.count(),
            skipped_notes: annotated.notes.skipped,
            sample: drawn,
            claude_sessions: sessions
                .map(|store| sessions::cross_check(store, project.repo.root(), &dated)),
        }
    }
}

/// Newest first.
fn surveyed<'a>(annotated: &'a Annotated<'_>) -> Vec<Surveyed<'a>> {
    let history = &annotated.history;
    let mut commits = Vec::new();
    for node in history.ordinary() {
        commits.push(Surveyed {
            commit: &history.nodes[node].commit,
            credit: &annotated.credits[node],
            attribution: &annotated.attributions[node],
            is_direct: history.nodes[node].landed_by != Landing::Merge,
        });
    }
    commits
}

fn in_cohort<'a>(
    commits: &'a [Surveyed<'a>],
    cohort: Cohort,
) -> impl Iterator<Item = &'a Surveyed<'a>> + Clone {
    commits
        .iter()
        .filter(move |one| Cohort::of(one.credit.role) == cohort)
}

impl Landings {
    fn of(commits: &[Surveyed<'_>], cohort: Cohort) -> Self {
        let members = in_cohort(commits, cohort);
        Self {
            cohort,
            commits: members.clone().count(),
            direct: Fraction::of(members.clone().map(|one| one.is_direct)),
            merged: Fraction::of(members.clone().map(|one| !one.is_direct)),
            squashed: Fraction::of(members.map(Surveyed::is_squash)),
        }
    }
}

impl Surveyed<'_> {
    fn is_squash(&self) -> bool {
        self.is_direct && pull_request(self.commit.subject()).is_some()
    }

    fn specimen(&self) -> Specimen {
        Specimen {
            commit: self.commit.id,
            subject: self.commit.subject().to_owned(),
            role: self.credit.role,
            markers: self.attribution.markers.clone(),
        }
    }
}

fn marker_uses(commits: &[Surveyed<'_>]) -> Vec<MarkerUse> {
    let marker_sets = commits.iter().map(|one| &one.attribution.markers);
    let mut uses = Vec::new();
    for used in tally(marker_sets.clone().flatten()) {
        let alone = marker_sets.clone().filter(|set| set.iter().eq([used.name]));
        uses.push(MarkerUse {
            marker: used.name.clone(),
            commits: used.commits,
            alone: alone.count(),
        });
    }
    uses
}

fn doubts_of(annotated: &Annotated<'_>) -> Vec<Finding> {
    let project = annotated.project;
    let mut findings = annotated.findings().to_vec();
    if annotated.history.is_cut_short(&project.repo) {
        findings.push(finding::cut_short(&project.name));
    }
    findings
}

/// What looks like an agent's marker, and any other unfamiliar trailer that is frequent.
fn unknown_markers(commits: &[Surveyed<'_>], rules: &Rules) -> Vec<Tally<Hint>> {
    let mut hints = tally(commits.iter().flat_map(|one| one.attribution.hints.clone()));
    let unmarked = in_cohort(commits, Cohort::Human);
    let least = FEWEST_USES.max(unmarked.clone().count() / FREQUENT_ONE_IN);
    let keys = unmarked.flat_map(|one| rules.unfamiliar_trailers(&one.commit.message));
    let known: FxHashSet<_> = hints.iter().map(|hint| hint.name.clone()).collect();
    let others = tally(keys.map(Hint::Trailer).filter(|hint| !known.contains(hint)));
    hints.extend(others.into_iter().filter(|hint| hint.commits >= least));
    hints.sort_by_key(|hint| Reverse(hint.commits));
    hints
}

/// A seeded sample of a cohort, newest first.
fn draw(commits: &[Surveyed<'_>], cohort: Cohort, size: usize) -> Vec<Specimen> {
    let members = in_cohort(commits, cohort).enumerate();
    let mut drawn =
        fastrand::Rng::with_seed(SEED).choose_multiple(members, size.min(commits.len()));
    drawn.sort_unstable_by_key(|&(position, _)| position);
    drawn.into_iter().map(|(_, one)| one.specimen()).collect()
}

/// The commonest first.
fn tally<T: Ord>(items: impl Iterator<Item = T>) -> Vec<Tally<T>> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    let mut tallies: Vec<_> = counts
        .into_iter()
        .map(|(name, commits)| Tally { name, commits })
        .collect();
    tallies.sort_by_key(|tally| Reverse(tally.commits));
    tallies
}
