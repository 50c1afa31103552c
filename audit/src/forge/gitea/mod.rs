//! Gitea and Forgejo, through their REST API.

mod client;
pub(crate) mod replies;

pub(super) use self::client::Gitea;
