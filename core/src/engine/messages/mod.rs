//! What commit messages say of themselves and of other commits.

mod lookup;
mod text;
mod topic;

pub use self::lookup::{Claim, Lookup};
pub use self::text::{
    Mentions, after, commit_ids, pattern, request_numbers, title, without_own_number,
};
pub use self::topic::{Topic, words};
