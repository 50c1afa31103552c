//! Takes only the newest of the selected commits.

use std::fmt;

/// How many commits to take.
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
    /// Takes from commits whose window is over.
    pub(crate) fn of<T: Copy>(
        self,
        mut newest_first: Vec<T>,
        is_agent: impl Fn(T) -> bool,
    ) -> Vec<T> {
        match self {
            Self::Newest(limit) => newest_first.truncate(limit),
            Self::PerClass(limit) => {
                let mut agents = 0;
                let mut others = 0;
                newest_first.retain(|&commit| {
                    let seen = if is_agent(commit) {
                        &mut agents
                    } else {
                        &mut others
                    };
                    *seen += 1;
                    *seen <= limit
                });
            }
        }
        newest_first
    }
}
