//! Notes, warnings and errors, on stderr.

use std::io::{self, Write};

use git_rework_core::model::Finding;
use git_rework_core::model::finding::Gravity;
use git_rework_core::model::words::count;
use tracing_subscriber::fmt::format::FmtSpan;

use crate::failure::{Failure, Outcome};
use crate::render::terminal::inert;

/// Prints one line on stderr. If stderr is closed there is nobody to tell.
pub fn tell(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {}", inert(message));
}

/// From here on, tells each stage's time when it ends, and each request.
pub fn tell_stages() {
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .with_level(false)
        // With stderr closed there is nobody to tell.
        .log_internal_errors(false)
        .init();
}

/// Tells the findings that belong beside any output.
pub fn warn(findings: &[Finding]) {
    for finding in findings {
        match finding.kind.gravity() {
            Gravity::Doubt => tell("warning", &finding.to_string()),
            Gravity::Notice => tell("note", &finding.to_string()),
            Gravity::Advice => {}
        }
    }
}

/// Fails if there is a doubt about the data.
pub fn insist(findings: &[Finding]) -> Outcome {
    let doubts = findings.iter().filter(|finding| finding.is_doubt).count();
    if doubts == 0 {
        return Ok(());
    }
    Err(Failure::new(
        format!("--strict found {} about the data", count(doubts, "doubt")),
        "Each one above names its remedy.",
    ))
}
