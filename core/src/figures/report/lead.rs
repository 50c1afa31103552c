//! Which corrections are sure enough to be put before a reader, and in what order.

use std::cmp::Ordering;

use crate::engine::fixes::{Sense, title_sense};
use crate::model::time::DAY;
use crate::model::{
    Cohort, CommitKind, Correction, CorrectionEvidence, CorrectionKind, Loss, PathClass, Row,
};
use crate::repo::paths::is_program_file;

/// An inferred origin is listed only if it has this share of the evidence.
const LEAST_SHARE: f64 = 0.8;
/// A fix that takes more lines than this is no surer or graver for it. Outside code, an inverse
/// patch that takes fewer is not worth a reader's time.
const TELLING_LINES: u32 = 10;

/// A correction that is sure enough to be listed.
pub(super) struct Lead<'a> {
    pub origin: &'a Row,
    pub correction: &'a Correction,
    /// How many of the origin's lines it removed.
    pub lines: u32,
    tier: Tier,
    /// Orders the leads of one tier.
    weight: f64,
}

/// How well a lead repays reading, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    /// It is inferred, from none of the origin's code.
    OutsideCode,
    /// It is inferred, from the origin's tests.
    InTests,
    /// It is inferred, from the origin's source code.
    InSource,
    /// A message or a person names the origin.
    Named,
}

impl<'a> Lead<'a> {
    pub fn all_of(origin: &'a Row) -> impl Iterator<Item = Self> {
        let corrections = origin.corrections.iter().flatten();
        corrections.filter_map(|correction| Self::of(origin, correction))
    }

    fn of(origin: &'a Row, correction: &'a Correction) -> Option<Self> {
        if correction.said && correction.seconds > origin.window() {
            return None;
        }
        let lines = total(taken(origin, correction));
        let tier = match correction.evidence {
            CorrectionEvidence::Context => return None,
            CorrectionEvidence::Lines => tier_of_fix(origin, correction)?,
            CorrectionEvidence::InversePatch => tier_of_inverse(origin, correction)?,
            _ => Tier::Named,
        };
        let weight = match correction.kind {
            CorrectionKind::Revert => f64::from(lines).ln_1p(),
            CorrectionKind::Fix => f64::from(lines.min(TELLING_LINES)).ln_1p() * correction.share,
        };
        // The sooner it came, the likelier that the origin was wrong and not just overtaken.
        let days = correction.seconds.max(0) as f64 / DAY as f64;
        Some(Self {
            origin,
            correction,
            lines,
            tier,
            weight: weight / (7.0 + days).sqrt(),
        })
    }

    pub fn best_first(&self, other: &Self) -> Ordering {
        let by_tier = other.tier.cmp(&self.tier);
        by_tier.then(other.weight.total_cmp(&self.weight))
    }

    pub fn is_said_of(&self, cohort: Cohort) -> bool {
        self.correction.said && self.origin.cohort() == cohort
    }
}

/// `None` unless the fix says what it repairs, and most of what it does to the origin is repair.
fn tier_of_fix(origin: &Row, fix: &Correction) -> Option<Tier> {
    let taken = taken(origin, fix);
    let repaired = total(taken.clone().filter(|loss| loss.cause.is_corrective()));
    let is_sure = fix.share >= LEAST_SHARE
        && repaired > total(taken) / 2
        && title_sense(&fix.subject) != Sense::Vague;
    is_sure.then(|| tier_by_place(origin, fix))
}

/// Settings and prose go back and forth for many reasons. There it takes a whole fix or a whole
/// passage to be worth reading.
fn tier_of_inverse(origin: &Row, revert: &Correction) -> Option<Tier> {
    let tier = tier_by_place(origin, revert);
    let is_fix = origin.kind == Some(CommitKind::Fix) && origin.path_class != Some(PathClass::Docs);
    let is_weighty = is_fix || total(taken(origin, revert)) >= TELLING_LINES;
    (tier != Tier::OutsideCode || (is_weighty && !revert.partial)).then_some(tier)
}

fn tier_by_place(origin: &Row, correction: &Correction) -> Tier {
    let corrected = taken(origin, correction).filter(|loss| loss.cause.is_corrective());
    let tiers = corrected.map(|loss| {
        let file = origin.files.iter().find(|file| file.path == loss.path);
        match file.map(|file| file.class) {
            Some(PathClass::Src) => Tier::InSource,
            Some(PathClass::Tests) if is_program_file(&loss.path) => Tier::InTests,
            _ => Tier::OutsideCode,
        }
    });
    tiers.max().unwrap_or(Tier::OutsideCode)
}

fn taken<'a>(
    origin: &'a Row,
    correction: &'a Correction,
) -> impl Iterator<Item = &'a Loss> + Clone {
    origin.losses.iter().filter(|loss| loss.by == correction.by)
}

pub(super) fn total<'a>(losses: impl Iterator<Item = &'a Loss>) -> u32 {
    losses.fold(0, |sum, loss| sum.saturating_add(loss.lines))
}
