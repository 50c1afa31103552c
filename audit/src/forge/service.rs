//! Which service to ask, and which token may go to it.

use git_rework_core::model::{Error, Result};
use git_rework_core::repo::address::Address;
use url::Url;

use super::web::address::{checked_project, host, is_github_cloud, is_loopback, site};
use super::web::credential::{Credential, Environment, Scheme, token};
use super::web::{Call, Client};
use crate::facts::ForgeKind::{self, Gitea, Github, Gitlab};

/// A path that each service answers in JSON, even without a token.
const PROBES: [(ForgeKind, &str); 3] = [
    (Gitea, "/api/v1/version"),
    (Gitlab, "/api/v4/version"),
    (Github, "/api/v3/meta"),
];

/// What the user said outright. The rest comes from the `origin` remote.
#[derive(Clone, Debug, Default)]
pub struct NamedProject {
    pub forge: Option<ForgeKind>,
    pub url: Option<String>,
    pub project: Option<String>,
}

/// A project on a site, and the token for it.
pub(crate) struct Service {
    pub forge: ForgeKind,
    /// The web address, without a final slash.
    pub site: String,
    pub project: String,
    pub(super) credential: Credential,
}

impl Service {
    pub fn resolve(
        named: &NamedProject,
        origin: Option<&str>,
        environment: Environment<'_>,
    ) -> Result<Self> {
        let origin = origin
            .and_then(Address::parse)
            .filter(Address::is_on_a_host);
        let typed_site = named
            .url
            .clone()
            .or_else(|| origin.as_ref()?.site())
            .or_else(|| public_site(named.forge?).map(str::to_owned));
        let site = site(&typed_site.ok_or_else(|| not_in_origin("site"))?)?;
        let project = match (&named.project, &origin) {
            (Some(project), _) => checked_project(project)?,
            (None, Some(origin)) => checked_project(project_at(&site, origin))?,
            (None, None) => return Err(not_in_origin("project")),
        };
        let forge = match named.forge {
            Some(forge) => forge,
            None => recognise(&site, environment)?,
        };
        let scope = TokenScope {
            forge,
            site: &site,
            is_named: named.url.is_some(),
            environment,
        };
        let credential = scope.credential()?;
        Ok(Self {
            forge,
            site,
            project,
            credential,
        })
    }
}

fn not_in_origin(what: &str) -> Error {
    let cause = format!("no `origin` remote on a host says which {what} this is");
    Error::input(cause, "Give --forge, --url and --project.")
}

fn public_site(forge: ForgeKind) -> Option<&'static str> {
    match forge {
        Github => Some("https://github.com"),
        Gitlab => Some("https://gitlab.com"),
        Gitea => None,
    }
}

/// A service may live in a folder of its host, which is no part of a project's name.
fn project_at<'a>(site: &str, origin: &'a Address) -> &'a str {
    let path = origin.project();
    let folder = Url::parse(site).map(|url| format!("{}/", url.path().trim_matches('/')));
    folder
        .ok()
        .and_then(|folder| path.strip_prefix(&folder))
        .unwrap_or(path)
}

/// The service that a site's name gives away.
pub(crate) fn kind_by_host_name(site: &str) -> Option<ForgeKind> {
    match host(site)?.split('.').next()? {
        _ if is_github_cloud(site) => Some(Github),
        "github" => Some(Github),
        "gitlab" => Some(Gitlab),
        "gitea" | "forgejo" | "codeberg" => Some(Gitea),
        _ => None,
    }
}

fn recognise(site: &str, environment: Environment<'_>) -> Result<ForgeKind> {
    if let Some(forge) = kind_by_host_name(site) {
        return Ok(forge);
    }
    let client = Client::new(site.to_owned(), Credential::default(), &|_| ())?;
    for (forge, path) in PROBES {
        let answer = client.probe(Call::get(path, &[]))?;
        if answer.is_some_and(|answer| answer.json.is_some() && answer.status != 404) {
            return Ok(forge);
        }
    }
    // Gitea's workflows set GitHub's variables too, so those come last.
    let mut forges = [Gitea, Gitlab, Github].into_iter();
    forges
        .find(|&forge| declared_host(forge, environment) == host(site))
        .ok_or_else(|| {
            let cause = format!("cannot tell which service {site} runs");
            Error::input(cause, "Give --forge github, gitlab or gitea.")
        })
}

/// The variables that say which host the token is for.
fn host_variables(forge: ForgeKind) -> &'static [&'static str] {
    match forge {
        Github => &["GH_HOST", "GITHUB_SERVER_URL"],
        Gitlab => &["GITLAB_HOST", "CI_SERVER_URL"],
        Gitea => &["GITEA_INSTANCE_URL"],
    }
}

/// The host for which the environment says that a forge's token is meant.
fn declared_host(forge: ForgeKind, environment: Environment<'_>) -> Option<String> {
    host_variables(forge)
        .iter()
        .find_map(|name| host(&site(&environment(name)?).ok()?))
}

/// Decides whether a token may go to a site. A remote's host is whatever a repository was cloned
/// from, so that alone never earns it one.
struct TokenScope<'a> {
    forge: ForgeKind,
    site: &'a str,
    /// Whether the user gave the site's address.
    is_named: bool,
    environment: Environment<'a>,
}

impl TokenScope<'_> {
    fn credential(&self) -> Result<Credential> {
        let found = token(self.environment, self.variables())?;
        let is_held_back = found.is_some() && !self.is_meant();
        Ok(Credential {
            token: found.filter(|_| !is_held_back),
            scheme: if self.forge == Gitea {
                Scheme::Token
            } else {
                Scheme::Bearer
            },
            advice: if is_held_back {
                self.why_held_back()
            } else {
                self.what_is_needed()
            },
        })
    }

    fn is_public(&self) -> bool {
        self.site.starts_with("https:")
            && match self.forge {
                Github => is_github_cloud(self.site),
                Gitlab => host(self.site).as_deref() == Some("gitlab.com"),
                Gitea => false,
            }
    }

    fn variables(&self) -> &'static [&'static str] {
        match self.forge {
            Github if self.is_public() => &["GH_TOKEN", "GITHUB_TOKEN"],
            Github => &[
                "GH_ENTERPRISE_TOKEN",
                "GITHUB_ENTERPRISE_TOKEN",
                "GH_TOKEN",
                "GITHUB_TOKEN",
            ],
            Gitlab => &["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"],
            Gitea => &["GITEA_TOKEN"],
        }
    }

    fn is_meant(&self) -> bool {
        let environment = self.environment;
        // Whoever keeps a token for an Enterprise Server apart has the other one for github.com.
        let has_two_tokens = self.forge == Github
            && environment("GH_ENTERPRISE_TOKEN").is_some()
            && environment("GH_HOST").is_some();
        if self.is_public() && has_two_tokens {
            return true;
        }
        let is_chosen = self.is_named || is_loopback(self.site);
        let Some(declared) = declared_host(self.forge, environment) else {
            return self.is_public() || is_chosen;
        };
        // The site is reached without encryption only if the user wrote it so.
        let mut addresses = host_variables(self.forge)
            .iter()
            .filter_map(|name| environment(name));
        let is_declared_plain = addresses.any(|address| address.starts_with("http:"));
        host(self.site) == Some(declared)
            && (self.site.starts_with("https:") || is_chosen || is_declared_plain)
    }

    fn what_is_needed(&self) -> String {
        let rights = match self.forge {
            Github => "may read contents, issues and pull requests",
            Gitlab => "has the scopes read_api and read_repository",
            Gitea => "has the scopes read:repository and read:issue",
        };
        format!("Set {} to a token that {rights}.", self.variables()[0])
    }

    fn why_held_back(&self) -> String {
        let site = self.site;
        let variable = host_variables(self.forge)[0];
        match declared_host(self.forge, self.environment) {
            Some(other) => {
                format!(
                    "The token was not sent, as it is meant for {other}. Set {variable}={site}."
                )
            }
            None => format!(
                "The token was not sent, as it may be meant for another host. \
                 To send it, give --url {site}."
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN: &str = "https://gitlab.example.com/a/b";
    const DECLARED: [(&str, &str); 1] = [("GITLAB_HOST", "gitlab.example.com")];

    /// Each of these hosts is known by its name, so none is asked.
    fn resolve(origin: &str, url: Option<&str>, variables: &[(&str, &str)]) -> Service {
        let variables: rustc_hash::FxHashMap<_, _> = variables.iter().copied().collect();
        let named = NamedProject {
            url: url.map(str::to_owned),
            ..NamedProject::default()
        };
        Service::resolve(&named, Some(origin), &|name| {
            variables.get(name).map(|&to| to.into())
        })
        .unwrap()
    }

    fn is_sent(origin: &str, url: Option<&str>, variables: &[(&str, &str)]) -> bool {
        let tokens = [("GITLAB_TOKEN", "secret"), ("GH_TOKEN", "secret")];
        resolve(origin, url, &[variables, &tokens].concat())
            .credential
            .token
            .is_some()
    }

    #[test]
    fn the_origin_names_the_service() {
        let service = resolve("git@gitlab.com:shop/team/pay.git", None, &[]);
        assert_eq!(
            (service.forge, &*service.project),
            (Gitlab, "shop/team/pay")
        );
        let url = Some("gitea.example.com/git/api/v1/");
        let service = resolve("https://gitea.example.com/git/shop/pay", url, &[]);
        assert_eq!(service.site, "https://gitea.example.com/git");
        assert_eq!(service.project, "shop/pay");
    }

    #[test]
    fn a_host_for_ssh_on_port_443_stands_for_its_site() {
        for (origin, site) in [
            (
                "ssh://git@ssh.github.com:443/shop/pay.git",
                "https://github.com",
            ),
            (
                "ssh://git@altssh.gitlab.com:443/shop/pay.git",
                "https://gitlab.com",
            ),
        ] {
            assert_eq!(resolve(origin, None, &[]).site, site);
            assert!(is_sent(origin, None, &[]));
        }
    }

    #[test]
    fn a_token_goes_where_it_is_meant_for() {
        assert!(is_sent("git@github.com:a/b", None, &[]));
        assert!(is_sent("git@gitlab.com:a/b", None, &[]));
        assert!(is_sent(OWN, None, &DECLARED));
        assert!(is_sent(OWN, Some("https://gitlab.example.com"), &[]));
        let enterprise = [
            ("GH_HOST", "github.example.com"),
            ("GH_ENTERPRISE_TOKEN", "other"),
        ];
        assert!(is_sent("git@github.com:a/b", None, &enterprise));
    }

    #[test]
    fn a_token_goes_nowhere_else() {
        assert!(!is_sent(OWN, None, &[]));
        assert!(!is_sent("git@github.example.com:a/b", None, &[]));
        assert!(!is_sent("git@gitlab.com:a/b", None, &DECLARED));
        assert!(!is_sent(
            "git@github.com:a/b",
            None,
            &[("GH_HOST", "github.example.com")]
        ));
        assert!(!is_sent("http://gitlab.example.com/a/b", None, &DECLARED));
    }
}
