//! A conversation as it bears on one repository. It holds no hash and no path outside that.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use git_rework_core::model::{Name, ObjectId, Time};
use serde::{Deserialize, Serialize};

use crate::conversation::Conversation;
use crate::prices::PriceTable;
use crate::recording::{Billing, Reply, Usage};

/// One conversation, subagents included. An export stores it field by field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// The agent's own, by which its owner can reopen it.
    pub id: Name,
    pub agent: Name,
    pub started_at: Time,
    pub ended_at: Time,
    pub models: Vec<ModelUse>,
    pub matches: Vec<LineMatch>,
}

/// What one model did in a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelUse {
    pub model: Option<Name>,
    pub tokens: Tokens,
    pub cost_usd: Option<f64>,
    /// Non-blank lines that its edits added to the repository's files.
    pub written: u32,
}

/// Tokens by how they are charged. `None` where the agent did not record them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: Option<u64>,
    pub output: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_write: Option<u64>,
}

/// Lines that one model wrote and that a commit brought to one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineMatch {
    pub commit: ObjectId,
    pub path: Name,
    pub model: Option<Name>,
    /// Counted from 1, in the file as the commit left it.
    pub lines: Vec<u32>,
}

impl Transcript {
    /// What a conversation used. Its lines are still to be filled in.
    pub(crate) fn of(conversation: &Conversation<'_>, prices: &PriceTable) -> Self {
        let mut by_model: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &reply in &conversation.replies {
            by_model.entry(reply.model.clone()).or_default().push(reply);
        }
        let mut models = Vec::new();
        for (model, replies) in by_model {
            let mut tokens = Tokens::default();
            for reply in &replies {
                tokens += Tokens::of(reply.usage);
            }
            let cost: Option<f64> = replies.iter().map(|reply| prices.cost(reply)).sum();
            models.push(ModelUse {
                model,
                tokens,
                cost_usd: cost.filter(|_| is_input_known(&replies)),
                written: 0,
            });
        }
        Self {
            id: conversation.id.into(),
            agent: conversation.agent.into(),
            started_at: Time::from_seconds(conversation.started_at),
            ended_at: Time::from_seconds(conversation.ended_at),
            models,
            matches: Vec::new(),
        }
    }

    /// Adds to the lines that a model wrote.
    pub(crate) fn credit(&mut self, model: Option<&Name>, lines: usize) {
        if lines == 0 {
            return;
        }
        let lines = u32::try_from(lines).unwrap_or(u32::MAX);
        match self
            .models
            .iter_mut()
            .find(|used| used.model.as_ref() == model)
        {
            Some(used) => used.written = used.written.saturating_add(lines),
            None => self.models.push(ModelUse {
                model: model.cloned(),
                tokens: Tokens::default(),
                cost_usd: None,
                written: lines,
            }),
        }
    }

    pub(crate) fn tokens(&self) -> Tokens {
        let mut tokens = Tokens::default();
        for used in &self.models {
            tokens += used.tokens;
        }
        tokens
    }

    /// `None` unless that of each model is known.
    pub(crate) fn cost(&self) -> Option<f64> {
        let costs = self.models.iter().map(|used| used.cost_usd);
        costs
            .sum::<Option<f64>>()
            .filter(|_| !self.models.is_empty())
    }
}

/// Whether a sum of the input covers the last reply that lacks its own.
fn is_input_known(replies: &[&Reply]) -> bool {
    let latest = |billing| {
        let billed = replies
            .iter()
            .filter(|reply| reply.usage.billing == billing);
        billed.map(|reply| reply.at).max()
    };
    latest(Billing::OutputOnly) <= latest(Billing::InputTotal)
}

impl Tokens {
    fn of(usage: Usage) -> Self {
        let knows_input = usage.billing != Billing::OutputOnly;
        Self {
            input: knows_input.then_some(usage.input),
            output: (usage.billing != Billing::InputTotal).then_some(usage.output),
            cache_read: knows_input.then_some(usage.cache_read),
            cache_write: knows_input.then_some(usage.cache_write + usage.cache_write_hour),
        }
    }
}

/// Sums what is known.
impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        add_known(&mut self.input, other.input);
        add_known(&mut self.output, other.output);
        add_known(&mut self.cache_read, other.cache_read);
        add_known(&mut self.cache_write, other.cache_write);
    }
}

fn add_known(sum: &mut Option<u64>, more: Option<u64>) {
    if let Some(more) = more {
        *sum = Some(sum.unwrap_or(0).saturating_add(more));
    }
}
