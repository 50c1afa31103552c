//! What a name and an address say: an agent, a bot or a person.

use crate::model::agents::{self, Sign, UNNAMED};
use crate::model::models;

#[rustfmt::skip]
const BOT_NAMES: [&str; 15] = [
    "actions-user", "bors", "circleci", "copybara-service", "dependabot", "github action",
    "github actions", "github-action", "github-actions", "gitlab ci", "goreleaserbot",
    "hosted weblate", "renovate", "travis ci", "weblate",
];
const BOT_ADDRESSES: [&str; 4] = [
    "action@github.com",
    "actions@github.com",
    "bors@rust-lang.org",
    "hosted@weblate.org",
];
/// Surnames that a login such as `jtalbot` may end in.
#[rustfmt::skip]
const SURNAMES: [&str; 11] = [
    "abbot", "barbot", "cabot", "chabot", "chebot", "jabot", "rabot", "ribot", "sabot", "talbot",
    "thibot",
];
/// Under this name, and not under its product's, Devin is credited for a suggestion.
const DEVIN_AS_REVIEWER: &str = "devin-ai-integration[bot]";

/// Where in a commit an identity stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seat {
    Author,
    CoAuthor,
}

/// A name and an address, in lower case. Either may be empty.
pub(super) struct Identity {
    pub name: String,
    pub address: String,
    /// Whether the name ended in a `Bot` with a capital, as `MergeBot` does.
    has_bot_suffix: bool,
}

/// The parts of `[NUMBER+]LOGIN@users.noreply.github.com`. Either may be empty.
struct Account<'a> {
    number: &'a str,
    login: &'a str,
}

impl Identity {
    pub fn new(name: &str, address: &str) -> Self {
        Self {
            name: name.trim().to_lowercase(),
            address: address.trim().to_lowercase(),
            has_bot_suffix: name.trim().ends_with("Bot"),
        }
    }

    /// Reads `NAME <ADDRESS>`. The address or its `>` may be missing; nothing may follow the `>`.
    pub fn parse(value: &str) -> Option<Self> {
        let (name, rest) = value.split_once('<').unwrap_or((value, ""));
        let (address, after) = rest.split_once('>').unwrap_or((rest, ""));
        after.is_empty().then(|| Self::new(name, address))
    }

    fn account(&self) -> Account<'_> {
        let account = self
            .address
            .strip_suffix("@users.noreply.github.com")
            .unwrap_or_default();
        let (number, login) = account.split_once('+').unwrap_or(("", account));
        Account { number, login }
    }

    /// The GitHub apps that its login and its name are, without their `[bot]`.
    fn apps(&self) -> impl Iterator<Item = &str> {
        let handles = [self.account().login, &self.name];
        handles
            .into_iter()
            .filter_map(|handle| handle.strip_suffix("[bot]"))
    }

    /// The built-in agent that this is. Address, number and app beat the name.
    pub fn agent(&self, seat: Seat) -> Option<&'static str> {
        let by_account = self.agent_by_account();
        if by_account.is_some() || self.is_reviewer(seat) {
            return by_account;
        }
        self.apps()
            .find_map(agent_of_app)
            .or_else(|| self.agent_by_name())
            .or_else(|| self.agent_by_model().filter(|_| seat == Seat::CoAuthor))
    }

    fn agent_by_account(&self) -> Option<&'static str> {
        let number = self.account().number;
        agents::find(|sign| match sign {
            Sign::Address(address) => address == self.address,
            Sign::Number(known) => known == number,
            _ => false,
        })
    }

    fn agent_by_name(&self) -> Option<&'static str> {
        agents::find(|sign| match sign {
            Sign::Product(product) => self
                .name
                .strip_prefix(product)
                .is_some_and(agents::ends_word),
            Sign::NameEnd(end) => self.name.ends_with(end),
            _ => false,
        })
    }

    fn agent_by_model(&self) -> Option<&'static str> {
        models::is_model(&self.name).then(|| agents::named_in(&self.name).unwrap_or(UNNAMED))
    }

    /// Whether this account is credited for a review suggestion that a person accepted.
    pub fn is_reviewer(&self, seat: Seat) -> bool {
        self.account().number == agents::REVIEW_ACCOUNT
            || (seat == Seat::CoAuthor
                && (self.name == DEVIN_AS_REVIEWER || self.apps().any(is_reviewing_app)))
    }

    pub fn is_app(&self) -> bool {
        self.apps().next().is_some()
    }

    pub fn is_bot(&self) -> bool {
        let last_word = self.name.rsplit([' ', '-', '_']).next().unwrap_or_default();
        let is_one_word = !self.name.contains(' ');
        self.is_app()
            || self.has_bot_suffix
            || matches!(last_word, "bot" | "robot" | "mergebot")
            || BOT_NAMES.contains(&&*self.name)
            || BOT_ADDRESSES.contains(&&*self.address)
            || (is_one_word && (is_bot_login(&self.name) || is_bot_login(self.account().login)))
    }

    pub fn is_dependency_bot(&self) -> bool {
        self.is_bot()
            && (updates_dependencies(&self.name) || updates_dependencies(self.account().login))
    }
}

fn agent_of_app(app: &str) -> Option<&'static str> {
    agents::find(|sign| matches!(sign, Sign::App(known) | Sign::AuthorApp(known) if known == app))
}

fn is_reviewing_app(app: &str) -> bool {
    agents::find(|sign| matches!(sign, Sign::AuthorApp(known) if known == app)).is_some()
}

fn is_bot_login(login: &str) -> bool {
    login.ends_with("bot") && !SURNAMES.iter().any(|surname| login.ends_with(surname))
}

fn updates_dependencies(handle: &str) -> bool {
    handle.contains("dependabot") || handle.contains("renovate")
}
