//! A server that is signed by a private certificate authority.

use serde_json::json;

use crate::samples::add_change;
use crate::support::tls::PrivateCertificate;
use crate::support::{Forge, Project};

fn served_with(certificate: &PrivateCertificate) -> Project {
    let mut project = Project::served(Forge::Gitlab, Some(certificate));
    add_change(&mut project);
    project
}

#[test]
fn an_unknown_authority_is_named_at_once_and_gets_no_token() {
    let mut project = served_with(&PrivateCertificate::make());
    let user = project.user();
    user.says("sync --forge gitlab", 1, "is not trusted");
    assert_eq!(project.server.connections(), 1);
    user.says("sync", 1, "set SSL_CERT_FILE");
    assert_eq!(project.server.take_log().len(), 0);
}

#[test]
fn the_authority_is_trusted_wherever_git_or_openssl_was_told_of_it() {
    let certificate = PrivateCertificate::make();
    let authority = certificate.authority().display().to_string();
    let mut project = served_with(&certificate);
    for variable in [Some("SSL_CERT_FILE"), Some("GIT_SSL_CAINFO"), None] {
        let mut user = project.user();
        match variable {
            Some(name) => user.variables.push((name, authority.clone())),
            None => {
                let key = format!("http.{}.sslCAInfo", project.server.url);
                user.git(&["config", "--global", &key, &authority]);
            }
        }
        project.sync(&user);
        assert_eq!(user.column("status"), json!(["measured"]), "{variable:?}");
    }
}

#[test]
fn a_repositorys_own_config_names_no_authority() {
    let certificate = PrivateCertificate::make();
    let mut project = served_with(&certificate);
    let user = project.user();
    user.git(&[
        "config",
        "http.sslCAInfo",
        certificate.authority().to_str().unwrap(),
    ]);
    user.says("sync --forge gitlab", 1, "is not trusted");
}

#[test]
fn a_file_that_holds_no_certificate_is_named() {
    let mut project = served_with(&PrivateCertificate::make());
    let mut user = project.user();
    user.variables
        .push(("SSL_CERT_FILE", "company.pem".to_owned()));
    user.says(
        "sync --forge gitlab",
        1,
        "SSL_CERT_FILE names company.pem, which gives no",
    );
}
