//! A token goes to its own host and nowhere else.

use std::path::Path;

use serde_json::json;

use crate::samples::{plain, troubled};
use crate::support::gitlab::RUNNERS_TOKEN;
use crate::support::{Forge, Response, Server, TOKEN};

fn all_bytes(path: &Path) -> Vec<u8> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| all_bytes(&entry.unwrap().path()))
            .collect(),
        Err(_) => std::fs::read(path).unwrap(),
    }
}

#[test]
fn no_token_reaches_a_file_a_command_line_or_the_output() {
    for mut project in [Forge::Github, Forge::Gitlab].map(troubled) {
        project.edit(|pull| pull.body = format!("Pasted by mistake: {TOKEN}"));
        let mut user = project.user();
        let trace = user.home().join("trace.log").display().to_string();
        user.variables
            .extend([("GIT_TRACE", trace.clone()), ("GIT_TRACE_CURL", trace)]);
        let verbosely = format!("{} -v", user.sync_line());
        let synced = user.run(&verbosely);
        let fetches = project.server.take_requests(".git/");
        let basic = fetches[0]
            .header("authorization")
            .strip_prefix("Basic ")
            .unwrap();
        project.server.always(
            "/api/",
            Response::new(401, json!({ "message": format!("{TOKEN} has expired") })),
        );
        let refused = user.run(&verbosely);
        assert_eq!(
            (synced.status.code(), refused.status.code()),
            (Some(0), Some(1))
        );

        let written = [
            all_bytes(user.home()),
            synced.stdout,
            synced.stderr,
            refused.stdout,
            refused.stderr,
        ]
        .concat();
        let written = String::from_utf8_lossy(&written);
        // The trace holds git's command lines.
        assert!(written.contains("built-in: git fetch") && written.contains("*** has expired"));
        assert!(
            [TOKEN, basic, RUNNERS_TOKEN]
                .iter()
                .all(|secret| !written.contains(secret))
        );
    }
}

#[test]
fn no_redirect_is_followed_by_the_client_or_by_git() {
    let elsewhere = Server::start(|_| Response::ok(json!([])));
    for (words, complaint) in [
        ("/api/", "redirects to http://127.0.0.1"),
        (".git/", "cannot fetch from"),
    ] {
        let mut project = plain(Forge::Gitlab, 1);
        let location = format!(
            "{}/shop/payments.git/info/refs?service=git-upload-pack",
            elsewhere.url
        );
        project
            .server
            .always(words, Response::new(302, "").with("location", location));
        project.user().says("sync --forge gitlab", 1, complaint);
    }
    assert_eq!(elsewhere.take_log().len(), 0);
}

#[test]
fn a_link_to_another_host_is_not_followed() {
    let elsewhere = Server::start(|_| Response::ok(json!([])));
    let mut project = plain(Forge::Gitlab, 3);
    let link = format!("<{}/api/v4/next>; rel=\"next\"", elsewhere.url);
    project
        .server
        .next("/issues?", [Response::ok(json!([])).with("link", link)]);
    project.synced();
    assert_eq!(
        (
            elsewhere.take_log().len(),
            project.server.take_requests("/issues?").len()
        ),
        (0, 2)
    );
}

#[test]
fn a_token_that_is_meant_for_another_host_is_held_back() {
    let mut project = plain(Forge::Gitlab, 1);
    let mut user = project.user();
    user.variables
        .push(("GITLAB_HOST", "gitlab.example.com".to_owned()));
    user.says(
        &user.sync_line(),
        1,
        "The token was not sent, as it is meant for gitlab.example.com",
    );
    assert_eq!(
        project.server.take_requests("/")[0].header("authorization"),
        ""
    );
}

#[test]
fn a_token_with_a_line_break_inside_is_refused() {
    let mut project = plain(Forge::Gitlab, 0);
    let mut user = project.user();
    user.variables = vec![("GITLAB_TOKEN", "one\nX-Other: two".to_owned())];
    user.says(
        &user.sync_line(),
        1,
        "GITLAB_TOKEN holds characters that no token has",
    );
}

#[test]
fn verbose_shows_each_request_without_its_token() {
    for forge in [Forge::Github, Forge::Gitlab] {
        let mut project = troubled(forge);
        let user = project.user();
        let told = String::from_utf8(user.run(&format!("{} -v", user.sync_line())).stderr).unwrap();
        let requests = told.lines().filter(|line| line.contains(": status 200, "));
        assert_eq!(
            requests.count(),
            project.server.take_requests("/api/").len(),
            "{told}"
        );
        assert!(told.contains(&format!(
            "git fetch {}/shop/payments.git",
            project.server.url
        )));
        assert!(!told.contains(TOKEN), "{told}");
    }
}
