//! Requests to one site, one at a time, with the waits and retries that the services ask for.
//!
//! No redirect and no URL from a reply is ever followed, so a token cannot leave its host.

use std::io::Read;
use std::time::{Duration, Instant};

use git_rework_core::model::{Error, Result, Time, limits};
use serde::de::DeserializeOwned;
use ureq::http::response::Parts;
use ureq::tls::TlsConfig;
use ureq::{Agent, Proxy, RequestBuilder};
use url::Url;

use super::address::is_loopback;
use super::answer::Answer;
use super::credential::Credential;
use super::trust;
use crate::facts::RawReply;

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// How often one request waits for a rate limit to lift.
const WAITS: u32 = 6;
/// Limits are hourly at most, so a longer wait is left to the user.
const LONGEST_WAIT_SECONDS: i64 = 3700;
pub(crate) const RESUME: &str = "Run `git rework sync` again later. It resumes where it stopped.";

/// Tells the user something while work goes on.
pub type Notify<'a> = &'a (dyn Fn(&str) + Sync);

/// One request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Call<'a> {
    /// What follows the client's base.
    pub path: &'a str,
    pub query: &'a [(&'a str, &'a str)],
    /// JSON to post.
    pub body: Option<&'a str>,
    /// The body in short, for the log and the store.
    pub summary: &'a str,
    /// Whether the caller would rather ask for less than try again after a timeout.
    pub handles_timeout: bool,
    /// Keeps the reply out of the store: a profile, or something that holds a secret.
    pub is_private: bool,
}

impl<'a> Call<'a> {
    pub fn get(path: &'a str, query: &'a [(&'a str, &'a str)]) -> Self {
        Self {
            path,
            query,
            ..Self::default()
        }
    }

    pub fn private(path: &'a str) -> Self {
        Self {
            path,
            is_private: true,
            ..Self::default()
        }
    }

    fn describe(&self, url: &Url) -> String {
        match self.body {
            Some(_) => format!("POST {url} {}", self.summary),
            None => format!("GET {url}"),
        }
    }
}

/// How one try ended, unless another is of no use.
enum Attempt {
    Answered(Answer),
    Broken(ureq::Error),
}

pub(crate) struct Client<'a> {
    agent: Agent,
    base: String,
    credential: Credential,
    notify: Notify<'a>,
    replies: Vec<RawReply>,
}

impl<'a> Client<'a> {
    pub fn new(base: String, credential: Credential, notify: Notify<'a>) -> Result<Self> {
        let mut config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(Proxy::try_from_env().filter(|_| !is_loopback(&base)))
            .user_agent(concat!("git-rework/", env!("CARGO_PKG_VERSION")))
            .accept("application/json")
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_global(Some(Duration::from_secs(180)));
        if base.starts_with("https:") {
            let authorities = trust::authorities(&base)?;
            config = config.tls_config(TlsConfig::builder().root_certs(authorities).build());
        }
        let agent = config.build().new_agent();
        Ok(Self {
            agent,
            base,
            credential,
            notify,
            replies: Vec::new(),
        })
    }

    pub fn take_replies(&mut self) -> Vec<RawReply> {
        std::mem::take(&mut self.replies)
    }

    /// One try at a path. `None` if the connection broke.
    pub fn probe(&self, call: Call<'_>) -> Result<Option<Answer>> {
        Ok(match self.attempt(&self.url(call)?, call)? {
            Attempt::Answered(answer) => Some(answer),
            Attempt::Broken(_) => None,
        })
    }

    /// An answer in JSON with status 200.
    pub fn fetch(&mut self, call: Call<'_>) -> Result<Answer> {
        let answer = self.request(call)?;
        self.accept(call.path, answer)
    }

    pub fn read<T: DeserializeOwned>(&mut self, call: Call<'_>) -> Result<T> {
        self.fetch(call)?
            .parse(&format!("{}{}", self.base, call.path))
    }

    /// `None` for something that has been deleted.
    pub fn find<T: DeserializeOwned>(&mut self, path: &str) -> Result<Option<T>> {
        let answer = self.request(Call::get(path, &[]))?;
        if matches!(answer.status, 404 | 410) {
            return Ok(None);
        }
        self.accept(path, answer)?
            .parse(&format!("{}{path}", self.base))
            .map(Some)
    }

    /// Sends until there is an answer that waiting will not improve.
    pub fn request(&mut self, call: Call<'_>) -> Result<Answer> {
        let url = self.url(call)?;
        let mut failures = 0;
        let mut waits = 0;
        loop {
            let attempt = self.attempt(&url, call)?;
            let asked_wait = match attempt {
                Attempt::Answered(answer) if answer.is_rate_limit() => {
                    wait_for_limit(&self.base, answer.asked_wait(), waits, self.notify)?;
                    waits += 1;
                    continue;
                }
                Attempt::Answered(answer)
                    if !answer.is_server_failure()
                        || (call.handles_timeout && answer.is_timeout()) =>
                {
                    return Ok(self.keep(&url, call, answer));
                }
                Attempt::Answered(ref answer) => answer.asked_wait(),
                Attempt::Broken(_) => None,
            };
            if failures + 1 == ATTEMPTS {
                return Err(self.given_up(call.path, attempt));
            }
            std::thread::sleep(match asked_wait {
                Some(seconds @ ..=LONGEST_WAIT_SECONDS) => {
                    Duration::from_secs(seconds.unsigned_abs())
                }
                _ => FIRST_PAUSE * 3u32.pow(failures),
            });
            failures += 1;
        }
    }

    /// Turns anything but JSON with status 200 into an error.
    pub fn accept(&self, path: &str, answer: Answer) -> Result<Answer> {
        let token = &self.credential.advice;
        let (what, remedy): (&str, &str) = match answer.status {
            200 if answer.json.is_some() => return Ok(answer),
            200 => (
                "did not answer in JSON",
                "Check the address, and any proxy or login page.",
            ),
            300..=399 => (
                &format!("redirects to {}", self.redirect_target(&answer)),
                "Redirects are not followed. If the project has moved, give its new --url and \
                 --project.",
            ),
            401 => ("wants a valid token", token),
            403 => ("refused access", token),
            404 => (
                "was not found, or is private",
                &format!("Check the address and the project. {token}"),
            ),
            _ => (
                "rejected the request",
                "Check that the address names the right service.",
            ),
        };
        Err(Error::remote(
            format!("{}{path} {what}: {}", self.base, answer.describe()),
            remedy,
        ))
    }

    fn redirect_target(&self, answer: &Answer) -> String {
        let location = answer.header("location").unwrap_or("nowhere");
        self.credential
            .redact(location.split(['?', '#']).next().unwrap_or_default())
    }

    fn url(&self, call: Call<'_>) -> Result<Url> {
        let text = format!("{}{}", self.base, call.path);
        let mut url = Url::parse(&text).map_err(|error| {
            Error::input(format!("{text} is no URL: {error}"), "Check --url.").with_source(error)
        })?;
        if !call.query.is_empty() {
            url.query_pairs_mut().extend_pairs(call.query);
        }
        Ok(url)
    }

    fn keep(&mut self, url: &Url, call: Call<'_>, mut answer: Answer) -> Answer {
        if answer.status == 200 && answer.json.is_some() && !call.is_private {
            let body = std::mem::take(&mut answer.body);
            self.replies.push(RawReply {
                at: Time::now(),
                request: call.describe(url),
                body,
            });
        }
        answer
    }

    fn attempt(&self, url: &Url, call: Call<'_>) -> Result<Attempt> {
        let start = Instant::now();
        let received = self.send(url, call.body);
        let outcome = match &received {
            Ok((head, bytes)) => format!("status {}, {} bytes", head.status.as_u16(), bytes.len()),
            Err(error) => error.to_string(),
        };
        let line = format!(
            "{}: {outcome} in {:.0?}",
            call.describe(url),
            start.elapsed()
        );
        tracing::info!("{}", self.credential.redact(&line));

        let (head, bytes) = match received {
            Ok(received) => received,
            Err(error) if outcome.contains("certificate") => {
                let cause = format!("the certificate of {} is not trusted: {error}", self.base);
                return Err(Error::remote(cause, trust::REMEDY).with_source(error));
            }
            Err(error) => return Ok(Attempt::Broken(error)),
        };
        if bytes.len() as u64 > limits::REPLY_BYTES {
            let most = limits::REPLY_BYTES >> 20;
            let cause = format!("the reply from {url} is over the limit of {most} MiB");
            return Err(Error::remote(
                cause,
                "Check that --url names the right service.",
            ));
        }
        let body = self.credential.redact(&String::from_utf8_lossy(&bytes));
        let json = serde_json::from_str(&body).ok();
        let status = head.status.as_u16();
        Ok(Attempt::Answered(Answer {
            status,
            headers: head.headers,
            json,
            body,
        }))
    }

    fn send(&self, url: &Url, body: Option<&str>) -> Result<(Parts, Vec<u8>), ureq::Error> {
        let response = match body {
            Some(body) => {
                let request = self
                    .agent
                    .post(url.as_str())
                    .content_type("application/json");
                self.authorised(request).send(body)?
            }
            None => self.authorised(self.agent.get(url.as_str())).call()?,
        };
        let (head, body) = response.into_parts();
        let mut bytes = Vec::new();
        // Counted after unpacking, so that a small compressed reply cannot fill the memory.
        body.into_reader()
            .take(limits::REPLY_BYTES + 1)
            .read_to_end(&mut bytes)?;
        Ok((head, bytes))
    }

    fn authorised<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match self.credential.header() {
            Some(value) => request.header("authorization", value),
            None => request,
        }
    }

    fn given_up(&self, path: &str, last: Attempt) -> Error {
        let start = format!("{}{path} failed {ATTEMPTS} times, last with", self.base);
        match last {
            Attempt::Answered(answer) => {
                Error::remote(format!("{start}: {}", answer.describe()), RESUME)
            }
            Attempt::Broken(error) => {
                let cause = self.credential.redact(&format!("{start}: {error}"));
                let remedy = format!("Check the address and the network. {RESUME}");
                Error::remote(cause, remedy).with_source(error)
            }
        }
    }
}

/// Sleeps until a rate limit is lifted: as long as was asked, or else a minute, doubling each time.
pub(crate) fn wait_for_limit(
    site: &str,
    asked_seconds: Option<i64>,
    earlier_waits: u32,
    notify: Notify<'_>,
) -> Result<()> {
    let seconds = asked_seconds.unwrap_or(60 << earlier_waits);
    if earlier_waits == WAITS || seconds > LONGEST_WAIT_SECONDS {
        let cause = format!("{site} is limiting requests, and asks to wait another {seconds} s");
        return Err(Error::remote(cause, RESUME));
    }
    notify(&format!("{site} is limiting requests; waiting {seconds} s"));
    std::thread::sleep(Duration::from_secs(seconds.unsigned_abs()));
    Ok(())
}
