//! One answer from a server, and what it says of limits and failures.

use git_rework_core::model::{Result, Time};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::HeaderMap;

use super::shape;

/// Where services put their own words for a failure.
const COMPLAINTS: [&str; 4] = [
    "/message",
    "/error",
    "/errorMessages/0",
    "/errors/0/message",
];

pub(crate) struct Answer {
    pub status: u16,
    pub(super) headers: HeaderMap,
    /// `None` if the body is not JSON.
    pub json: Option<Value>,
    pub(super) body: String,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    /// Reads the body. `what` names it in an error.
    pub fn parse<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        shape::parse(what, self.json.as_ref().unwrap_or(&Value::Null))
    }

    pub fn has_next_link(&self) -> bool {
        let mut links = self
            .headers
            .get_all("link")
            .iter()
            .filter_map(|link| link.to_str().ok());
        links.any(|link| link.contains("rel=\"next\""))
    }

    pub fn is_rate_limit(&self) -> bool {
        match self.status {
            429 => true,
            403 => {
                self.header("retry-after").is_some()
                    || self.is_exhausted()
                    || names_rate_limit(&self.body)
            }
            200 => self.graphql_errors().any(names_rate_limit),
            503 => self.header("retry-after").is_some(),
            _ => false,
        }
    }

    /// Whether the server failed in a way that may pass.
    pub(super) fn is_server_failure(&self) -> bool {
        self.status >= 500 || self.is_timeout()
    }

    /// Whether the server gave up on the request. GitHub also says that under status 200.
    pub fn is_timeout(&self) -> bool {
        matches!(self.status, 502 | 504)
            || self
                .graphql_errors()
                .any(|text| text.starts_with("Something went wrong"))
    }

    /// The type and the message of each of GraphQL's errors.
    fn graphql_errors(&self) -> impl Iterator<Item = &str> {
        let errors = self
            .json
            .iter()
            .filter_map(|json| json["errors"].as_array())
            .flatten();
        errors
            .flat_map(|error| [&error["type"], &error["message"]])
            .filter_map(Value::as_str)
    }

    fn is_exhausted(&self) -> bool {
        self.header("x-ratelimit-remaining")
            .or(self.header("ratelimit-remaining"))
            == Some("0")
    }

    /// Seconds until the service will take the request, if it says.
    pub fn asked_wait(&self) -> Option<i64> {
        // The server's clock, since ours may be off.
        let now = self
            .header("date")
            .and_then(http_date)
            .unwrap_or_else(Time::now);
        let seconds = self
            .retry_after(now)
            .or_else(|| Some(self.reset_time()?.since(now) + 1))?;
        Some(seconds.max(0))
    }

    fn retry_after(&self, now: Time) -> Option<i64> {
        let text = self.header("retry-after")?;
        text.parse()
            .ok()
            .or_else(|| Some(http_date(text)?.since(now)))
    }

    /// When a limit that has been reached is lifted.
    fn reset_time(&self) -> Option<Time> {
        if !self.is_exhausted() && self.status != 429 {
            return None;
        }
        let text = self
            .header("x-ratelimit-reset")
            .or(self.header("ratelimit-reset"))?;
        text.parse()
            .map(Time::from_seconds)
            .or_else(|_| text.parse())
            .ok()
    }

    /// The status, and the service's own words.
    pub(super) fn describe(&self) -> String {
        let json = self.json.as_ref().unwrap_or(&Value::Null);
        let texts = COMPLAINTS
            .iter()
            .filter_map(|place| json.pointer(place)?.as_str());
        match texts.map(shape::excerpt).find(|text| !text.is_empty()) {
            Some(words) => format!("status {} ({words})", self.status),
            None => format!("status {}", self.status),
        }
    }
}

fn names_rate_limit(text: &str) -> bool {
    text.to_ascii_lowercase()
        .replace('_', " ")
        .contains("rate limit")
}

fn http_date(text: &str) -> Option<Time> {
    let moment = jiff::fmt::rfc2822::DateTimeParser::new()
        .parse_timestamp(text)
        .ok()?;
    Some(Time::from_seconds(moment.as_second()))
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
        const REMAINING: &str = "x-ratelimit-remaining";
        const RESET: &str = "x-ratelimit-reset";
        assert_eq!(
            wait(429, &[("retry-after", "7"), ("ratelimit-reset", "2000")]),
            Some(7)
        );
        assert_eq!(
            wait(503, &[("retry-after", "Thu, 01 Jan 1970 00:17:00 GMT")]),
            Some(20)
        );
        assert_eq!(wait(200, &[(REMAINING, "0"), (RESET, "1030")]), Some(31));
        assert_eq!(wait(429, &[(RESET, "1970-01-01T00:17Z")]), Some(21));
        // A secondary limit has nothing to do with the hourly reset.
        assert_eq!(wait(403, &[(REMAINING, "9"), (RESET, "4000")]), None);
    }
}
