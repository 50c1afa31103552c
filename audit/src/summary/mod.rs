//! The four measures of each cohort of changes, and what they say when read together.

mod cohorts;
mod comparison;
mod exclusions;
mod grouping;
mod measures;
mod pairs;
mod pattern;

pub use self::cohorts::{ChangeCohort, Division, Summary};
pub use self::comparison::{CohortComparison, GapVerdict, MeasureGap};
pub use self::exclusions::Exclusions;
pub use self::grouping::{CohortFilter, Grouping};
pub use self::measures::{
    Measures, ReopenMeasure, RevertMeasure, RewriteMeasure, RoundMeasure, THIN,
};
