//! The rows that a command works on, from repositories or from saved files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Fleet;
use super::remote::Need;
use crate::analysis::{Attributed, Extras, Measured, attach_reverts};
use crate::attribution::labels::Labels;
use crate::findings::{self, Finding};
use crate::git::Repository;
use crate::reverts::Revert;
use crate::rows::{AuthorKey, Row, Run, pool};
use crate::{Error, Name, ObjectId, Result};

/// Which commits to take, and what to know of them besides what their repository says.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub extras: Extras,
    pub labels: Option<PathBuf>,
    /// A store whose change requests and judgments add to the rows.
    #[cfg(feature = "audit")]
    pub store: Option<PathBuf>,
    /// Keeps commits whose author's name or address holds one of these, in any case.
    pub authors: Vec<String>,
    /// Keeps the user's own commits.
    pub me: bool,
    /// Keeps commits whose whole message matches.
    pub grep: Option<regex::Regex>,
}

/// One repository's run.
#[derive(Clone, Debug)]
pub struct Origin {
    pub name: Name,
    pub run: Arc<Run>,
    /// Where its objects are. Saved rows do not say.
    pub(crate) git_dir: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Dataset {
    /// Newest first, each commit once.
    pub rows: Vec<Row>,
    /// Newest first. Saved rows have none.
    pub reverts: Vec<Revert>,
    /// By name.
    pub origins: Vec<Origin>,
    pub findings: Vec<Finding>,
}

impl Dataset {
    pub fn measure(fleet: &Fleet, selection: &Selection) -> Result<Self> {
        let labels = selection.labels.as_deref().map(Labels::read).transpose()?;
        let visited = fleet.visit(Need::Files, |attributed| {
            let is_selected = selection.commits(attributed)?;
            let mut measured = selection.measure(attributed, fleet)?;
            measured.rows.retain(|row| is_selected(row.commit));
            measured.reverts.retain(|revert| revert.undone.iter().any(|&original| is_selected(original)));
            if !fleet.options.paths.is_empty() {
                let rows: FxHashSet<_> = measured.rows.iter().map(|row| row.commit).collect();
                measured.reverts.retain(|revert| rows.contains(&revert.commit));
            }
            let git_dir = Some(attributed.project.repo.common_dir().to_owned());
            Ok((Origin { name: attributed.project.name.clone(), run: measured.run.clone(), git_dir }, measured))
        })?;
        let (origins, measured): (Vec<_>, Vec<_>) = visited.results.into_iter().unzip();
        let (batches, reverts): (Vec<_>, Vec<_>) =
            measured.into_iter().map(|measured| (measured.rows, measured.reverts)).unzip();
        let mut dataset = Self::pool(batches.into_iter().flatten().collect(), &origins, visited.findings)?;
        if let Some(labels) = labels {
            let repos = std::cell::LazyCell::new(|| origins.iter().filter_map(Origin::open).collect::<Vec<_>>());
            labels.apply(&mut dataset.rows, |digits| {
                repos.iter().flat_map(|repo| repo.commits_starting_with(digits)).collect()
            })?;
        }
        dataset.take_reverts(reverts.into_iter().flatten().collect());
        Ok(dataset)
    }

    #[cfg(feature = "internal")]
    pub fn read(paths: &[PathBuf], labels: Option<&Path>) -> Result<Self> {
        let mut dataset = Self::pool(crate::rows::saved::read(paths)?, &[], Vec::new())?;
        if let Some(labels) = labels {
            dataset.findings.extend(Labels::read(labels)?.apply_to_saved(&mut dataset.rows)?);
        }
        Ok(dataset)
    }

    fn pool(rows: Vec<Row>, measured: &[Origin], mut findings: Vec<Finding>) -> Result<Self> {
        let with_rows: FxHashSet<_> = rows.iter().map(|row| Arc::as_ptr(&row.run)).collect();
        let mut origins = measured.to_vec();
        origins.retain(|origin| !with_rows.contains(&Arc::as_ptr(&origin.run)));
        let pool::Pooled { rows, duplicates } = pool::pool(rows)?;
        let mut by_name: FxHashMap<&Name, Vec<&Row>> = FxHashMap::default();
        rows.iter().for_each(|row| by_name.entry(&row.repository).or_default().push(row));
        let git_dirs: FxHashMap<_, _> = measured.iter().map(|origin| (origin.run.tip, &origin.git_dir)).collect();
        origins.retain(|origin| !by_name.contains_key(&origin.name));
        findings.extend(origins.iter().flat_map(|origin| findings::of_run(&origin.name, &origin.run, [])));
        for (name, rows) in BTreeMap::from_iter(by_name) {
            let run = rows.iter().map(|row| &row.run).max_by_key(|run| run.as_of).unwrap_or(&rows[0].run).clone();
            findings.extend(findings::of_run(name, &run, rows));
            origins.push(Origin {
                name: name.clone(),
                git_dir: git_dirs.get(&run.tip).and_then(|&dir| dir.clone()),
                run,
            });
        }
        origins.sort_by(|a, b| a.name.cmp(&b.name));
        findings.extend(duplicates.iter().map(|(copy, original)| findings::duplicate(copy, original)));
        Ok(Self { rows, reverts: Vec::new(), origins, findings })
    }

    fn take_reverts(&mut self, mut reverts: Vec<Revert>) {
        if !reverts.is_empty() {
            let names: FxHashMap<_, _> = self.rows.iter().map(|row| (row.commit, &row.repository)).collect();
            let mut seen = FxHashSet::default();
            reverts.retain(|revert| seen.insert((revert.commit, revert.reverts)));
            for revert in &mut reverts {
                revert.repository = names.get(&revert.commit).copied().unwrap_or(&revert.repository).clone();
            }
        }
        reverts.sort_by_key(|revert| std::cmp::Reverse(revert.landed_at));
        attach_reverts(&mut self.rows, &mut reverts);
        self.reverts = reverts;
    }
}

impl Origin {
    pub(crate) fn open(&self) -> Option<Repository> {
        Repository::open(self.git_dir.as_ref()?).ok()
    }
}

impl Selection {
    fn measure(&self, attributed: &Attributed<'_>, fleet: &Fleet) -> Result<Measured> {
        #[cfg(feature = "audit")]
        if let Some(store) = &self.store {
            return crate::audit::measure_with_store(store, attributed, &fleet.options, &self.extras, &fleet.progress);
        }
        attributed.measure(&fleet.options, &self.extras, &fleet.progress)
    }

    fn commits<'a>(&'a self, attributed: &'a Attributed<'_>) -> Result<impl Fn(ObjectId) -> bool + 'a> {
        let project = attributed.project;
        let me = self.me.then(|| {
            let (name, address) = project.repo.user().ok_or_else(|| {
                Error::new(
                    "--me needs your address, and git has no user.email",
                    "Set it with `git config user.email`, or use --author.",
                )
            })?;
            let (name, address) = project.mailmap.resolve(&name, &address);
            Ok(AuthorKey::of(&name, &address))
        });
        let me = me.transpose()?;
        let authors: Vec<_> = self.authors.iter().map(|author| author.to_lowercase()).collect();
        Ok(move |id| {
            let is_by_anyone = me.is_none() && authors.is_empty();
            let Some(node) = attributed.history.find(id) else { return is_by_anyone && self.grep.is_none() };
            let commit = &attributed.history.nodes[node].commit;
            let is_named = || {
                let (name, address) = project.mailmap.resolve(&commit.author_name, &commit.author_address);
                let both =
                    format!("{name} <{address}>\n{} <{}>", commit.author_name, commit.author_address).to_lowercase();
                authors.iter().any(|author| both.contains(author))
            };
            (is_by_anyone || me == Some(project.author_key(commit)) || is_named())
                && self.grep.as_ref().is_none_or(|pattern| pattern.is_match(&commit.message))
        })
    }
}
