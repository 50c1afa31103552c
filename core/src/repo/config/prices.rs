//! What models cost, where the built-in table does not know or is out of date.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::source::ConfigText;
use crate::model::{Name, Result, models};

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    /// For a cache that lasts an hour.
    pub cache_write_hour: Option<f64>,
}

impl Price {
    fn is_possible(&self) -> bool {
        let optional = [self.cache_read, self.cache_write, self.cache_write_hour];
        let mut amounts = optional
            .into_iter()
            .flatten()
            .chain([self.input, self.output]);
        amounts.all(|amount| amount.is_finite() && amount >= 0.0)
    }
}

/// The `[prices]` table, with each model under its one spelling.
pub(super) fn checked(
    table: &BTreeMap<Spanned<String>, Price>,
    source: &ConfigText<'_>,
) -> Result<BTreeMap<Name, Price>> {
    let mut prices = BTreeMap::new();
    for (typed, &price) in table {
        let Some(model) = models::spelled(typed.get_ref()) else {
            let cause = format!("{:?} is no model's name", typed.get_ref());
            return Err(source.error(typed, cause, "Write it as `git rework transcripts` does."));
        };
        if !price.is_possible() {
            let cause = format!("a price of {model} is out of range");
            return Err(source.error(typed, cause, "Give US dollars for a million tokens."));
        }
        if prices.insert(model.clone(), price).is_some() {
            return Err(source.error(typed, format!("{model} has two prices"), "Keep one."));
        }
    }
    Ok(prices)
}
