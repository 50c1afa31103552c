//! GitLab, through its REST API.

mod client;
pub(crate) mod replies;

pub(super) use self::client::Gitlab;
