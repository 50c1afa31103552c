//! Clients for the services that hold change requests and issues.
//!
//! Each service has a folder. Its `replies` declares what the service sends and turns that into
//! [facts](crate::facts), and its client asks. To add a forge, implement [`Forge`] in such a
//! folder, and name it in [`ForgeKind`] and in [`connect`].

pub(crate) mod gitea;
pub(crate) mod github;
pub(crate) mod gitlab;
pub(crate) mod jira;
mod remote;
mod service;
mod tracker;
pub(crate) mod web;

use git_rework_core::model::Result;
use git_rework_core::repo::config::audit::AuditRules;

pub(crate) use self::remote::{GitRemote, run_fetch};
pub use self::service::NamedProject;
pub(crate) use self::service::{Service, kind_by_host_name};
pub(crate) use self::tracker::{Forge, Listed, Tracker};
use self::web::Notify;
use crate::facts::ForgeKind;

pub(crate) fn connect<'a>(
    service: &Service,
    rules: &'a AuditRules,
    notify: Notify<'a>,
) -> Result<Box<dyn Forge + 'a>> {
    Ok(match service.forge {
        ForgeKind::Github => Box::new(github::Github::new(service, notify)?),
        ForgeKind::Gitlab => Box::new(gitlab::Gitlab::new(service, notify)?),
        ForgeKind::Gitea => Box::new(gitea::Gitea::new(service, &rules.draft_prefixes, notify)?),
    })
}
