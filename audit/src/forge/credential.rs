//! Tokens, and keeping them out of all that is shown or stored.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Environment;
use git_rework_core::model::{Error, Result};

/// A shorter value could be an ordinary word of a reply.
const SHORTEST_SECRET: usize = 8;

/// A token, or the lack of one. It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone, Default)]
pub(super) struct Credential {
    pub token: Option<String>,
    header: Option<String>,
    /// What to do when the service refuses.
    pub advice: String,
}

impl Credential {
    pub fn new(token: Option<String>, header: impl FnOnce(&str) -> String, advice: String) -> Self {
        Self {
            header: token.as_deref().map(header),
            token,
            advice,
        }
    }

    /// The value of `Authorization`.
    pub fn header(&self) -> Option<&str> {
        self.header.as_deref()
    }

    pub fn redact(&self, text: &str) -> String {
        let encoded = self.header().and_then(|header| header.rsplit(' ').next());
        let secrets = self.token.as_deref().into_iter().chain(encoded);
        let secrets = secrets.filter(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }
}

pub(super) fn basic(user: &str, password: &str) -> String {
    format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("{user}:{password}"))
    )
}

/// The value of the first of these variables that has one.
pub(super) fn token(environment: Environment<'_>, variables: &[&str]) -> Result<Option<String>> {
    let value = |name| {
        Some((name, environment(name)?.trim().to_owned())).filter(|(_, value)| !value.is_empty())
    };
    match variables.iter().copied().find_map(value) {
        Some((name, value)) if !value.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(Error::input(
                format!("{name} holds characters that no token has"),
                "Set it to the token alone.",
            ))
        }
        found => Ok(found.map(|(_, value)| value)),
    }
}
