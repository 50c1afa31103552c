//! GitHub and GitHub Enterprise, through GraphQL.

mod client;
mod graphql;
pub(crate) mod replies;

pub(super) use self::client::Github;
