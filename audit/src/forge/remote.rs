//! Fetching commits from a forge with the user's `git`.

use std::path::Path;
use std::time::{Duration, Instant};

use git_rework_core::model::{Error, Result};
use git_rework_core::repo::git::command::Git;

use super::service::Service;
use super::web::address::{checked_project, is_loopback};
use super::web::credential::{Credential, Scheme};
use super::web::{Call, Client, Notify, trust, wait_for_limit};
use crate::facts::ForgeKind;

/// How git reports trouble that may pass, and the pauses before further tries.
const PASSING: [&str; 4] = [
    "error: 50",
    "RPC failed; curl",
    "early EOF",
    "Connection reset",
];
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(3)];
const RATE_LIMITED: [&str; 2] = ["error: 429", "HTTP 429"];
/// How the TLS libraries under git report a server that they do not trust.
const UNTRUSTED: [&str; 4] = [
    "certificate verif",
    "SSL certificate",
    "certificate chain",
    "certificate subject name",
];

/// Where git fetches from.
pub(crate) struct GitRemote<'a> {
    url: String,
    credential: Credential,
    notify: Notify<'a>,
}

impl<'a> GitRemote<'a> {
    /// `name` is the project's present name, which after a rename is not the one asked for.
    pub fn new(service: &Service, name: &str, notify: Notify<'a>) -> Result<Self> {
        let scheme = match service.forge {
            ForgeKind::Github => Scheme::Basic {
                user: "x-access-token".to_owned(),
            },
            ForgeKind::Gitlab => Scheme::Basic {
                user: "oauth2".to_owned(),
            },
            ForgeKind::Gitea => Scheme::Token,
        };
        Ok(Self {
            url: format!("{}/{}.git", service.site, checked_project(name)?),
            credential: Credential {
                scheme,
                ..service.credential.clone()
            },
            notify,
        })
    }

    /// Fetches with waits and retries. `git` makes a call in the repository that is to receive.
    pub fn fetch(&self, git: impl Fn() -> Git, refspecs: &str) -> Result<()> {
        let mut pauses = PAUSES.into_iter();
        let mut waits = 0;
        // Not every build of git reads SSL_CERT_FILE, and naming it replaces git's authorities.
        let mut untried_authorities = trust::named_file();
        let mut authorities = None;
        loop {
            let Err(error) = self.fetch_once(git(), refspecs, authorities.as_deref()) else {
                return Ok(());
            };
            if says_any(&error, &RATE_LIMITED) {
                wait_for_limit(&self.url, self.asked_wait(waits)?, waits, self.notify)?;
                waits += 1;
            } else if says_any(&error, &UNTRUSTED) && untried_authorities.is_some() {
                authorities = untried_authorities.take();
            } else if says_any(&error, &PASSING)
                && let Some(pause) = pauses.next()
            {
                std::thread::sleep(pause);
            } else {
                return Err(error);
            }
        }
    }

    /// Git does not pass on how long a server asks it to wait, so the server is asked once more.
    fn asked_wait(&self, earlier_waits: u32) -> Result<Option<i64>> {
        let client = Client::new(self.url.clone(), self.credential.clone(), self.notify)?;
        let answer = client.probe(Call::get("/info/refs", &[("service", "git-upload-pack")]))?;
        Ok(match answer {
            Some(answer) if answer.is_rate_limit() => answer.asked_wait(),
            // The limit may have been lifted meanwhile.
            _ if earlier_waits == 0 => Some(1),
            _ => None,
        })
    }

    fn fetch_once(&self, git: Git, refspecs: &str, authorities: Option<&Path>) -> Result<()> {
        let mut git = self.configured(git);
        if let Some(file) = authorities {
            git = git.env("GIT_SSL_CAINFO", file);
        }
        let start = Instant::now();
        let fetched = run_fetch(git, "forge".as_ref(), refspecs);
        let outcome = if fetched.is_ok() { "done" } else { "failed" };
        let refs = refspecs.lines().count();
        tracing::info!(
            "git fetch {} ({refs}): {outcome} in {:.0?}",
            self.url,
            start.elapsed()
        );
        // Git's own error is not kept as the source, since it is not redacted.
        fetched.map_err(|error| {
            let why = self.credential.redact(error.cause());
            let remedy = if says_any(&error, &UNTRUSTED) {
                trust::REMEDY
            } else {
                "Check the network, and that the token may read the repository's contents."
            };
            Error::remote(format!("cannot fetch from {}: {why}", self.url), remedy)
        })
    }

    fn configured(&self, git: Git) -> Git {
        let mut git = git
            .env("GIT_TERMINAL_PROMPT", "0")
            .config("remote.forge.url", &self.url)
            // Git would wait forever on a connection that has gone silent.
            .config("http.lowSpeedLimit", "1")
            .config("http.lowSpeedTime", "600");
        if let Some(header) = self.credential.header() {
            // Scoped to the URL and never redirected, so that the token reaches no other host.
            let extra_header = format!("http.{}.extraHeader", self.url);
            git = git
                .config(&extra_header, "")
                .config(&extra_header, &format!("Authorization: {header}"))
                .config(&format!("http.{}.followRedirects", self.url), "false")
                .env("GIT_TRACE_REDACT", "1");
        }
        if is_loopback(&self.url) {
            git = git.config("remote.forge.proxy", "");
        }
        git
    }
}

fn says_any(error: &Error, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| error.cause().contains(phrase))
}

/// Fetches the refspecs, one to a line, and nothing else.
pub(crate) fn run_fetch(git: Git, source: &Path, refspecs: &str) -> Result<()> {
    git.args([
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-prune",
        "--no-write-fetch-head",
    ])
    .args(["--no-recurse-submodules", "--stdin", "--"])
    .arg(source)
    .input(refspecs)
    .output()
    .map(drop)
}
