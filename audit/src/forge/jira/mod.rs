//! Jira Cloud and Data Center, as a source of defects.

mod client;
pub(crate) mod replies;

pub(crate) use self::client::Jira;
