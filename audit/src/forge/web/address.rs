//! The addresses of sites and the names of projects, as people type them.

use git_rework_core::model::{Error, Result};
use url::{Host, Url};

const API_PATHS: [&str; 5] = ["/api/v1", "/api/v3", "/api/v4", "/api/graphql", "/graphql"];
/// Hosts that only serve SSH on port 443, each with the site that it belongs to.
const SSH_HOSTS: [(&str, &str); 2] = [
    ("ssh.github.com", "https://github.com"),
    ("altssh.gitlab.com", "https://gitlab.com"),
];

/// A site's web address, also from the address of its API or from a bare host.
pub(crate) fn site(typed: &str) -> Result<String> {
    let scheme = if typed.contains("://") {
        ""
    } else {
        "https://"
    };
    let url = Url::parse(&format!("{scheme}{}", typed.trim()))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| invalid_site("is no web address"))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(invalid_site(
            "holds a login or a query, but tokens are taken only from the environment",
        ));
    }
    if let Some((_, site)) = SSH_HOSTS
        .iter()
        .find(|(host, _)| url.host_str() == Some(host))
    {
        return Ok((*site).to_owned());
    }
    let path = url.path().trim_end_matches('/');
    let path = API_PATHS
        .iter()
        .find_map(|api| path.strip_suffix(api))
        .unwrap_or(path);
    let site = url.origin().ascii_serialization() + path;
    Ok(if is_github_cloud(&site) {
        site.replacen("://api.", "://", 1)
    } else {
        site
    })
}

/// The address is not quoted, as it may hold a password.
fn invalid_site(why: &str) -> Error {
    Error::input(
        format!("the service's address {why}"),
        "Write it as https://git.example.com.",
    )
}

/// A project's name that is safe to put into a URL.
pub(crate) fn checked_project(typed: &str) -> Result<String> {
    let path = typed.trim().trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    if path.contains('/') && path.split('/').all(is_name) {
        return Ok(path.to_owned());
    }
    Err(Error::input(
        "the project's name is not of the form OWNER/NAME",
        "Give one such as `--project shop/payments`.",
    ))
}

fn is_name(part: &str) -> bool {
    !matches!(part, "" | "." | "..")
        && part
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

pub(crate) fn host(site: &str) -> Option<String> {
    Url::parse(site).ok()?.host_str().map(str::to_owned)
}

pub(crate) fn is_github_cloud(site: &str) -> bool {
    host(site).is_some_and(|host| {
        matches!(&*host, "github.com" | "api.github.com") || host.ends_with(".ghe.com")
    })
}

pub(crate) fn is_loopback(site: &str) -> bool {
    Url::parse(site).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_api_address_names_its_site() {
        assert_eq!(
            site("https://api.github.com/graphql").unwrap(),
            "https://github.com"
        );
    }

    #[test]
    fn odd_addresses_are_refused_without_being_quoted() {
        assert!(
            !site("https://me:secret@example.com")
                .unwrap_err()
                .to_string()
                .contains("secret")
        );
        for name in ["a", "a/../b", "a/b?x", "a//b"] {
            assert!(checked_project(name).is_err(), "{name}");
        }
    }
}
