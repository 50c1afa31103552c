//! Which service to ask, and which token may go to it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};
use url::Url;

use super::address::{checked_project, host, is_github_cloud, is_loopback, site};
use super::credential::{Credential, basic, token};
use super::{Client, Environment};
use git_rework_core::model::{Error, Result};
use git_rework_core::repo::address::Address;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ForgeKind {
    Github,
    Gitlab,
    /// Forgejo too.
    Gitea,
}

impl ForgeKind {
    /// The variables that say which host the token is for.
    fn host_variables(self) -> &'static [&'static str] {
        match self {
            Self::Github => &["GH_HOST", "GITHUB_SERVER_URL"],
            Self::Gitlab => &["GITLAB_HOST", "CI_SERVER_URL"],
            Self::Gitea => &["GITEA_INSTANCE_URL"],
        }
    }

    fn scopes(self) -> &'static str {
        match self {
            Self::Github => "may read contents, issues and pull requests",
            Self::Gitlab => "has the scopes read_api and read_repository",
            Self::Gitea => "has the scopes read:repository and read:issue",
        }
    }
}

/// What the user said outright. The rest comes from the `origin` remote.
#[derive(Clone, Debug, Default)]
pub struct Named {
    pub forge: Option<ForgeKind>,
    pub url: Option<String>,
    pub project: Option<String>,
}

/// Where git fetches from.
pub(crate) struct GitRemote {
    pub url: String,
    credential: Credential,
}

impl GitRemote {
    pub fn header(&self) -> Option<String> {
        self.credential
            .header()
            .map(|value| format!("Authorization: {value}"))
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }

    pub fn redact(&self, text: &str) -> String {
        self.credential.redact(text)
    }
}

pub(crate) struct Source {
    pub forge: ForgeKind,
    /// The web address, without a final slash.
    pub site: String,
    pub project: String,
    pub(super) credential: Credential,
}

impl Source {
    pub fn resolve(
        named: &Named,
        origin: Option<&str>,
        environment: Environment<'_>,
    ) -> Result<Self> {
        let origin = origin
            .and_then(Address::parse)
            .filter(Address::is_on_a_host);
        let unknown = |what: &str| {
            let cause = format!("no `origin` remote on a host says which {what} this is");
            Error::input(cause, "Give --forge, --url and --project.")
        };
        let public = named.forge.and_then(|forge| match forge {
            ForgeKind::Github => Some("https://github.com".to_owned()),
            ForgeKind::Gitlab => Some("https://gitlab.com".to_owned()),
            ForgeKind::Gitea => None,
        });
        let typed = named
            .url
            .clone()
            .or_else(|| origin.as_ref()?.site())
            .or(public);
        let site = site(&typed.ok_or_else(|| unknown("site"))?)?;
        let from_origin = || {
            // A service may live in a folder of its host.
            let folder = Url::parse(&site).ok()?.path().trim_matches('/').to_owned() + "/";
            let path = origin.as_ref()?.project();
            Some(path.strip_prefix(&folder).unwrap_or(path).to_owned())
        };
        let project = checked_project(
            &named
                .project
                .clone()
                .or_else(from_origin)
                .ok_or_else(|| unknown("project"))?,
        )?;
        let forge = named
            .forge
            .or_else(|| recognise(&site, environment))
            .ok_or_else(|| {
                Error::input(
                    format!("cannot tell which service {site} runs"),
                    "Give --forge github, gitlab or gitea.",
                )
            })?;
        let credential = credential(forge, &site, named.url.is_some(), environment)?;
        Ok(Self {
            forge,
            site,
            project,
            credential,
        })
    }

    /// `name` is the project's present name, which a rename may have made differ from the one asked for.
    pub fn git_remote(&self, name: &str) -> Result<GitRemote> {
        let header = |token: &str| match self.forge {
            ForgeKind::Github => basic("x-access-token", token),
            ForgeKind::Gitlab => basic("oauth2", token),
            ForgeKind::Gitea => format!("token {token}"),
        };
        let credential = Credential::new(self.credential.token.clone(), header, String::new());
        Ok(GitRemote {
            url: format!("{}/{}.git", self.site, checked_project(name)?),
            credential,
        })
    }
}

/// The host for which the environment says that a forge's token is meant.
fn declared_host(forge: ForgeKind, environment: Environment<'_>) -> Option<String> {
    forge
        .host_variables()
        .iter()
        .find_map(|name| host(&site(&environment(name)?).ok()?))
}

fn recognise(site: &str, environment: Environment<'_>) -> Option<ForgeKind> {
    use ForgeKind::{Gitea, Github, Gitlab};
    let name = host(site)?;
    let by_name = match name.split('.').next() {
        _ if is_github_cloud(site) => Some(Github),
        Some("github") => Some(Github),
        Some("gitlab") => Some(Gitlab),
        Some("gitea" | "forgejo" | "codeberg") => Some(Gitea),
        _ => None,
    };
    // Gitea's workflows set GitHub's variables too, so those come last.
    let declared = || {
        [Gitea, Gitlab, Github]
            .into_iter()
            .find(|&kind| declared_host(kind, environment) == host(site))
    };
    let by_asking = || {
        let client = Client::new(site.to_owned(), Credential::default(), &|_| ());
        let answers = |path| {
            client
                .probe(path)
                .is_some_and(|answer| answer.json.is_some() && answer.status != 404)
        };
        let paths = [
            (Gitea, "/api/v1/version"),
            (Gitlab, "/api/v4/version"),
            (Github, "/api/v3/meta"),
        ];
        paths
            .into_iter()
            .find(|(_, path)| answers(path))
            .map(|(kind, _)| kind)
    };
    by_name.or_else(by_asking).or_else(declared)
}

/// A remote's host is whatever a repository was cloned from, so that alone never earns it a token.
fn credential(
    forge: ForgeKind,
    site: &str,
    is_named: bool,
    environment: Environment<'_>,
) -> Result<Credential> {
    let is_public = site.starts_with("https:")
        && match forge {
            ForgeKind::Github => is_github_cloud(site),
            ForgeKind::Gitlab => host(site).as_deref() == Some("gitlab.com"),
            ForgeKind::Gitea => false,
        };
    let variables: &[&str] = match forge {
        ForgeKind::Github if is_public => &["GH_TOKEN", "GITHUB_TOKEN"],
        ForgeKind::Github => &[
            "GH_ENTERPRISE_TOKEN",
            "GITHUB_ENTERPRISE_TOKEN",
            "GH_TOKEN",
            "GITHUB_TOKEN",
        ],
        ForgeKind::Gitlab => &["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"],
        ForgeKind::Gitea => &["GITEA_TOKEN"],
    };
    let (variable, host_variable) = (variables[0], forge.host_variables()[0]);
    let declared = declared_host(forge, environment);
    // Whoever keeps a token for an Enterprise Server apart has the other one for github.com.
    let has_own_token = forge == ForgeKind::Github && environment("GH_ENTERPRISE_TOKEN").is_some();
    let is_meant = match &declared {
        _ if is_public && has_own_token && environment("GH_HOST").is_some() => true,
        // The site is reached without encryption only if the user wrote it so.
        Some(declared) => {
            let is_written_so = || {
                forge
                    .host_variables()
                    .iter()
                    .filter_map(|name| environment(name))
                    .any(|url| url.starts_with("http:"))
            };
            host(site).as_ref() == Some(declared)
                && (site.starts_with("https:") || is_named || is_loopback(site) || is_written_so())
        }
        None => is_public || is_named || is_loopback(site),
    };
    let found = token(environment, variables)?;
    let advice = match declared {
        _ if is_meant || found.is_none() => {
            format!("Set {variable} to a token that {}.", forge.scopes())
        }
        Some(other) => format!(
            "The token was not sent, as it is meant for {other}. Set {host_variable}={site}."
        ),
        None => format!(
            "The token was not sent, as it may be meant for another host. To send it, give --url {site}."
        ),
    };
    let scheme = if forge == ForgeKind::Gitea {
        "token"
    } else {
        "Bearer"
    };
    Ok(Credential::new(
        found.filter(|_| is_meant),
        |token| format!("{scheme} {token}"),
        advice,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(origin: &str, url: Option<&str>, variables: &[(&str, &str)]) -> Source {
        let environment = |name: &str| {
            variables
                .iter()
                .find(|(key, _)| *key == name)
                .map(|(_, to)| (*to).to_owned())
        };
        Source::resolve(
            &Named {
                url: url.map(str::to_owned),
                ..Named::default()
            },
            Some(origin),
            &environment,
        )
        .unwrap()
    }

    #[test]
    fn the_origin_names_the_service() {
        let source = resolve("git@gitlab.com:shop/team/pay.git", None, &[]);
        assert_eq!(
            (source.forge, &*source.project),
            (ForgeKind::Gitlab, "shop/team/pay")
        );
        let source = resolve(
            "https://gitea.example.com/git/shop/pay",
            Some("gitea.example.com/git/api/v1/"),
            &[],
        );
        assert_eq!(
            (&*source.site, &*source.project),
            ("https://gitea.example.com/git", "shop/pay")
        );
        assert_eq!(
            site("https://api.github.com/graphql").unwrap(),
            "https://github.com"
        );
    }

    #[test]
    fn a_token_goes_only_where_it_is_meant_for() {
        let is_sent = |origin, url, more: &[_]| {
            let tokens = [("GITLAB_TOKEN", "secret"), ("GH_TOKEN", "secret")];
            resolve(origin, url, &[more, &tokens].concat())
                .credential
                .header()
                .is_some()
        };
        let (own, declared) = (
            "https://gitlab.example.com/a/b",
            [("GITLAB_HOST", "gitlab.example.com")],
        );
        assert!(
            is_sent("git@github.com:a/b", None, &[]) && is_sent("git@gitlab.com:a/b", None, &[])
        );
        assert!(
            is_sent(own, None, &declared) && is_sent(own, Some("https://gitlab.example.com"), &[])
        );
        assert!(!is_sent(own, None, &[]) && !is_sent("git@github.example.com:a/b", None, &[]));
        assert!(!is_sent("git@gitlab.com:a/b", None, &declared));
        let enterprise = [
            ("GH_HOST", "github.example.com"),
            ("GH_ENTERPRISE_TOKEN", "other"),
        ];
        assert!(
            is_sent("git@github.com:a/b", None, &enterprise)
                && !is_sent("git@github.com:a/b", None, &enterprise[..1])
        );
        assert!(!is_sent("http://gitlab.example.com/a/b", None, &declared));
    }

    #[test]
    fn odd_addresses_are_refused_without_being_quoted() {
        assert!(
            !site("https://me:secret@example.com")
                .unwrap_err()
                .to_string()
                .contains("secret")
        );
        assert!(
            ["a", "a/../b", "a/b?x", "a//b"]
                .iter()
                .all(|name| checked_project(name).is_err())
        );
    }
}
