//! `sync`, `audit`, `classify` and `packet`, through the binary and against servers on loopback.

mod defects;
mod exposure;
mod reverts;
mod revisions;
mod rewriting;
mod rounds;
mod support;
