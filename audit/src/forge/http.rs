//! Requests to one site, one at a time, with the waits and retries that the services ask for.
//!
//! No redirect and no URL from a reply is ever followed, so a token cannot leave its host.

use std::io::Read;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{HeaderMap, Response};
use ureq::{Agent, Body, Proxy};
use url::Url;

use super::Notify;
use super::address::is_loopback;
use super::credential::Credential;
use super::json::Json;
use git_rework_core::model::{Error, Result, Time, limits};

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// How often one request waits for a rate limit to lift.
const WAITS: u32 = 6;
/// Limits are hourly at most, so a longer wait is left to the user.
const LONGEST_WAIT_SECONDS: i64 = 3700;
const RESUME: &str = "Run `git rework sync` again later. It resumes where it stopped.";

/// A raw reply, for the store.
pub(crate) struct Reply {
    pub at: Time,
    pub request: String,
    pub body: String,
}

pub(super) struct Answer {
    pub status: u16,
    headers: HeaderMap,
    /// `None` if the body is not JSON.
    pub json: Option<Value>,
    body: String,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub fn has_next_link(&self) -> bool {
        self.headers.get_all("link").iter().any(|link| {
            link.to_str()
                .is_ok_and(|link| link.contains("rel=\"next\""))
        })
    }

    fn is_rate_limit(&self) -> bool {
        let mut errors = self.json.iter().flat_map(|json| json["errors"].items());
        let says_so = |text: &str| {
            text.to_ascii_lowercase()
                .replace('_', " ")
                .contains("rate limit")
        };
        match self.status {
            429 => true,
            403 => {
                self.header("retry-after").is_some() || self.is_exhausted() || says_so(&self.body)
            }
            // GitHub's GraphQL says it in an error.
            200 => errors
                .any(|error| says_so(&error["type"].text()) || says_so(&error["message"].text())),
            503 => self.header("retry-after").is_some(),
            _ => false,
        }
    }

    fn is_exhausted(&self) -> bool {
        self.header("x-ratelimit-remaining")
            .or(self.header("ratelimit-remaining"))
            == Some("0")
    }

    /// Seconds until the service will take the request, if it says.
    fn asked_wait(&self) -> Option<i64> {
        let http_date = |text: &str| {
            let parsed = jiff::fmt::rfc2822::DateTimeParser::new()
                .parse_timestamp(text)
                .ok()?;
            Some(Time::from_seconds(parsed.as_second()))
        };
        // The server's clock, since ours may be off.
        let now = self
            .header("date")
            .and_then(http_date)
            .unwrap_or_else(Time::now);
        let retry_after = |text: &str| {
            text.parse()
                .ok()
                .or_else(|| Some(http_date(text)?.since(now)))
        };
        let reset = || {
            let text = self
                .header("x-ratelimit-reset")
                .or(self.header("ratelimit-reset"))?;
            let moment = text
                .parse()
                .map(Time::from_seconds)
                .or_else(|_| text.parse::<Time>())
                .ok()?;
            (self.is_exhausted() || self.status == 429).then(|| moment.since(now) + 1)
        };
        self.header("retry-after")
            .and_then(retry_after)
            .or_else(reset)
            .map(|seconds| seconds.max(0))
    }

    /// The service's own words.
    fn complaint(&self) -> String {
        let words = |json: &Value| {
            let places = [
                &json["message"],
                &json["error"],
                &json["errorMessages"][0],
                &json["errors"][0]["message"],
            ];
            places
                .into_iter()
                .map(Json::excerpt)
                .find(|text| !text.is_empty())
        };
        self.json
            .as_ref()
            .and_then(words)
            .map(|words| format!(" ({words})"))
            .unwrap_or_default()
    }
}

pub(crate) struct Client<'a> {
    agent: Agent,
    base: String,
    credential: Credential,
    notify: Notify<'a>,
    replies: Vec<Reply>,
}

impl<'a> Client<'a> {
    pub(super) fn new(base: String, credential: Credential, notify: Notify<'a>) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(Proxy::try_from_env().filter(|_| !is_loopback(&base)))
            .user_agent(concat!("git-rework/", env!("CARGO_PKG_VERSION")))
            .accept("application/json")
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_global(Some(Duration::from_secs(180)));
        Self {
            agent: config.build().new_agent(),
            base,
            credential,
            notify,
            replies: Vec::new(),
        }
    }

    pub(super) fn take_replies(&mut self) -> Vec<Reply> {
        std::mem::take(&mut self.replies)
    }

    /// Keeps the last reply out of the store if it came from `path`: a profile, or something that holds a secret.
    pub(super) fn forget(&mut self, path: &str) {
        self.replies.pop_if(|reply| reply.request.ends_with(path));
    }

    /// One try at a path, to learn which service a site runs.
    pub(super) fn probe(&self, path: &str) -> Option<Answer> {
        self.send(&format!("{}{path}", self.base), None).ok()?.ok()
    }

    pub(super) fn get(&mut self, path: &str, query: &[(&str, &str)]) -> Result<Answer> {
        let answer = self.request(path, query, None, &[])?;
        self.accept(path, answer)
    }

    pub(super) fn get_json(&mut self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        Ok(self.get(path, query)?.json.unwrap_or_default())
    }

    /// `None` for something that has been deleted.
    pub(super) fn find(&mut self, path: &str) -> Result<Option<Value>> {
        let answer = self.request(path, &[], None, &[])?;
        if matches!(answer.status, 404 | 410) {
            Ok(None)
        } else {
            Ok(self.accept(path, answer)?.json)
        }
    }

    /// Sends until there is an answer that waiting will not improve, or one whose status is in `handled`.
    ///
    /// A request with a body comes with the short form under which its reply is stored.
    pub(super) fn request(
        &mut self,
        path: &str,
        query: &[(&str, &str)],
        body: Option<(&str, &str)>,
        handled: &[u16],
    ) -> Result<Answer> {
        let mut url = Url::parse(&format!("{}{path}", self.base)).map_err(|error| {
            Error::remote(
                format!("{}{path} is no URL: {error}", self.base),
                "Check --url.",
            )
        })?;
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        let (mut failures, mut waits) = (0, 0);
        loop {
            let mut pause = FIRST_PAUSE * 3u32.pow(failures);
            let trouble = match self.send(url.as_str(), body.map(|(body, _)| body))? {
                Ok(answer) if answer.is_rate_limit() => {
                    self.wait(&answer, waits)?;
                    waits += 1;
                    continue;
                }
                Ok(answer) if answer.status >= 500 && !handled.contains(&answer.status) => {
                    let asked = answer
                        .asked_wait()
                        .filter(|&seconds| seconds <= LONGEST_WAIT_SECONDS);
                    pause =
                        asked.map_or(pause, |seconds| Duration::from_secs(seconds.unsigned_abs()));
                    format!("status {}{}", answer.status, answer.complaint())
                }
                Ok(mut answer) => {
                    if answer.status == 200 && answer.json.is_some() {
                        let request = body.map_or(format!("GET {url}"), |(_, short)| {
                            format!("POST {url} {short}")
                        });
                        self.replies.push(Reply {
                            at: Time::now(),
                            request,
                            body: std::mem::take(&mut answer.body),
                        });
                    }
                    return Ok(answer);
                }
                Err(trouble) => trouble,
            };
            failures += 1;
            if failures == ATTEMPTS {
                let cause = format!(
                    "{}{path} failed {ATTEMPTS} times, last with: {trouble}",
                    self.base
                );
                return Err(Error::remote(
                    cause,
                    format!("Check the address and the network. {RESUME}"),
                ));
            }
            std::thread::sleep(pause);
        }
    }

    /// The inner error is a broken connection, which is worth another try.
    fn send(&self, url: &str, body: Option<&str>) -> Result<Result<Answer, String>> {
        let authorization = self.credential.header();
        let sent = match body {
            Some(body) => {
                let request = self.agent.post(url).content_type("application/json");
                authorization
                    .into_iter()
                    .fold(request, |request, value| {
                        request.header("authorization", value)
                    })
                    .send(body)
            }
            None => {
                let request = self.agent.get(url);
                authorization
                    .into_iter()
                    .fold(request, |request, value| {
                        request.header("authorization", value)
                    })
                    .call()
            }
        };
        let read = |response: Response<Body>| {
            let (head, body) = response.into_parts();
            let mut bytes = Vec::new();
            // Counted after unpacking, so that a small compressed reply cannot fill the memory.
            body.into_reader()
                .take(limits::REPLY_BYTES + 1)
                .read_to_end(&mut bytes)?;
            Ok((head, bytes))
        };
        let (head, bytes) = match sent.and_then(read) {
            Ok(received) => received,
            Err(error) => return Ok(Err(self.credential.redact(&error.to_string()))),
        };
        if bytes.len() as u64 > limits::REPLY_BYTES {
            let cause = format!(
                "the reply from {url} is over the limit of {} MiB",
                limits::REPLY_BYTES >> 20
            );
            return Err(Error::remote(
                cause,
                "Check that --url names the right service.",
            ));
        }
        let body = self.credential.redact(&String::from_utf8_lossy(&bytes));
        let json = serde_json::from_str(&body).ok();
        Ok(Ok(Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            json,
            body,
        }))
    }

    fn wait(&self, answer: &Answer, earlier_waits: u32) -> Result<()> {
        let seconds = answer.asked_wait().unwrap_or(60 << earlier_waits);
        if earlier_waits == WAITS || seconds > LONGEST_WAIT_SECONDS {
            let cause = format!(
                "{} is limiting requests, and asks to wait another {seconds} s",
                self.base
            );
            return Err(Error::remote(cause, RESUME));
        }
        (self.notify)(&format!(
            "{} is limiting requests; waiting {seconds} s",
            self.base
        ));
        std::thread::sleep(Duration::from_secs(seconds.unsigned_abs()));
        Ok(())
    }

    /// Turns anything but JSON with status 200 into an error.
    pub(super) fn accept(&self, path: &str, answer: Answer) -> Result<Answer> {
        let token = &self.credential.advice;
        let (what, remedy) = match answer.status {
            200 if answer.json.is_some() => return Ok(answer),
            200 => (
                "did not answer in JSON".to_owned(),
                "Check the address, and any proxy or login page.".to_owned(),
            ),
            300..=399 => {
                let target = answer
                    .header("location")
                    .and_then(|to| to.split(['?', '#']).next())
                    .unwrap_or("nowhere");
                let remedy = "Redirects are not followed. If the project has moved, give its new --url and --project.";
                (
                    format!("redirects to {}", self.credential.redact(target)),
                    remedy.to_owned(),
                )
            }
            401 => ("wants a valid token".to_owned(), token.clone()),
            403 => ("refused access".to_owned(), token.clone()),
            404 => (
                "was not found, or is private".to_owned(),
                format!("Check the address and the project. {token}"),
            ),
            _ => (
                "rejected the request".to_owned(),
                "Check that the address names the right service.".to_owned(),
            ),
        };
        Err(Error::remote(
            format!(
                "{}{path} {what}: status {}{}",
                self.base,
                answer.status,
                answer.complaint()
            ),
            remedy,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&'static str, &str)]) -> Option<i64> {
        let all = headers
            .iter()
            .chain(&[("date", "Thu, 01 Jan 1970 00:16:40 GMT")]);
        let headers = all
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        Answer {
            status,
            headers,
            json: None,
            body: String::new(),
        }
        .asked_wait()
    }

    #[test]
    fn each_service_says_how_long_to_wait_in_its_own_way() {
        assert_eq!(
            wait(429, &[("retry-after", "7"), ("ratelimit-reset", "2000")]),
            Some(7)
        );
        assert_eq!(
            wait(503, &[("retry-after", "Thu, 01 Jan 1970 00:17:00 GMT")]),
            Some(20)
        );
        assert_eq!(
            wait(
                200,
                &[
                    ("x-ratelimit-remaining", "0"),
                    ("x-ratelimit-reset", "1030")
                ]
            ),
            Some(31)
        );
        assert_eq!(
            wait(429, &[("x-ratelimit-reset", "1970-01-01T00:17Z")]),
            Some(21)
        );
        // A secondary limit has nothing to do with the hourly reset.
        assert_eq!(
            wait(
                403,
                &[
                    ("x-ratelimit-remaining", "9"),
                    ("x-ratelimit-reset", "4000")
                ]
            ),
            None
        );
    }
}
