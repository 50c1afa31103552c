//! What the targets in `fuzz/` run: each of our own parsers, on any bytes. None may panic.

use std::path::Path;

use crate::engine::attribution::notes::Note;
use crate::engine::changes::commits::CommitChange;
use crate::engine::published::{self, Traced};
use crate::engine::reverts::explicit;
use crate::engine::{fixes, history, messages};
use crate::model::ObjectId;
use crate::pipeline::labels::Labels;
use crate::repo::cache::{Cache, Key};
use crate::repo::config::FixWords;
use crate::repo::config::rules::Rules;
use crate::repo::git::Commit;
use crate::repo::{generated, text, typed_file};

/// A commit's headers and message.
pub fn messages(bytes: &[u8]) {
    let id = ObjectId::from_bytes(&[1; 20]).expect("an id has 20 bytes");
    let Some(commit) = Commit::parse(id, &[format!("tree {id}\n").as_bytes(), bytes].concat())
    else {
        return;
    };
    let found = Rules::default().attribute(&commit, &[]);
    assert_eq!(found.role.is_agent(), !found.agents.is_empty());
    assert!(
        explicit::claims(&commit.message)
            .iter()
            .all(|group| !group.is_empty())
    );
    history::landed_request(&commit);
    explicit::is_titled_revert(&commit.message);
    explicit::owns_up(&commit.message, &commit, None);
    fixes::declared_origins(&commit.message);
    fixes::title_sense(messages::title(&commit.message));
    published::rules::attribute(&commit);
    FixWords::default().is_in(commit.subject());
}

/// A git-ai note.
pub fn notes(bytes: &[u8]) {
    let Some(note) = Note::parse(bytes) else {
        return;
    };
    assert!(note.contributors(|_| true).is_sorted());
    for writer in bytes
        .split(|&byte| byte == b'\n')
        .filter_map(|path| note.writers(&path.into()))
    {
        let _ = [0, 1, u32::MAX - 1].map(writer);
    }
}

/// A labels file.
pub fn labels(bytes: &[u8]) {
    let applied = Labels::parse(Path::new("labels.csv"), &typed_file::decode(bytes))
        .and_then(|labels| labels.verify(|_| false));
    assert!(
        applied
            .err()
            .is_none_or(|error| error.cause().starts_with("labels.csv"))
    );
}

/// A file's content: as a notebook, and as anything that may show that a tool wrote it.
pub fn files(bytes: &[u8]) {
    for path in ["a.ipynb", "a.js", "a.yml", "a.html", "a.md"].map(str::as_bytes) {
        let text = text::of(path, bytes.to_vec().into());
        generated::is_generated(path, &text);
        generated::is_lfs_pointer(&text);
    }
}

/// A cache file, and an entry of each kind.
pub fn cache(bytes: &[u8]) {
    Cache::from_bytes(bytes.to_vec()).get::<CommitChange>(Key::of(&0));
    let _ = postcard::from_bytes::<CommitChange>(bytes);
    let _ = postcard::from_bytes::<Option<Note>>(bytes);
    let _ = postcard::from_bytes::<Traced>(bytes);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    const PIECES: &str = "(\n|\n\n|\r|  |Agent: |Co-authored-by:|Made with |Revert \"|revert\\(|commit,role\n|a1b2c3d|1-9|[<>\"#;,:]|İ|🤖|\\PC){0,12}";

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn no_parser_panics(text in PIECES, stray: Vec<u8>) {
            let note = format!("{text}\n---\n{{\"schema_version\": \"authorship/3.0\"}}");
            for bytes in [text.as_bytes(), note.as_bytes(), &stray] {
                super::messages(bytes);
                super::notes(bytes);
                super::labels(bytes);
                super::files(bytes);
                super::cache(bytes);
            }
        }
    }
}
