//! What the clients of all services share: addresses, tokens, certificates, requests and replies.

pub(crate) mod address;
mod answer;
mod client;
pub(crate) mod credential;
pub(crate) mod shape;
pub(crate) mod trust;

pub(crate) use self::client::{Call, Client, Notify, RESUME, wait_for_limit};
