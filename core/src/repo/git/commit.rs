//! Commits, parsed as leniently as git does, and the mailmap.

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};

use crate::model::{ObjectId, Time, limits};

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
    pub message: String,
}

impl Commit {
    pub fn parse(id: ObjectId, raw: &[u8]) -> Option<Self> {
        let (headers, message) = raw.split_once_str("\n\n").unwrap_or((raw, b""));
        let (mut tree, mut author, mut committer, mut encoding) = (None, None, None, None);
        let (mut parents, mut parent_lines) = (Vec::new(), 0);
        for (key, value) in headers.lines().filter_map(|line| line.split_once_str(" ")) {
            match key {
                b"tree" => tree = tree.or(ObjectId::from_hex(value)),
                b"parent" => {
                    parent_lines += 1;
                    parents.push(ObjectId::from_hex(value)?);
                }
                b"author" => author = author.or(Some(value)),
                b"committer" => committer = committer.or(Some(value)),
                b"encoding" => encoding = Encoding::for_label(value),
                _ => {}
            }
        }
        if parent_lines > 1 {
            let mut seen = rustc_hash::FxHashSet::default();
            parents.retain(|&parent| seen.insert(parent));
        }
        let encoding = encoding.unwrap_or(UTF_8).output_encoding();
        let decode = |bytes: &[u8]| encoding.decode_without_bom_handling(bytes).0.into_owned();
        let (name, address) = name_and_address(author.unwrap_or_default());
        Some(Self {
            id,
            tree: tree?,
            parents,
            is_merge: parent_lines > 1,
            date: committer.and_then(date).unwrap_or_default(),
            author_name: decode(name),
            author_address: decode(address),
            message: decode(
                message[..message.len().min(limits::MESSAGE_BYTES)].trim_start_with(|c| c == '\n'),
            ),
        })
    }

    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

fn name_and_address(signature: &[u8]) -> (&[u8], &[u8]) {
    let (name, rest) = signature.split_once_str("<").unwrap_or((signature, b""));
    (
        name.trim_ascii(),
        rest.split_once_str(">")
            .map_or(&[], |(address, _)| address.trim_ascii()),
    )
}

fn date(signature: &[u8]) -> Option<Time> {
    let seconds = signature.rsplit_once_str(">")?.1.fields().next()?;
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
