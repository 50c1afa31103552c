//! What a program can learn from an error.

use std::error::Error as _;
use std::io;

use git_rework_lib::{ErrorKind, Options, analyze};
use testkit::Repo;

#[test]
fn an_error_has_a_kind_and_keeps_its_source() {
    let mut repo = Repo::default();
    repo.idle(0);
    let path = repo.path();
    let error_with = |change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        analyze(&path, &options).unwrap_err()
    };

    assert_eq!(
        error_with(|options| options.window = Some(0)).kind(),
        ErrorKind::Input
    );
    let no_such_branch = error_with(|options| options.rev = Some("gone".into()));
    assert_eq!(no_such_branch.kind(), ErrorKind::Repository);

    let no_such_file = error_with(|options| options.config = Some("gone.toml".into()));
    assert_eq!(no_such_file.kind(), ErrorKind::Io);
    let source = no_such_file
        .source()
        .unwrap()
        .downcast_ref::<io::Error>()
        .unwrap();
    assert_eq!(source.kind(), io::ErrorKind::NotFound);
}
