//! What the target in `fuzz/` runs: the readers of each service's replies. None may panic.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::forge::web::shape;
use crate::forge::{gitea, github, gitlab, jira};

/// A JSON list: a change request or an issue of any service, and then the list that goes with it.
pub fn replies(bytes: &[u8]) {
    let Ok(json) = serde_json::from_slice::<Value>(bytes) else {
        return;
    };
    let subject = &json[0];
    let list = &json[1];
    if let Some(pull) = read::<github::replies::PullNode>(subject) {
        pull.into_change("R").ready_at();
    }
    if let Some(issue) = read::<github::replies::IssueNode>(subject) {
        issue.into_issue("R");
    }
    if let Some(request) = read::<gitlab::replies::MergeRequest>(subject) {
        request
            .into_change(read(list).unwrap_or_default())
            .ready_at();
    }
    if let Some(issue) = read::<gitlab::replies::IssueReply>(subject) {
        let notes: Vec<gitlab::replies::DiscussionNote> = read(list).unwrap_or_default();
        issue.into_issue(notes.iter().filter_map(|note| note.transition()).collect());
    }
    if let Some(pull) = read::<gitea::replies::PullReply>(subject) {
        pull.into_change(read(list).unwrap_or_default(), &["WIP:".to_owned()])
            .ready_at();
    }
    if let Some(issue) = read::<gitea::replies::IssueReply>(subject) {
        issue.into_issue(read(list).unwrap_or_default(), 1);
    }
    if let Some(issue) = read::<jira::replies::IssueReply>(subject) {
        let issue = issue.into_issue(read(list), &Default::default());
        assert!(
            issue
                .transitions
                .is_sorted_by_key(|transition| transition.at)
        );
    }
}

fn read<T: DeserializeOwned>(reply: &Value) -> Option<T> {
    shape::parse("a reply", reply).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    const TIME: &str = "2026-03-01T12:00:00Z";

    #[test]
    fn no_odd_value_in_any_field_makes_a_reader_panic() {
        let subject = json!({
            "number": 1, "iid": 1, "title": "WIP: a", "body": "", "description": null,
            "state": "closed", "merged": true, "user": null, "author": null, "labels": [],
            "head": { "label": "a", "sha": "" }, "source_branch": "a", "created_at": TIME,
            "updated_at": TIME, "merged_at": null, "merge_commit_sha": null, "merge_base": "",
            "sha": null,
        });
        let push = r#"{"is_force_push":true,"commit_ids":[]}"#;
        let list = json!([{ "type": "pull_push", "created_at": TIME, "body": push }]);
        for field in subject.as_object().unwrap().keys() {
            for odd in [Value::Null, json!(-1), json!("İ"), json!([null]), json!({})] {
                let mut altered = subject.clone();
                altered[field] = odd;
                super::replies(json!([altered, list]).to_string().as_bytes());
            }
        }
        assert!(super::read::<super::gitea::replies::PullReply>(&subject).is_some());
    }
}
