//! The ledger against a naive model, on random merge graphs.
//!
//! Every line of the model is unique, so a line is on the mainline exactly when the mainline's set has it.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use testkit::{Repo, lines};

use crate::Rows;

const BRANCHES: [&str; 3] = ["main", "red", "blue"];
const FILES: usize = 3;

#[derive(Clone, Debug)]
pub enum Edit {
    Write {
        file: usize,
        place: u8,
        count: usize,
    },
    Remove {
        pick: usize,
        count: usize,
    },
    Move {
        pick: usize,
        file: usize,
        place: u8,
    },
    Indent {
        pick: usize,
    },
}

#[derive(Clone, Debug)]
pub enum Step {
    Commit { branch: usize, edits: Vec<Edit> },
    Merge { branch: usize, other: usize },
}

pub fn step() -> impl Strategy<Value = Step> {
    let edit = prop_oneof![
        3 => (0..FILES, any::<u8>(), 1..5usize).prop_map(|(file, place, count)| Edit::Write { file, place, count }),
        3 => (0..99usize, 1..4usize).prop_map(|(pick, count)| Edit::Remove { pick, count }),
        1 => (0..99usize, 0..FILES, any::<u8>()).prop_map(|(pick, file, place)| Edit::Move { pick, file, place }),
        1 => (0..99usize).prop_map(|pick| Edit::Indent { pick }),
    ];
    prop_oneof![
        2 => (0..3usize, prop::collection::vec(edit, 1..4)).prop_map(|(branch, edits)| Step::Commit { branch, edits }),
        1 => (0..3usize, 1..3usize).prop_map(|(branch, ahead)| Step::Merge { branch, other: (branch + ahead) % 3 }),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    /// A merge takes the position that was set last.
    version: usize,
    file: usize,
    place: u8,
    indent: usize,
}

#[derive(Clone, Default)]
struct Snapshot {
    lines: BTreeMap<usize, Position>,
    gone: BTreeSet<usize>,
    ancestors: BTreeSet<usize>,
}

#[derive(Default)]
pub struct Model {
    tips: [Snapshot; 3],
    /// Each commit's id, and whether it is a merge.
    pub commits: Vec<(String, bool)>,
    writers: Vec<usize>,
    removers: BTreeMap<usize, Vec<usize>>,
    /// The mainline after each of its commits.
    landings: Vec<Snapshot>,
}

impl Model {
    pub fn start(repo: &mut Repo) -> Self {
        let mut model = Self::default();
        let edits = (0..FILES)
            .map(|file| Edit::Write {
                file,
                place: 128,
                count: 6,
            })
            .collect();
        model.play(repo, &Step::Commit { branch: 0, edits });
        BRANCHES[1..]
            .iter()
            .for_each(|branch| repo.branch(branch, "main"));
        model.tips = [(); 3].map(|()| model.tips[0].clone());
        model
    }

    pub fn play(&mut self, repo: &mut Repo, step: &Step) {
        let serial = self.commits.len();
        let (&(Step::Commit { branch, .. } | Step::Merge { branch, .. }), mut merged) =
            (step, None);
        let mut tip = self.tips[branch].clone();
        match step {
            Step::Commit { edits, .. } => edits
                .iter()
                .for_each(|edit| self.edit(&mut tip, edit, serial)),
            &Step::Merge { other, .. } => {
                let theirs = &self.tips[other];
                if theirs.ancestors.is_subset(&tip.ancestors) {
                    return;
                }
                for (&line, &position) in &theirs.lines {
                    tip.lines
                        .entry(line)
                        .and_modify(|ours| *ours = position.max(*ours))
                        .or_insert(position);
                }
                tip.gone.extend(&theirs.gone);
                tip.ancestors.extend(&theirs.ancestors);
                tip.lines.retain(|line, _| !tip.gone.contains(line));
                merged = Some(BRANCHES[other]);
            }
        }
        tip.ancestors.insert(serial);
        let mut commit = repo
            .commit(serial as f64 / 4.0, &format!("Step {serial}"))
            .on(BRANCHES[branch]);
        commit = merged
            .into_iter()
            .fold(commit, |commit, other| commit.merging(other));
        for file in 0..FILES {
            let mut held: Vec<_> = tip
                .lines
                .iter()
                .filter(|(_, position)| position.file == file)
                .collect();
            held.sort_by_key(|&(line, position)| (position.place, line));
            let text = held.iter().map(|(line, position)| {
                " ".repeat(position.indent) + &lines(&format!("l{line}"), 1)[0]
            });
            let path = format!("src/{file}.py");
            commit = if held.is_empty() {
                commit.delete(&path)
            } else {
                commit.file(&path, &text.collect::<Vec<_>>())
            };
        }
        self.commits.push((commit.done(), merged.is_some()));
        self.landings.extend((branch == 0).then(|| tip.clone()));
        self.tips[branch] = tip;
    }

    fn edit(&mut self, tip: &mut Snapshot, edit: &Edit, serial: usize) {
        let older: Vec<_> = tip
            .lines
            .keys()
            .copied()
            .filter(|&line| self.writers[line] != serial)
            .collect();
        let picked = |pick: usize, count: usize| {
            older
                .iter()
                .copied()
                .skip(pick % older.len().max(1))
                .take(count)
                .collect::<Vec<_>>()
        };
        match *edit {
            Edit::Write { file, place, count } => (0..count).for_each(|_| {
                tip.lines.insert(
                    self.writers.len(),
                    Position {
                        version: serial,
                        file,
                        place,
                        indent: 0,
                    },
                );
                self.writers.push(serial);
            }),
            Edit::Remove { pick, count } => picked(pick, count).into_iter().for_each(|line| {
                tip.lines.remove(&line);
                tip.gone.insert(line);
                self.removers.entry(line).or_default().push(serial);
            }),
            Edit::Move { pick, file, place } => picked(pick, 2).into_iter().for_each(|line| {
                tip.lines.entry(line).and_modify(|position| {
                    *position = Position {
                        version: serial,
                        file,
                        place,
                        ..*position
                    }
                });
            }),
            Edit::Indent { pick } => picked(pick, 3).into_iter().for_each(|line| {
                tip.lines.entry(line).and_modify(|position| {
                    (position.version, position.indent) = (serial, position.indent + 2)
                });
            }),
        }
    }

    fn check(&self, rows: &Rows) {
        for (serial, (id, is_merge)) in self.commits.iter().enumerate() {
            let landing = self
                .landings
                .iter()
                .position(|mainline| mainline.ancestors.contains(&serial));
            let (Some(landing), false) = (landing, is_merge) else {
                assert!(rows.find(id).is_none());
                continue;
            };
            let written = || (0..self.writers.len()).filter(|&line| self.writers[line] == serial);
            let landed: Vec<_> = written()
                .filter(|line| self.landings[landing].lines.contains_key(line))
                .collect();
            if landed.is_empty() {
                rows.has(id, serde_json::json!({"status": "no-lines"}));
                continue;
            }
            // A line that two branches both removed may be charged to either.
            let (mut lost, mut certain, mut possible) = (0, BTreeSet::new(), BTreeSet::new());
            for line in &landed {
                let Some(without) = self.landings[landing..]
                    .iter()
                    .find(|mainline| !mainline.lines.contains_key(line))
                else {
                    continue;
                };
                let removers = self.removers[line]
                    .iter()
                    .filter(|remover| without.ancestors.contains(remover));
                let removers: Vec<_> = removers
                    .map(|&remover| self.commits[remover].0.as_str())
                    .collect();
                lost += 1;
                certain.extend(removers.first().filter(|_| removers.len() == 1).copied());
                possible.extend(removers);
            }
            rows.counts(id, landed.len() as u32, lost).has(
                id,
                serde_json::json!({"lost_before_landing": written().count() - landed.len()}),
            );
            let named: BTreeSet<_> = rows.find(id).unwrap()["reworked_by"]
                .as_array()
                .unwrap()
                .iter()
                .map(|id| id.as_str().unwrap())
                .collect();
            assert!(
                certain.is_subset(&named) && named.is_subset(&possible),
                "removers of step {serial}: {named:?}, not {possible:?}"
            );
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn the_ledger_agrees_with_sets_of_lines(steps in prop::collection::vec(step(), 1..40)) {
        let mut repo = Repo::default();
        let mut model = Model::start(&mut repo);
        let landing = [1, 2].map(|other| Step::Merge { branch: 0, other });
        steps.iter().chain(&landing).for_each(|step| model.play(&mut repo, step));
        repo.idle(60);
        model.check(&Rows::of(&mut repo));
    }
}
