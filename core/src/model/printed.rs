//! A row as it is printed and saved: its own fields, and those that follow from them.

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use strum::VariantArray;

use super::{Cause, Row, Rule};

struct LostByCause<'a>(&'a Row);

impl Serialize for LostByCause<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            Cause::VARIANTS
                .iter()
                .map(|&cause| (cause, self.0.lost_where(|loss| loss.cause == cause))),
        )
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        macro_rules! own {
            ($($field:ident),+) => { $(map.serialize_entry(stringify!($field), &self.$field)?;)+ };
        }
        own!(
            repository, commit, subject, role, agents, status, reason, landing, landed_at,
            path_class
        );
        own!(added, lost, lost_exact, lost_before_landing);
        map.serialize_entry(
            "lost_by_cause",
            &self.is_measured().then_some(LostByCause(self)),
        )?;
        map.serialize_entry("hours_to_first_rework", &self.hours_to_first_rework())?;
        map.serialize_entry("reworked_by", &self.reworked_by())?;
        for &rule in Rule::VARIANTS {
            map.serialize_entry(&rule, &self.meets(rule))?;
        }
        own!(
            noted,
            author_key,
            automated,
            pull_request_by_agent,
            redone_because,
            followed_until
        );
        own!(files, losses, reverts, run);
        map.end()
    }
}
