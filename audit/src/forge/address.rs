//! The addresses of sites and the names of projects, as people type them.

use url::{Host, Url};

use git_rework_core::model::{Error, Result};

/// A site's web address, also from the address of its API or from a bare host.
pub(super) fn site(typed: &str) -> Result<String> {
    let invalid = |why: &str| {
        Error::input(
            format!("the service's address {why}"),
            "Write it as https://git.example.com.",
        )
    };
    let typed = if typed.contains("://") {
        typed.trim().to_owned()
    } else {
        format!("https://{}", typed.trim())
    };
    let url = Url::parse(&typed)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| invalid("is no web address"))?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err(invalid(
            "holds a login or a query, but tokens are taken only from the environment",
        ));
    }
    let path = url.path().trim_end_matches('/');
    let api_paths = ["/api/v1", "/api/v3", "/api/v4", "/api/graphql", "/graphql"];
    let path = api_paths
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

pub(super) fn checked_project(typed: &str) -> Result<String> {
    let path = typed.trim().trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..")
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
    };
    if path.contains('/') && path.split('/').all(is_name) {
        return Ok(path.to_owned());
    }
    Err(Error::input(
        "the project's name is not of the form OWNER/NAME",
        "Give one such as `--project shop/payments`.",
    ))
}

pub(super) fn host(site: &str) -> Option<String> {
    Url::parse(site).ok()?.host_str().map(str::to_owned)
}

pub(super) fn is_github_cloud(site: &str) -> bool {
    host(site).is_some_and(|host| {
        matches!(&*host, "github.com" | "api.github.com") || host.ends_with(".ghe.com")
    })
}

pub(super) fn is_loopback(site: &str) -> bool {
    Url::parse(site).is_ok_and(|url| match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    })
}
