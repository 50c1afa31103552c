//! What a comparison keeps of each row. It is a tenth of the row, so that millions fit in memory.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use strum::VariantArray;

use super::matching::{Place, Placer};
use crate::model::{
    Cause, Cohort, Loss, LossKind, Name, NotedLines, PathClass, Role, Row, Rule, Time,
};

/// The windows, in days, under which the controls ask again.
pub(super) const OTHER_WINDOWS: [u32; 5] = [7, 14, 30, 60, 90];

/// A commit that has lines.
pub(super) struct Unit {
    pub place: Place,
    pub landed_at: Time,
    pub role: Role,
    pub class: Option<PathClass>,
    pub tools: Arc<Tools>,
    pub needed_correction: Option<bool>,
    pub pull_request_by_agent: Option<bool>,
    pub noted: Option<Box<NotedLines>>,
    /// None are added unless it is measured.
    pub counted: Lines,
    /// Its lines in `src` and `tests`, and which of the two holds more.
    pub code: Lines,
    pub code_class: PathClass,
    /// By [`Counting`].
    lost_counting: [u32; Counting::VARIANTS.len()],
    /// By [`Rule`].
    rules: [Option<bool>; Rule::VARIANTS.len()],
    /// The lines that it brought, whatever its age.
    brought: u32,
    /// By [`OTHER_WINDOWS`], for as many as it has finished.
    lost_within: [u32; OTHER_WINDOWS.len()],
    windows_finished: u8,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Lines {
    pub added: u32,
    pub lost: u32,
}

/// The agents and the models that took part in a commit.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Tools {
    pub agents: Box<[Name]>,
    pub models: Box<[Name]>,
}

/// Which losses a control counts.
#[derive(Clone, Copy, VariantArray)]
pub(super) enum Counting {
    WithoutLightEdits,
    WithoutRefactorings,
    WithoutSweepsAndBumps,
    Corrections,
}

impl Counting {
    fn takes(self, loss: &Loss) -> bool {
        match self {
            Self::WithoutLightEdits => loss.kind != LossKind::Edited,
            Self::WithoutRefactorings => loss.cause != Cause::Refactor,
            Self::WithoutSweepsAndBumps => !matches!(loss.cause, Cause::Sweep | Cause::Bump),
            Self::Corrections => loss.cause.is_corrective(),
        }
    }
}

impl Unit {
    fn new(row: &Row, place: Place, tools: Arc<Tools>) -> Self {
        let (added, lost) = row.counts().unwrap_or_default();
        let source = Lines::in_class(row, PathClass::Src);
        let tests = Lines::in_class(row, PathClass::Tests);
        let within = OTHER_WINDOWS.map(|days| row.counts_within(days));
        Self {
            place,
            landed_at: row.landed_at,
            role: row.role,
            class: row.path_class,
            tools,
            needed_correction: row.needed_correction(),
            pull_request_by_agent: row.pull_request_by_agent,
            noted: row.lines_by_writer().map(Box::new),
            counted: Lines { added, lost },
            code: source.plus(tests),
            code_class: if tests.added >= source.added {
                PathClass::Tests
            } else {
                PathClass::Src
            },
            lost_counting: std::array::from_fn(|index| {
                row.lost_where(|loss| Counting::VARIANTS[index].takes(loss))
            }),
            rules: std::array::from_fn(|index| row.meets(Rule::VARIANTS[index])),
            brought: row.lines(),
            lost_within: within.map(|counts| counts.map_or(0, |(_, lost)| lost)),
            windows_finished: within.iter().flatten().count() as u8,
        }
    }

    pub fn cohort(&self) -> Cohort {
        Cohort::of(self.role)
    }

    pub fn is_measured(&self) -> bool {
        self.counted.added > 0
    }

    pub fn meets(&self, rule: Rule) -> Option<bool> {
        self.rules[rule as usize]
    }

    pub fn counting(&self, counting: Counting) -> Lines {
        Lines {
            lost: self.lost_counting[counting as usize],
            ..self.counted
        }
    }

    /// Its lines under one of [`OTHER_WINDOWS`], if it was followed for that long.
    pub fn within(&self, days: u32) -> Option<Lines> {
        let finished = &OTHER_WINDOWS[..usize::from(self.windows_finished)];
        let index = finished.iter().position(|&window| window == days)?;
        Some(Lines {
            added: self.brought,
            lost: self.lost_within[index],
        })
    }
}

impl Lines {
    fn in_class(row: &Row, class: PathClass) -> Self {
        let files = row.files.iter().filter(|file| file.class == class);
        files.fold(Self::default(), |sum, file| {
            sum.plus(Self {
                added: file.added,
                lost: file.lost.unwrap_or(0),
            })
        })
    }

    fn plus(self, other: Self) -> Self {
        Self {
            added: self.added.saturating_add(other.added),
            lost: self.lost.saturating_add(other.lost),
        }
    }
}

/// Turns rows into units, a repository at a time.
#[derive(Default)]
pub(super) struct UnitMaker {
    units: Vec<Unit>,
    placer: Placer,
    tools: FxHashSet<Arc<Tools>>,
    /// Every other author is an agent's identity.
    people: FxHashSet<u32>,
}

impl UnitMaker {
    pub fn with_room_for(rows: usize) -> Self {
        Self {
            units: Vec::with_capacity(rows),
            ..Self::default()
        }
    }

    pub fn add(&mut self, repository: u32, rows: &[&Row]) {
        for row in rows {
            let place = self.placer.place(repository, row.author_key, row.landed_at);
            if row.role != Role::AgentAuthored {
                self.people.insert(place.person);
            }
            if !row.files.is_empty() {
                let tools = self.shared_tools(row);
                self.units.push(Unit::new(row, place, tools));
            }
        }
    }

    fn shared_tools(&mut self, row: &Row) -> Arc<Tools> {
        let tools = Tools {
            agents: row.agents.clone(),
            models: row.models.clone(),
        };
        if let Some(known) = self.tools.get(&tools) {
            return known.clone();
        }
        let tools = Arc::new(tools);
        self.tools.insert(tools.clone());
        tools
    }

    /// Each repository's units stand together.
    pub fn finish(mut self) -> Vec<Unit> {
        for unit in &mut self.units {
            unit.place.is_agent_identity = !self.people.contains(&unit.place.person);
        }
        self.units
    }
}
