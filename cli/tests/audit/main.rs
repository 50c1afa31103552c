//! `sync`, `audit`, `classify` and `packet`, through the binary and against servers on loopback.

mod certificates;
mod classify;
mod cohorts;
mod defects;
mod exposure;
mod gitea;
mod github;
mod gitlab;
mod jira;
mod manual;
mod network;
mod note;
mod pages;
mod pulls;
mod reverts;
mod revisions;
mod rewriting;
mod rounds;
mod samples;
mod store;
mod support;
mod tokens;
