//! The certificate authorities that a site may be signed by.
//!
//! A company's server often has an authority of its own. Wherever `git` or another client was told
//! of it, it is trusted here too: in the platform's store, in `SSL_CERT_FILE` or `SSL_CERT_DIR`, or
//! in git's own settings.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git_rework_core::model::{Error, Result};
use git_rework_core::repo::git::command::Git;
use rustls_native_certs::{load_certs_from_paths, load_native_certs};
use ureq::tls::{Certificate, RootCerts};

pub(crate) const REMEDY: &str = "If the server has a private certificate authority, add that to \
    the system's store, or set SSL_CERT_FILE to its certificate in PEM form.";
/// Where Unix systems keep their authorities.
const SYSTEM_FOLDERS: [&str; 2] = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

/// The file that `SSL_CERT_FILE` names.
pub(crate) fn named_file() -> Option<PathBuf> {
    path_in("SSL_CERT_FILE")
}

/// Every authority that may sign `site`.
pub(super) fn authorities(site: &str) -> Result<RootCerts> {
    // The public ones are built in, for systems that have no store.
    let mut found = webpki_root_certs::TLS_SERVER_ROOT_CERTS.to_vec();
    // This reads the two variables if one is set, and else the platform's store.
    found.extend(load_native_certs().certs);
    if let Some(file) = named_file() {
        check_named_file(&file)?;
        // Tools such as conda point the variable at a bundle that lacks the company's authority.
        for folder in SYSTEM_FOLDERS {
            found.extend(load_certs_from_paths(None, Some(Path::new(folder))).certs);
        }
    }
    let file = path_in("GIT_SSL_CAINFO").or_else(|| git_setting("http.sslCAInfo", site));
    let folder = path_in("GIT_SSL_CAPATH").or_else(|| git_setting("http.sslCAPath", site));
    found.extend(load_certs_from_paths(file.as_deref(), folder.as_deref()).certs);
    Ok(found
        .iter()
        .map(|der| Certificate::from_der(der).to_owned())
        .into())
}

/// A mistyped path would otherwise show as a server that is not trusted.
fn check_named_file(file: &Path) -> Result<()> {
    let loaded = load_certs_from_paths(Some(file), None);
    if !loaded.certs.is_empty() {
        return Ok(());
    }
    let why = loaded
        .errors
        .first()
        .map(|error| format!(": {error}"))
        .unwrap_or_default();
    Err(Error::input(
        format!(
            "SSL_CERT_FILE names {}, which gives no certificate{why}",
            file.display()
        ),
        "Name a file in PEM form. `openssl x509 -inform der -in FILE` converts a binary one.",
    ))
}

fn path_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable)
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

/// A path from the user's or the system's git config. A repository's own has no say in whom a
/// token is trusted to.
fn git_setting(key: &str, site: &str) -> Option<PathBuf> {
    let no_repository = std::env::current_exe().ok()?.join("none");
    let git = Git::at(&no_repository).args(["config", "--type=path", "--get-urlmatch", key, site]);
    let printed = git.output().ok()?;
    Some(printed.trim().to_path().ok()?.to_owned())
}
