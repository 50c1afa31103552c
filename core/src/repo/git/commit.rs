//! Commits, parsed as leniently as git does, and the mailmap.

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use rustc_hash::FxHashSet;

use crate::model::{ObjectId, Time, limits};

/// What is needed of a commit. Its text is UTF-8, whatever it was written in.
#[derive(Clone, Debug)]
pub struct Commit {
    pub id: ObjectId,
    pub tree: ObjectId,
    /// Each parent once, in order.
    pub parents: Vec<ObjectId>,
    /// Whether it was made with several parents, even if they are all the same commit.
    pub is_merge: bool,
    /// The committer date. One that cannot be read counts as 1970.
    pub date: Time,
    pub author_name: String,
    pub author_address: String,
    /// One that cannot be read counts as 1970.
    pub author_date: Time,
    pub committer_name: String,
    pub committer_address: String,
    pub message: String,
}

/// A commit's headers, as they stand in it.
#[derive(Default)]
struct Headers<'a> {
    tree: Option<ObjectId>,
    parents: Vec<ObjectId>,
    author: Option<&'a [u8]>,
    committer: Option<&'a [u8]>,
    encoding: Option<&'static Encoding>,
}

impl<'a> Headers<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        let mut headers = Self::default();
        for (key, value) in text.lines().filter_map(|line| split_at(b' ', line)) {
            match key {
                b"tree" => headers.tree = headers.tree.or(ObjectId::from_hex(value)),
                b"parent" => headers.parents.push(ObjectId::from_hex(value)?),
                b"author" => headers.author = headers.author.or(Some(value)),
                b"committer" => headers.committer = headers.committer.or(Some(value)),
                b"encoding" => headers.encoding = Encoding::for_label(value),
                _ => {}
            }
        }
        Some(headers)
    }

    fn decode(&self, bytes: &[u8]) -> String {
        let encoding = self.encoding.unwrap_or(UTF_8).output_encoding();
        let (text, _) = encoding.decode_without_bom_handling(bytes);
        text.into_owned()
    }
}

impl Commit {
    /// `None` if it names no tree, or a parent that is no id.
    pub fn parse(id: ObjectId, raw: &[u8]) -> Option<Self> {
        let (headers, message) = raw.split_once_str("\n\n").unwrap_or((raw, b""));
        let headers = Headers::parse(headers)?;
        let message = &message[..message.len().min(limits::MESSAGE_BYTES)];
        let (name, address) = name_and_address(headers.author.unwrap_or_default());
        let (committer_name, committer_address) =
            name_and_address(headers.committer.unwrap_or_default());
        Some(Self {
            id,
            tree: headers.tree?,
            is_merge: headers.parents.len() > 1,
            date: headers.committer.and_then(date).unwrap_or_default(),
            author_name: headers.decode(name),
            author_address: headers.decode(address),
            author_date: headers.author.and_then(date).unwrap_or_default(),
            committer_name: headers.decode(committer_name),
            committer_address: headers.decode(committer_address),
            message: headers.decode(message.trim_start_with(|c| c == '\n')),
            parents: without_repeats(headers.parents),
        })
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// Whether both have one author, by name or by address.
    pub fn has_author_of(&self, other: &Self) -> bool {
        is_same(&self.author_name, &other.author_name)
            || is_same(&self.author_address, &other.author_address)
    }

    pub fn is_committed_by_its_author(&self) -> bool {
        is_same(&self.author_name, &self.committer_name)
            || is_same(&self.author_address, &self.committer_address)
    }

    /// Whether both have one committer, by name or by address.
    pub fn has_committer_of(&self, other: &Self) -> bool {
        is_same(&self.committer_name, &other.committer_name)
            || is_same(&self.committer_address, &other.committer_address)
    }
}

fn is_same(ours: &str, theirs: &str) -> bool {
    !ours.is_empty() && ours.eq_ignore_ascii_case(theirs)
}

fn without_repeats(mut ids: Vec<ObjectId>) -> Vec<ObjectId> {
    if ids.len() > 1 {
        let mut seen = FxHashSet::default();
        ids.retain(|&id| seen.insert(id));
    }
    ids
}

/// What stands before and after the first `separator`. A search for a string costs more to set up.
fn split_at(separator: u8, text: &[u8]) -> Option<(&[u8], &[u8])> {
    let position = text.find_byte(separator)?;
    Some((&text[..position], &text[position + 1..]))
}

fn name_and_address(signature: &[u8]) -> (&[u8], &[u8]) {
    let (name, rest) = split_at(b'<', signature).unwrap_or((signature, b""));
    (
        name.trim_ascii(),
        split_at(b'>', rest).map_or(&[], |(address, _)| address.trim_ascii()),
    )
}

fn date(signature: &[u8]) -> Option<Time> {
    let moment = &signature[signature.rfind_byte(b'>')? + 1..];
    let seconds = moment.fields().next()?;
    Some(Time::from_seconds(seconds.to_str().ok()?.parse().ok()?))
}

/// The contents of a `.mailmap`.
#[derive(Default)]
pub struct Mailmap(gix::mailmap::Snapshot);

impl Mailmap {
    pub fn parse(text: &[u8]) -> Self {
        Self(gix::mailmap::Snapshot::from_bytes(text))
    }

    /// The proper name and address of an identity.
    pub fn resolve(&self, name: &str, address: &str) -> (String, String) {
        if self.0.iter().next().is_none() {
            return (name.to_owned(), address.to_owned());
        }
        let signature = gix::actor::SignatureRef {
            name: name.into(),
            email: address.into(),
            time: "0 +0000",
        };
        let proper = self.0.resolve_cow(signature);
        (proper.name.to_string(), proper.email.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(headers: &[u8], message: &[u8]) -> Commit {
        let id = "1".repeat(40);
        Commit::parse(
            id.parse().unwrap(),
            &[b"tree ", id.as_bytes(), b"\n", headers, b"\n\n", message].concat(),
        )
        .unwrap()
    }

    #[test]
    fn malformed_signatures_keep_what_can_be_read() {
        let commit = parse(
            b"author Ann <a@x> <b@x> 5 +9999\ncommitter <>77 -071500",
            b"Add\r\n\nbody",
        );
        assert_eq!(
            (&*commit.author_name, &*commit.author_address),
            ("Ann", "a@x")
        );
        assert_eq!((commit.date.seconds(), commit.subject()), (77, "Add"));
        assert_eq!(parse(b"committer nobody", b"").date.seconds(), 0);
    }

    #[test]
    fn the_encoding_header_is_honoured() {
        let commit = parse(
            b"author J\xe4ger <j@x> 5 +0000\nencoding ISO-8859-1",
            b"Gr\xfc\xdfe",
        );
        assert_eq!((&*commit.author_name, commit.subject()), ("Jäger", "Grüße"));
    }
}
