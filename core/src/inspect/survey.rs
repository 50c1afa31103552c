//! Agent share, markers and landing paths, from commit messages alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::engine::attribution::sessions::{self, SessionCheck};
use crate::engine::attribution::{Hint, Marker};
use crate::engine::history::NodeIndex;
use crate::engine::reverts::explicit::pull_request;
use crate::figures::stats::proportions::Fraction;
use crate::model::{Cohort, Finding, Name, ObjectId, Role, SCHEMA, Time, finding};
use crate::pipeline::Annotated;

const SEED: u64 = 1;

/// How many commits have something.
#[derive(Clone, Debug, Serialize)]
pub struct Tally<T> {
    pub name: T,
    pub commits: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct MarkerUse {
    #[serde(flatten)]
    pub marker: Marker,
    pub commits: usize,
    /// Commits that have no other marker.
    pub alone: usize,
}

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

#[derive(Clone, Debug, Serialize)]
pub struct Specimen {
    pub commit: ObjectId,
    pub subject: String,
    pub role: Role,
    pub markers: Vec<Marker>,
}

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
    is_cut_short: bool,
}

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
            if survey.is_cut_short {
                findings.push(finding::cut_short(&survey.repository));
            }
            repositories.push(survey);
        }
        Self {
            schema: SCHEMA,
            repositories,
            findings,
        }
    }
}

impl RepositorySurvey {
    /// Draws `sample` marked and as many unmarked commits. `sessions` is Claude Code's folder.
    pub fn of(annotated: &Annotated<'_>, sample: usize, sessions: Option<&Path>) -> Self {
        let Annotated {
            project,
            history,
            notes,
            attributions,
            ..
        } = annotated;
        project.cache.save();
        let nodes: Vec<_> = history.ordinary().collect();
        let all = || nodes.iter().map(|&node| &attributions[node]);
        let of_cohort = |cohort| {
            nodes
                .iter()
                .copied()
                .filter(move |&node| Cohort::of(attributions[node].role) == cohort)
        };
        let commit = |node: NodeIndex| &history.nodes[node].commit;
        let marker_use = |Tally {
                              name: marker,
                              commits,
                          }: Tally<Marker>| MarkerUse {
            alone: all()
                .filter(|found| found.markers == std::slice::from_ref(&marker))
                .count(),
            marker,
            commits,
        };
        let landings = |cohort| {
            let share =
                |holds: &dyn Fn(NodeIndex) -> bool| Fraction::of(of_cohort(cohort).map(holds));
            Landings {
                cohort,
                commits: of_cohort(cohort).count(),
                direct: share(&|node| history.is_mainline(node)),
                merged: share(&|node| !history.is_mainline(node)),
                squashed: share(&|node| {
                    history.is_mainline(node) && pull_request(commit(node).subject()).is_some()
                }),
            }
        };
        let draw = |cohort| {
            let mut drawn = fastrand::Rng::with_seed(SEED)
                .choose_multiple(of_cohort(cohort), sample.min(nodes.len()));
            drawn.sort_unstable_by_key(|&node| Reverse(node));
            drawn.into_iter().map(|node| {
                let (role, markers) = (attributions[node].role, attributions[node].markers.clone());
                Specimen {
                    commit: commit(node).id,
                    subject: commit(node).subject().to_owned(),
                    role,
                    markers,
                }
            })
        };
        let dated = || {
            nodes
                .iter()
                .map(|&node| (commit(node).date, attributions[node].role))
                .collect::<Vec<_>>()
        };
        Self {
            repository: project.name.clone(),
            tip: project.tip.id,
            as_of: history.as_of,
            lookback: project.lookback,
            commits: nodes.len(),
            agent_share: Fraction::of(all().map(|found| found.role.is_agent())),
            roles: tally(all().map(|found| found.role)),
            agents: tally(all().flat_map(|found| found.agents.clone())),
            markers: tally(all().flat_map(|found| found.markers.clone()))
                .into_iter()
                .map(marker_use)
                .collect(),
            overlaps: tally(
                all()
                    .map(|found| found.markers.clone())
                    .filter(|markers| markers.len() > 1),
            ),
            bots: tally(of_cohort(Cohort::Bot).map(|node| commit(node).author_name.clone())),
            unknown_markers: tally(all().flat_map(|found| found.hints.clone())),
            landings: Cohort::ALL
                .map(landings)
                .into_iter()
                .filter(|landings| landings.commits > 0)
                .collect(),
            is_cut_short: history.is_cut_short(&project.repo),
            git_ai_notes: notes.len(),
            skipped_notes: notes.skipped,
            sample: draw(Cohort::Agent).chain(draw(Cohort::Human)).collect(),
            claude_sessions: sessions
                .map(|store| sessions::cross_check(store, project.repo.root(), &dated())),
        }
    }
}

/// The commonest first.
fn tally<T: Ord>(items: impl Iterator<Item = T>) -> Vec<Tally<T>> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut tallies: Vec<_> = counts
        .into_iter()
        .map(|(name, commits)| Tally { name, commits })
        .collect();
    tallies.sort_by_key(|tally| Reverse(tally.commits));
    tallies
}
