//! The earlier studies' ways of taking only some commits.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// The newest commits whose window is over.
    Newest(usize),
    /// The newest such commits of agents, and as many of everyone else.
    PerClass(usize),
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newest(count) => write!(f, "newest {count}"),
            Self::PerClass(count) => write!(f, "per-class {count}"),
        }
    }
}

impl Sample {
    /// `is_agent` is `None` for a commit whose window is not over.
    pub(crate) fn of<T: Copy>(self, mut newest_first: Vec<T>, is_agent: impl Fn(T) -> Option<bool>) -> Vec<T> {
        let mut taken = [0, 0];
        newest_first.retain(|&commit| {
            is_agent(commit).is_some_and(|is_agent| {
                let (class, limit) = match self {
                    Self::Newest(limit) => (0, limit),
                    Self::PerClass(limit) => (usize::from(is_agent), limit),
                };
                taken[class] += 1;
                taken[class] <= limit
            })
        });
        newest_first
    }
}

pub(super) fn take<T: Copy>(sample: Option<Sample>, commits: Vec<T>, is_agent: impl Fn(T) -> Option<bool>) -> Vec<T> {
    match sample {
        Some(sample) => sample.of(commits, is_agent),
        None => commits,
    }
}
