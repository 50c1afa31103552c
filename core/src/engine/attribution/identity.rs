//! What a name and an address say: an agent, a bot or a person.

use crate::model::agents::{self, Sign};

const BOT_NAMES: [&str; 5] = [
    "github-actions",
    "github actions",
    "dependabot",
    "renovate",
    "goreleaserbot",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seat {
    Author,
    CoAuthor,
}

/// A name and an address, in lower case. Either may be empty.
pub(super) struct Identity {
    pub name: String,
    pub address: String,
}

impl Identity {
    pub fn new(name: &str, address: &str) -> Self {
        Self {
            name: name.trim().to_lowercase(),
            address: address.trim().to_lowercase(),
        }
    }

    /// Reads `NAME <ADDRESS>`. The address or its `>` may be missing, but nothing may follow the `>`.
    pub fn parse(value: &str) -> Option<Self> {
        let (name, rest) = value.split_once('<').unwrap_or((value, ""));
        let (address, after) = rest.split_once('>').unwrap_or((rest, ""));
        after.is_empty().then(|| Self::new(name, address))
    }

    /// The number and the login of `[NUMBER+]LOGIN@users.noreply.github.com`, or empty strings.
    fn account(&self) -> (&str, &str) {
        let account = self
            .address
            .strip_suffix("@users.noreply.github.com")
            .unwrap_or_default();
        account.split_once('+').unwrap_or(("", account))
    }

    pub fn agent(&self, seat: Seat) -> Option<&'static str> {
        let (number, login) = self.account();
        let by_app = |handle: &str| {
            let app = handle.strip_suffix("[bot]")?;
            agents::find(|sign| match sign {
                Sign::App(known) => known == app,
                Sign::AuthorApp(known) => known == app && seat == Seat::Author,
                _ => false,
            })
        };
        let by_account = agents::find(|sign| match sign {
            Sign::Address(address) => address == self.address,
            Sign::Number(known) => known == number,
            _ => false,
        });
        let by_name = || {
            agents::find(|sign| match sign {
                Sign::Product(product) => self
                    .name
                    .strip_prefix(product)
                    .is_some_and(agents::ends_word),
                Sign::NameEnd(end) => self.name.ends_with(end),
                _ => false,
            })
        };
        if self.is_reviewer(seat) {
            return by_account;
        }
        by_account
            .or_else(|| by_app(login))
            .or_else(|| by_app(&self.name))
            .or_else(by_name)
    }

    /// Whether this is an account that is credited for a review suggestion that a person accepted.
    pub fn is_reviewer(&self, seat: Seat) -> bool {
        let (number, login) = self.account();
        let reviews = |handle: &str| {
            let app = handle.strip_suffix("[bot]");
            app.is_some_and(|app| {
                agents::find(|sign| matches!(sign, Sign::AuthorApp(known) if known == app))
                    .is_some()
            })
        };
        number == agents::REVIEW_ACCOUNT
            || (seat == Seat::CoAuthor && (reviews(login) || reviews(&self.name)))
    }

    pub fn is_app(&self) -> bool {
        self.name.ends_with("[bot]") || self.account().1.ends_with("[bot]")
    }

    pub fn is_bot(&self) -> bool {
        self.is_app()
            || matches!(
                self.name.rsplit([' ', '-', '_']).next(),
                Some("bot" | "robot")
            )
            || BOT_NAMES.contains(&&*self.name)
    }

    pub fn is_dependency_bot(&self) -> bool {
        let updates = |handle: &str| handle.contains("dependabot") || handle.contains("renovate");
        self.is_bot() && (updates(&self.name) || updates(self.account().1))
    }
}
