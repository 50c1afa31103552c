//! Reads the markers of a whole history, wherever they are kept.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::checkpoints::Checkpoints;
use super::found::{Attribution, Contributor, OutsideMarker};
use super::notes::{Listing, Notes};
use super::squashes::{self, Squashes};
use crate::engine::history::History;
use crate::model::Result;
use crate::repo::config::rules::Rules;
use crate::repo::git::Commit;
use crate::repo::project::Project;

/// What the markers of a history say.
pub(crate) struct Marked {
    pub notes: Notes,
    /// By node.
    pub attributions: Vec<Attribution>,
}

/// All that a commit's markers are looked up in.
struct MarkerSources<'a> {
    project: &'a Project,
    rules: &'a Rules,
    notes: &'a Notes,
    checkpoints: Checkpoints<'a>,
}

impl Marked {
    pub fn of(project: &Project, history: &History, listing: Listing) -> Result<Self> {
        let squashes = if project.reads_pulls {
            squashes::find(project, history)?
        } else {
            Squashes::default()
        };
        let replaced: FxHashSet<_> = squashes
            .values()
            .flatten()
            .map(|commit| commit.id)
            .collect();
        let notes = Notes::load(
            &project.repo,
            &project.cache,
            listing,
            |id| history.find(id).or(replaced.contains(&id).then_some(0)),
            |id| history.find(id).map(|node| &history.nodes[node].commit),
        );
        let sources = MarkerSources {
            project,
            rules: &project.config.rules,
            notes: &notes,
            checkpoints: Checkpoints::of(&project.repo),
        };
        let nodes = history.nodes.par_iter().enumerate();
        let attributions = nodes
            .map(|(position, node)| {
                let replaced = squashes.get(&position).map_or(&[][..], Vec::as_slice);
                sources.attribute(&node.commit, replaced)
            })
            .collect();
        Ok(Self {
            notes,
            attributions,
        })
    }
}

impl MarkerSources<'_> {
    /// `replaced` holds the commits that `commit` is the squash of.
    fn attribute(&self, commit: &Commit, replaced: &[Commit]) -> Attribution {
        let noted = self.notes.contributors(commit.id).iter().cloned();
        let mut outside: Vec<_> = noted.map(OutsideMarker::Note).collect();
        for session in self.checkpoints.sessions(&commit.message) {
            outside.push(OutsideMarker::Checkpoint(session.contributor));
        }
        let mut paths = None;
        for original in replaced {
            let found = self.attribute(original, &[]);
            if found.role.is_agent() {
                let repo = &self.project.repo;
                let paths = paths.get_or_insert_with(|| squashes::changed_paths(repo, commit));
                if squashes::has_part_in(repo, original, paths.as_ref()) {
                    outside.extend(contributors(&found).map(OutsideMarker::Pull));
                }
            }
        }
        self.rules.attribute(commit, &outside)
    }
}

/// Markers do not say which agent ran which model, and a commit's credit does not ask.
fn contributors(found: &Attribution) -> impl Iterator<Item = Contributor> {
    found.agents.iter().flat_map(|agent| {
        let models = found.models.iter().cloned().map(Some).chain([None]);
        models.map(|model| Contributor {
            agent: agent.clone(),
            model,
        })
    })
}
