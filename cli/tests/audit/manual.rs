//! What `docs/audit.md` says is so.

use crate::samples::troubled;
use crate::support::{Forge, Response};

fn manual() -> String {
    std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/audit.md")).unwrap()
}

#[test]
fn every_command_runs() {
    let mut project = troubled(Forge::Gitlab);
    project.server.always("/api/v1/", Response::new(404, ""));
    let user = project.user();
    let source = project.repo.path();
    user.git(&[
        "fetch",
        "--quiet",
        source.to_str().unwrap(),
        "+refs/pull/*:refs/pull/*",
    ]);
    let manual = manual();
    let lines: Vec<_> = manual
        .lines()
        .filter_map(|line| line.strip_prefix("git rework ")?.split('#').next())
        .collect();
    assert!(lines.len() > 10);
    for line in lines {
        let output = user.bare_command(line).output().unwrap();
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn every_field_is_explained() {
    let user = troubled(Forge::Github).synced();
    let manual = manual();
    let record = user.records().remove(0);
    let audit = user.json("audit");
    let measures = ["rewriting", "reverts", "rounds", "reopens"].map(|name| &audit["all"][name]);
    let others = [
        &record,
        &audit,
        &audit["cohorts"][0],
        &audit["exclusions"],
        &audit["reopened_defects"][0],
    ];
    for name in measures
        .into_iter()
        .chain(others)
        .flat_map(|object| object.as_object().unwrap().keys())
    {
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
}
