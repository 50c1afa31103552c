//! How two people answered the items that both of them judged.

use std::collections::{BTreeMap, BTreeSet};

use git_rework_core::model::{Error, Result, share};
use serde::Serialize;
use strum::VariantArray;

use crate::facts::judgment::{ItemKind, Judgment};

#[derive(Debug, Serialize)]
pub struct Agreement {
    pub kinds: Vec<KindAgreement>,
    pub disagreements: Vec<AnswerPair>,
}

#[derive(Debug, Serialize)]
pub struct KindAgreement {
    pub kind: ItemKind,
    pub items: usize,
    pub agreed: usize,
    pub share: Option<f64>,
    /// Cohen's kappa: the agreement beyond chance. Unknown if both always gave the same one answer.
    pub kappa: Option<f64>,
}

/// What each of the two said of one item.
#[derive(Debug, Serialize)]
pub struct AnswerPair {
    pub item: String,
    pub answers: [String; 2],
}

impl AnswerPair {
    fn agrees(&self) -> bool {
        self.answers[0] == self.answers[1]
    }
}

impl Agreement {
    pub fn of(judgments: &[Judgment], [first, second]: [&str; 2]) -> Result<Self> {
        let ours = answers_of(first, judgments)?;
        let theirs = answers_of(second, judgments)?;
        let mut pairs = Vec::new();
        for (item, answer) in ours {
            if let Some(other) = theirs.get(item) {
                let answers = [answer.to_owned(), (*other).to_owned()];
                pairs.push(AnswerPair {
                    item: item.to_owned(),
                    answers,
                });
            }
        }
        let kinds = ItemKind::VARIANTS
            .iter()
            .filter_map(|&kind| KindAgreement::of(kind, &pairs));
        Ok(Self {
            kinds: kinds.collect(),
            disagreements: pairs.into_iter().filter(|pair| !pair.agrees()).collect(),
        })
    }
}

/// A judge's newest answer to each item.
fn answers_of<'a>(judge: &str, judgments: &'a [Judgment]) -> Result<BTreeMap<&'a str, &'a str>> {
    let own = judgments.iter().filter(|judgment| judgment.is_by(judge));
    let answers: BTreeMap<_, _> = own.map(|it| (&*it.item, &*it.answer)).collect();
    if !answers.is_empty() {
        return Ok(answers);
    }
    let known: BTreeSet<_> = judgments.iter().map(|judgment| &*judgment.judge).collect();
    let known = Vec::from_iter(known).join(", ");
    Err(Error::input(
        format!("{judge:?} has judged nothing"),
        format!("Give the names that were used with --by. The store has: {known}."),
    ))
}

impl KindAgreement {
    /// `None` if no item is of that kind.
    fn of(kind: ItemKind, pairs: &[AnswerPair]) -> Option<Self> {
        let pairs: Vec<_> = pairs
            .iter()
            .filter(|pair| ItemKind::of_item(&pair.item) == Some(kind))
            .collect();
        let items = pairs.len();
        let agreed = pairs.iter().filter(|pair| pair.agrees()).count();
        let mut by_chance = 0;
        for answer in kind.answers() {
            let [ours, theirs] = [0, 1].map(|side| {
                pairs
                    .iter()
                    .filter(|pair| pair.answers[side] == answer)
                    .count()
            });
            by_chance += ours * theirs;
        }
        let observed = share(agreed, items)?;
        let expected = share(by_chance, items * items)?;
        let kappa = (expected < 1.0).then(|| (observed - expected) / (1.0 - expected));
        Some(Self {
            kind,
            items,
            agreed,
            share: Some(observed),
            kappa,
        })
    }
}

#[cfg(test)]
mod tests {
    use git_rework_core::model::Time;

    use super::*;

    /// Judges changes 1 to 4.
    fn keeping(judge: &str, kept: &[u32]) -> Vec<Judgment> {
        (1..=4)
            .map(|change| Judgment {
                at: Time::default(),
                judge: judge.to_owned(),
                item: ItemKind::Rewrite.item(change),
                answer: if kept.contains(&change) {
                    "kept"
                } else {
                    "rewritten"
                }
                .to_owned(),
                note: String::new(),
            })
            .collect()
    }

    #[test]
    fn kappa_takes_out_what_chance_explains() {
        let judgments = [keeping("Ann", &[1, 2]), keeping("Bob", &[1])].concat();
        let agreement = Agreement::of(&judgments, ["ann", "bob"]).unwrap();
        assert_eq!(agreement.kinds[0].agreed, 3);
        assert_eq!(agreement.kinds[0].kappa, Some(0.5));
        assert_eq!(agreement.disagreements[0].item, "rewrite-2");
    }
}
