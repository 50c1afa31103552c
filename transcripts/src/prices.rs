//! List prices at the providers' APIs, whatever a subscriber paid.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use git_rework_core::model::Name;
use git_rework_core::repo::config::prices::Price;
use serde::Deserialize;

use crate::recording::{Billing, Reply};

const TOKENS_PER_PRICE: f64 = 1e6;

static BUILT_IN: LazyLock<PriceList> =
    LazyLock::new(|| toml::from_str(include_str!("prices.toml")).expect("a test reads the table"));

/// When the built-in table was taken from its source.
pub fn prices_date() -> &'static str {
    &BUILT_IN.date
}

#[derive(Deserialize)]
struct PriceList {
    date: String,
    models: BTreeMap<Name, ListPrice>,
}

pub(crate) struct PriceTable(BTreeMap<Name, ListPrice>);

#[derive(Clone, Deserialize)]
struct ListPrice {
    #[serde(flatten)]
    usual: Price,
    /// What the fast mode multiplies all prices by.
    fast: Option<f64>,
    long: Option<LongPrice>,
}

/// The price of a whole request whose prompt has more than `over` tokens.
#[derive(Clone, Deserialize)]
struct LongPrice {
    over: u64,
    #[serde(flatten)]
    price: Price,
}

impl PriceTable {
    /// The built-in prices, and the config's in their place.
    pub fn new(configured: &BTreeMap<Name, Price>) -> Self {
        let mut table = BUILT_IN.models.clone();
        for (model, &usual) in configured {
            table.insert(
                model.clone(),
                ListPrice {
                    usual,
                    fast: None,
                    long: None,
                },
            );
        }
        Self(table)
    }

    /// In US dollars. `None` if a price that it needs is unknown.
    pub fn cost(&self, reply: &Reply) -> Option<f64> {
        let listed = self.0.get(reply.model.as_ref()?)?;
        let usage = reply.usage;
        let price = match &listed.long {
            Some(long) if usage.billing != Billing::InputTotal && usage.prompt() > long.over => {
                long.price
            }
            _ => listed.usual,
        };
        let factor = if usage.billing == Billing::FastRequest {
            listed.fast?
        } else {
            1.0
        };
        let parts = [
            (usage.input, Some(price.input)),
            (usage.output, Some(price.output)),
            (usage.cache_read, price.cache_read),
            // Providers without a price for it charge it as input.
            (usage.cache_write, price.cache_write.or(Some(price.input))),
            (
                usage.cache_write_hour,
                price.cache_write_hour.or(price.cache_write),
            ),
        ];
        let used = parts.into_iter().filter(|&(tokens, _)| tokens > 0);
        let sum: Option<f64> = used
            .map(|(tokens, price)| Some(tokens as f64 * price?))
            .sum();
        Some(sum? * factor / TOKENS_PER_PRICE)
    }
}

#[cfg(test)]
mod tests {
    use git_rework_core::model::models;

    use super::*;
    use crate::recording::Usage;

    fn cost(model: &str, usage: Usage) -> Option<f64> {
        let reply = Reply {
            key: 0,
            at: 0,
            model: Some(model.into()),
            usage,
        };
        PriceTable::new(&BTreeMap::new()).cost(&reply)
    }

    #[test]
    fn the_table_uses_our_spellings() {
        for model in PriceTable::new(&BTreeMap::new()).0.keys() {
            assert_eq!(models::spelled(model).as_ref(), Some(model));
        }
    }

    #[test]
    fn each_kind_of_token_has_its_price() {
        let usage = Usage {
            input: 1_000_000,
            output: 1_000_000,
            cache_read: 1_000_000,
            cache_write: 1_000_000,
            cache_write_hour: 1_000_000,
            billing: Billing::Request,
        };
        assert_eq!(
            cost("claude-opus-4-6", usage),
            Some(5.0 + 25.0 + 0.5 + 6.25 + 10.0)
        );
        assert_eq!(cost("home-made-1", usage), None);
        let fast = Usage {
            billing: Billing::FastRequest,
            ..usage
        };
        assert_eq!(cost("claude-haiku-4-5", fast), None);
    }

    #[test]
    fn a_long_prompt_costs_more_but_a_sum_of_prompts_does_not() {
        let long = Usage {
            input: 1_000_000,
            ..Usage::default()
        };
        assert_eq!(cost("gpt-5.4", long), Some(5.0));
        assert_eq!(
            cost(
                "gpt-5.4",
                Usage {
                    billing: Billing::InputTotal,
                    ..long
                }
            ),
            Some(2.5)
        );
    }
}
