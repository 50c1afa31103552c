//! The four measures of each cohort of changes, and what they say when read together.

mod cohorts;
mod comparison;
mod exclusions;
mod grouping;
mod measures;
mod pairs;
mod pattern;

pub use self::cohorts::{ChangeCohort, Division, Summary};
pub use self::comparison::{CohortComparison, GapSide, GapVerdict, MeasureGap};
pub use self::exclusions::{ExcludedChange, Exclusions};
pub use self::grouping::{CohortFilter, Grouping};
pub use self::measures::{
    Measures, ReopenMeasure, RevertMeasure, RewriteMeasure, RoundMeasure, THIN,
};
