//! What the services and people say, in one shape for all services. The store keeps these types as
//! JSON, so a field that is added needs a default, and a new format of the store.

mod change;
mod issue;
pub(crate) mod judgment;
mod project;
mod unite;

pub(crate) use self::change::{
    ChangeRequest, ChangeState, DraftSwitch, Person, Push, PushLog, Review, ReviewVerdict, Thread,
};
pub(crate) use self::issue::{Issue, IssueLink, Transition};
pub use self::project::ForgeKind;
pub(crate) use self::project::{ProjectIdentity, RawReply};
