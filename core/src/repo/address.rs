//! URLs of repositories, and what may be shown of them.

use url::Url;

use crate::model::{Error, Name};

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// A remote repository's address.
#[derive(Clone)]
pub struct Address {
    /// As typed. It may hold a password.
    pub typed: String,
    url: Url,
}

impl Address {
    /// Reads a URL, or git's `user@host:path`.
    ///
    /// Nothing that git would take for an option or a helper program passes.
    pub fn parse(text: &str) -> Option<Self> {
        let url = as_url(text)?;
        let parts = [text, url.username(), url.host_str().unwrap_or_default()];
        let is_option = parts.iter().any(|part| part.starts_with('-'));
        if is_option || !SCHEMES.contains(&url.scheme()) || text.contains(char::is_control) {
            return None;
        }
        Some(Self {
            typed: text.to_owned(),
            url,
        })
    }

    pub fn is_on_a_host(&self) -> bool {
        self.url.scheme() != "file"
    }

    /// The path on the host, such as `shop/payments`.
    pub fn project(&self) -> &str {
        let path = self.url.path().trim_matches('/');
        path.strip_suffix(".git")
            .unwrap_or(path)
            .trim_end_matches('/')
    }

    /// What the repository is called in results.
    pub fn name(&self) -> Name {
        if self.is_on_a_host() {
            return self.project().into();
        }
        self.project().rsplit('/').next().unwrap_or_default().into()
    }

    /// The host's web address. An SSH port says nothing about the web server's.
    pub fn site(&self) -> Option<String> {
        match self.url.scheme() {
            "http" | "https" => Some(self.url.origin().ascii_serialization()),
            "file" => None,
            _ => Some(format!("https://{}", self.url.host_str()?)),
        }
    }

    pub fn web_page(&self) -> Option<Name> {
        Some(
            format!("{}/{}", self.site()?, self.project())
                .as_str()
                .into(),
        )
    }

    /// Without any credentials.
    pub fn public(&self) -> String {
        let port = self
            .url
            .port()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        format!(
            "{}://{}{port}{}",
            self.url.scheme(),
            self.url.host_str().unwrap_or_default(),
            self.url.path()
        )
    }

    /// The error without this address's secrets, and without its source, which may hold them.
    pub fn redact(&self, error: Error) -> Error {
        let is_web = self.url.scheme().starts_with("http");
        let secrets = [
            self.url.password(),
            is_web.then(|| self.url.username()),
            self.url.query(),
        ];
        let mut cause = error.cause().to_owned();
        for secret in secrets
            .into_iter()
            .flatten()
            .filter(|secret| secret.len() > 3)
        {
            cause = cause.replace(secret, "***");
        }
        Error::new(error.kind(), cause, error.remedy())
    }
}

fn as_url(text: &str) -> Option<Url> {
    let (host, path) = text.split_once(':')?;
    if path.starts_with("//") {
        return Url::parse(text).ok();
    }
    // One letter is a Windows drive.
    if host.len() <= 1 || host.contains(['/', '\\']) || path.starts_with(':') {
        return None;
    }
    Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/'))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_repository_give_one_page_and_no_secret() {
        for text in [
            "https://me:secret@example.com/shop/pay.git/",
            "git@example.com:shop/pay.git",
            "ssh://git@example.com:2222/shop/pay",
        ] {
            let address = Address::parse(text).unwrap();
            assert_eq!(
                address.web_page().as_deref(),
                Some("https://example.com/shop/pay")
            );
            assert!(!address.public().contains("secret"));
        }
    }

    #[test]
    fn an_option_or_a_command_is_no_address() {
        for text in [
            "--upload-pack=x:y",
            "ext::sh -c x",
            "fd::7",
            "ssh://-oProxyCommand=x/a",
            "C:\\shop",
            "./a:b",
            "x://a/b",
        ] {
            assert!(Address::parse(text).is_none(), "{text}");
        }
    }
}
