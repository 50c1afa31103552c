//! Names of models, each under one spelling.
//!
//! `Claude Opus 4.6 (1M context)`, `claude-4.6-opus-high` and `anthropic/claude-opus-4-6-20260205`
//! are all `claude-opus-4-6`. Providers, dates, context sizes and levels of effort are left out.

use super::Name;

const LONGEST_NAME: usize = 64;
const MOST_WORDS: usize = 6;
/// What tools write when they do not know the model.
const PLACEHOLDERS: [&str; 7] = [
    "auto", "default", "inherit", "none", "null", "tab", "unknown",
];
const CLAUDE_LINES: [&str; 5] = ["fable", "haiku", "mythos", "opus", "sonnet"];
/// The first words by which a model is known in free text.
#[rustfmt::skip]
const FAMILIES: [&str; 16] = [
    "claude", "codestral", "composer", "deepseek", "devstral", "gemini", "gemma", "glm", "gpt",
    "grok", "kimi", "llama", "mimo", "minimax", "mistral", "qwen",
];
/// Families whose version is also written without a space.
const JOINED_FAMILIES: [&str; 4] = ["glm", "gpt", "llama", "qwen"];
/// The words that can go on a model's name after a space.
#[rustfmt::skip]
const VARIANTS: [&str; 18] = [
    "air", "astra", "code", "coder", "codex", "fast", "flash", "lite", "luna", "max", "mini",
    "nano", "plus", "pro", "sol", "spark", "terra", "turbo",
];
const EFFORTS: [&str; 6] = ["high", "low", "medium", "minimal", "thinking", "xhigh"];
/// What follows one of these only tells releases of one model apart.
const STAGES: [&str; 3] = ["exp", "latest", "preview"];

/// The one spelling of a text that is meant to be a model's name, or `None` if it tells no model.
pub fn spelled(text: &str) -> Option<Name> {
    let lower = text.trim().to_ascii_lowercase();
    let bare = lower.split(['[', '(', '@']).next()?.rsplit('/').next()?;
    let bare = bare.rsplit("anthropic.").next()?.split(':').next()?;
    let is_plain = bare
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || " ._-".contains(c));
    if !is_plain || bare.len() > LONGEST_NAME || PLACEHOLDERS.contains(&bare) {
        return None;
    }
    let words = bare.split([' ', '-', '_']).filter(|word| !word.is_empty());
    let mut words: Vec<_> = words.take_while(|word| !is_release(word)).collect();
    while words.pop_if(|word| EFFORTS.contains(word)).is_some() {}
    let first = *words.first()?;
    let name = if first == "claude" || CLAUDE_LINES.contains(&first) {
        claude_name(&words)?
    } else {
        (words.len() <= MOST_WORDS).then(|| joined(&words))?
    };
    Some(name.as_str().into())
}

/// The models that a free text names, such as a trailer's value. Each must have a version.
pub fn named_in(text: &str) -> Vec<Name> {
    let before_address = text.split('<').next().unwrap_or_default();
    let lower = before_address.to_ascii_lowercase();
    let mut models = Vec::new();
    if let Some((_, declared)) = lower.split_once("model:") {
        models.extend(declared.split([',', ')']).next().and_then(spelled));
    }
    if models.is_empty() {
        for phrase in lower.split(|c: char| !c.is_ascii_alphanumeric() && !" ._-".contains(c)) {
            let words: Vec<_> = phrase.split_whitespace().collect();
            models.extend((0..words.len()).find_map(|start| starting(&words[start..])));
        }
    }
    distinct(models)
}

/// Whether a name starts with a model and its version, as `Gemini 3.1 Flash` does.
pub fn is_model(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    starting(&lower.split_whitespace().collect::<Vec<_>>()).is_some()
}

/// Sorted, once each.
pub fn distinct(mut models: Vec<Name>) -> Vec<Name> {
    models.sort();
    models.dedup();
    models
}

/// The model whose name the first of `words` begins.
fn starting(words: &[&str]) -> Option<Name> {
    let (first, rest) = words.split_first()?;
    let first = first.rsplit("anthropic.").next()?;
    let family = first.split(['-', '_']).next()?;
    let is_family = FAMILIES.contains(&family)
        || CLAUDE_LINES.contains(&family)
        || without_version(family).is_some();
    if !is_family {
        return None;
    }
    let goes_on = rest
        .iter()
        .take(MOST_WORDS)
        .take_while(|word| can_go_on(word));
    let name = words[..=goes_on.count()].join(" ");
    let name = name.trim_end_matches('.');
    let has_version =
        without_version(family).is_some() || name.split([' ', '-', '_']).any(is_version);
    has_version.then(|| spelled(name)).flatten()
}

fn can_go_on(word: &str) -> bool {
    let first = word
        .split(['-', '_'])
        .next()
        .unwrap_or_default()
        .trim_end_matches('.');
    is_version(first) || VARIANTS.contains(&first) || CLAUDE_LINES.contains(&first)
}

/// Such as `4`, `4.6`, `4o` or `k2.5`.
fn is_version(word: &str) -> bool {
    let number = word.strip_prefix(['k', 'm', 'r', 'v']).unwrap_or(word);
    number.trim_end_matches('o').split('.').all(is_small_number)
}

fn is_small_number(word: &str) -> bool {
    (1..=2).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_release(word: &str) -> bool {
    let is_date = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_digit());
    is_date || STAGES.contains(&word)
}

/// The family of a word such as `qwen3.7`.
fn without_version(word: &str) -> Option<&'static str> {
    let mut families = JOINED_FAMILIES.into_iter();
    families.find(|family| word.strip_prefix(family).is_some_and(is_version))
}

/// Line and version come in either order.
fn claude_name(words: &[&str]) -> Option<String> {
    let line = words.iter().find(|word| CLAUDE_LINES.contains(word))?;
    let numbers = words.iter().flat_map(|word| word.split('.'));
    let mut version: Vec<_> = numbers
        .filter(|word| is_small_number(word))
        .take(2)
        .collect();
    version.pop_if(|number| *number == "0");
    (!version.is_empty()).then(|| format!("claude-{line}-{}", version.join("-")))
}

/// Hyphens between words, and a dot between the parts of a version.
fn joined(words: &[&str]) -> String {
    let mut name = match without_version(words[0]) {
        Some(family) => format!("{family}-{}", &words[0][family.len()..]),
        None => words[0].to_owned(),
    };
    for word in &words[1..] {
        let last = name.rsplit('-').next().unwrap_or_default();
        let is_minor = is_small_number(word) && is_version(last) && !last.contains('.');
        name.push(if is_minor { '.' } else { '-' });
        name.push_str(word);
    }
    // Its makers write no hyphen there.
    match name
        .strip_prefix("qwen-")
        .filter(|rest| rest.starts_with(char::is_numeric))
    {
        Some(rest) => format!("qwen{rest}"),
        None => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_model_has_one_spelling() {
        for (expected, spellings) in [
            (
                "claude-opus-4-6",
                "Claude Opus 4.6 (1M context)|claude-opus-4-6[1m]|Opus 4.6",
            ),
            (
                "claude-opus-4-6",
                "claude-4.6-opus-max-thinking|us.anthropic.claude-opus-4-6-v1:0",
            ),
            (
                "claude-sonnet-4",
                "claude-sonnet-4-20250514|claude-sonnet-4-0|claude-sonnet-4@2025",
            ),
            (
                "gpt-5.6-sol",
                "GPT-5.6 Sol|openai/gpt-5.6-sol|gpt5.6-sol-high|gpt-5-6-sol",
            ),
            (
                "gemini-2.5-pro",
                "Gemini 2.5 Pro|gemini-2.5-pro-preview-05-06",
            ),
            ("qwen3.7-max", "Qwen 3.7 Max|opencode-go/qwen3.7-max"),
            ("kimi-k2.5", "Kimi K2.5|Kimi-K2.5"),
        ] {
            for text in spellings.split('|').chain([expected]) {
                assert_eq!(spelled(text).as_deref(), Some(expected), "{text}");
                assert_eq!(
                    named_in(&format!("Tool ({text})")),
                    [expected.into()],
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn placeholders_and_prose_are_no_models() {
        for text in [
            "",
            "default",
            "<synthetic>",
            "haiku",
            "a b c d e f g h",
            "ünknown",
        ] {
            assert_eq!(spelled(text), None, "{text}");
        }
    }

    #[test]
    fn free_text_names_a_model_only_with_its_version() {
        for (text, expected) in [
            ("Claude Opus 4.6, Claude Code", "claude-opus-4-6"),
            ("Z.ai: GLM 5.1 via Crush <crush@charm.land>", "glm-5.1"),
            ("Codex gpt-5.6-sol high", "gpt-5.6-sol"),
            (
                "GitHub Copilot (model: MAI-Code-1-Flash, autonomous)",
                "mai-code-1-flash",
            ),
            ("Claude Code 2.1", ""),
            ("Gemini Ortiz <gemini-2@example.com>", ""),
        ] {
            assert_eq!(named_in(text).join(" "), expected, "{text}");
        }
    }
}
