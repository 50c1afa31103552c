//! The built-in agents. A new one needs a line in [`AGENTS`] and a case in the tests.

use self::Sign::{
    Address, App, AuthorApp, LineStart, NameEnd, Number, Product, Trailer, TrailerValue,
};
use super::Name;

/// Something that only one agent leaves in a commit. All are written in lower case.
#[derive(Clone, Copy)]
pub enum Sign {
    /// The whole address of an author or co-author.
    Address(&'static str),
    /// A GitHub app, as a name or a login, without its `[bot]`.
    App(&'static str),
    /// An app that also reviews. As a co-author, it means that a person took its suggestion.
    AuthorApp(&'static str),
    /// The account number in a GitHub address.
    Number(&'static str),
    /// The first whole words of a name.
    Product(&'static str),
    NameEnd(&'static str),
    /// A trailer's key, whatever its value.
    Trailer(&'static str),
    TrailerValue(&'static str, &'static str),
    LineStart(&'static str),
}

#[rustfmt::skip]
const AGENTS: &[(&str, &[Sign])] = &[
    ("aider", &[
        Address("aider@aider.chat"), Address("noreply@aider.chat"), Address("noreply@aider.dev"),
        NameEnd(" (aider)"),
    ]),
    ("amazon-q", &[App("amazon-q-developer")]),
    ("amp", &[Address("amp@ampcode.com"), Trailer("amp-thread-id")]),
    ("antigravity", &[]),
    ("augment", &[Address("noreply@augmentcode.com")]),
    ("claude", &[
        Address("noreply@anthropic.com"), Address("claude@anthropic.com"),
        Address("claude@users.noreply.github.com"), Number("242468646"),
        App("claude"), App("anthropic-code-agent"),
        Product("claude code"), Product("claude opus"), Product("claude sonnet"),
        Product("claude haiku"),
        Trailer("claude-session"), LineStart("https://claude.ai/code/session_"),
    ]),
    ("cline", &[Address("noreply@cline.bot"), App("cline"), App("cline-cloud")]),
    ("coderabbit", &[AuthorApp("coderabbitai")]),
    ("codex", &[
        Address("codex@openai.com"), Address("noreply@openai.com"), Number("242516109"),
        App("chatgpt-codex-connector"), App("openai-code-agent"),
        Product("openai codex"), LineStart("https://chatgpt.com/codex/tasks/"),
    ]),
    ("copilot", &[
        Number("198982749"), Number("223556219"), Address(COPILOT_IN_EDITOR),
        App("copilot-swe-agent"), Product("github copilot"),
        Trailer("copilot-session"), Trailer(LOGS_TRAILER),
    ]),
    ("crush", &[Address("crush@charm.land"), Address("noreply@crush.charm.land")]),
    ("cursor", &[Address("cursoragent@cursor.com"), App("cursor"), Product("cursor agent")]),
    ("devin", &[App("devin-ai-integration")]),
    ("droid", &[App("factory-droid")]),
    ("gemini", &[App("gemini-cli"), AuthorApp("gemini-code-assist")]),
    ("jules", &[App("google-labs-jules")]),
    ("junie", &[Address("junie@jetbrains.com"), Number("247260674")]),
    ("kilo", &[App("kiloconnect"), App("kilo-code-bot")]),
    ("kiro", &[Address("noreply@kiro.dev"), Number("244629292"), App("kiro-agent")]),
    ("lovable", &[App("gpt-engineer-app"), App("lovable-dev")]),
    ("mistral-vibe", &[Address("vibe@mistral.ai")]),
    ("opencode", &[Address("noreply@opencode.ai"), App("opencode-agent")]),
    ("openhands", &[Address("openhands@all-hands.dev")]),
    ("qwen", &[Address("qwen-coder@alibabacloud.com")]),
    ("replit", &[TrailerValue("replit-commit-author", "agent")]),
    ("roo", &[
        Address("roomote@roocode.com"), App("roomote"), App("roomote-v0"), Product("roo code"),
    ]),
    ("v0", &[App("v0")]),
    ("warp", &[Address("oz-agent@warp.dev"), Address("agent@warp.dev")]),
    ("windsurf", &[Address("cascade@windsurf.ai"), Address("noreply@windsurf.com")]),
];

/// An agent that a marker does not name.
pub const UNNAMED: &str = "other";
/// Copilot's reviewer, which GitHub credits when a person accepts its suggestion.
pub const REVIEW_ACCOUNT: &str = "175728472";
/// The address under which an editor credits Copilot.
pub const COPILOT_IN_EDITOR: &str = "copilot@github.com";
/// All of GitHub's agents write this trailer, so it means Copilot only if no other is named.
pub const LOGS_TRAILER: &str = "agent-logs-url";

/// The agent that has a sign for which `fits` holds.
pub fn find(fits: impl Fn(Sign) -> bool) -> Option<&'static str> {
    AGENTS
        .iter()
        .find(|(_, signs)| signs.iter().any(|&sign| fits(sign)))
        .map(|&(id, _)| id)
}

/// The ids of the built-in agents.
pub fn ids() -> impl Iterator<Item = &'static str> {
    AGENTS.iter().map(|&(id, _)| id)
}

/// The first id that is a whole word of a lower-case text. After ` via `, only the rest is read.
pub fn named_in(text: &str) -> Option<&'static str> {
    let text = text.split_once(" via ").map_or(text, |(_, rest)| rest);
    word_starts(text).find_map(|rest| ids().find(|id| after_id(rest, id).is_some_and(ends_word)))
}

/// The id that a lower-case text is the exact name of, such as `github copilot cli`.
pub fn exactly(text: &str) -> Option<&'static str> {
    let bare = ["github ", "openai ", "google "]
        .iter()
        .find_map(|maker| text.strip_prefix(maker))
        .unwrap_or(text);
    ids().find(|id| after_id(bare, id).is_some_and(|rest| matches!(rest, "" | " code" | " cli")))
}

/// Whether a text holds one of `words`, with no letter or digit beside it.
pub fn has_word(text: &str, words: &[&str]) -> bool {
    text.split(|c: char| !c.is_alphanumeric())
        .any(|word| words.contains(&word))
}

/// Whether a word is over where `rest` starts.
pub fn ends_word(rest: &str) -> bool {
    !rest.starts_with(char::is_alphanumeric)
}

fn word_starts(text: &str) -> impl Iterator<Item = &str> {
    let separators = text.char_indices().filter(|(_, c)| !c.is_alphanumeric());
    std::iter::once(text).chain(separators.map(|(at, c)| &text[at + c.len_utf8()..]))
}

/// What follows `id` at the start of `text`. A hyphen in an id also matches a space.
fn after_id<'a>(text: &'a str, id: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(id.len())?;
    start
        .bytes()
        .zip(id.bytes())
        .all(|(found, wanted)| found == wanted || (found == b' ' && wanted == b'-'))
        .then_some(rest)
}

/// Sorts agents, and drops the unnamed one if another is named.
pub fn distinct_agents(mut agents: Vec<Name>) -> Vec<Name> {
    agents.sort();
    agents.dedup();
    if agents.len() > 1 {
        agents.retain(|agent| &**agent != UNNAMED);
    }
    agents
}

/// The agent that a text names, or the unnamed one.
pub fn agent_named(text: &str) -> Name {
    named_in(&text.to_lowercase()).unwrap_or(UNNAMED).into()
}
