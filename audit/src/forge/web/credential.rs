//! Tokens, and keeping them out of all that is shown or stored.

use base64::prelude::{BASE64_STANDARD, Engine};
use git_rework_core::model::{Error, Result};

/// A shorter value could be an ordinary word of a reply.
const SHORTEST_SECRET: usize = 8;

/// Reads an environment variable.
pub type Environment<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

/// How a token is written into `Authorization`.
#[derive(Clone, Default)]
pub(crate) enum Scheme {
    #[default]
    Bearer,
    Token,
    Basic {
        user: String,
    },
}

/// A token, or the lack of one. It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone, Default)]
pub(crate) struct Credential {
    pub token: Option<String>,
    pub scheme: Scheme,
    /// What to do when the service refuses.
    pub advice: String,
}

impl Credential {
    /// The value of `Authorization`.
    pub fn header(&self) -> Option<String> {
        let word = match self.scheme {
            Scheme::Bearer => "Bearer",
            Scheme::Token => "token",
            Scheme::Basic { .. } => "Basic",
        };
        Some(format!("{word} {}", self.encoded()?))
    }

    /// The token as it is sent.
    fn encoded(&self) -> Option<String> {
        let token = self.token.as_ref()?;
        Some(match &self.scheme {
            Scheme::Basic { user } => BASE64_STANDARD.encode(format!("{user}:{token}")),
            Scheme::Bearer | Scheme::Token => token.clone(),
        })
    }

    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in self.token.iter().chain(&self.encoded()) {
            if secret.len() >= SHORTEST_SECRET {
                text = text.replace(secret, "***");
            }
        }
        text
    }
}

/// The value of the first of these variables that has one.
pub(crate) fn token(environment: Environment<'_>, variables: &[&str]) -> Result<Option<String>> {
    for name in variables {
        let value = environment(name).unwrap_or_default();
        let value = value.trim();
        if !value.bytes().all(|byte| byte.is_ascii_graphic()) {
            let cause = format!("{name} holds characters that no token has");
            return Err(Error::input(cause, "Set it to the token alone."));
        }
        if !value.is_empty() {
            return Ok(Some(value.to_owned()));
        }
    }
    Ok(None)
}
