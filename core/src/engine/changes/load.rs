//! Reads the versions of one file, and tells whether each one's lines count.

use std::rc::Rc;

use super::by_path::{Versions, has_too_many_lines};
use super::change::Content;
use super::recent::Recent;
use super::renames::Version;
use crate::engine::diff::{Differ, Text};
use crate::repo::git::{Bytes, Reader, Unreadable};
use crate::repo::{generated, text};

/// One side of a pair, not yet split into lines.
#[derive(Clone)]
pub(super) struct LoadedSide<'a> {
    pub content: Content,
    /// `None` for the absent side of an added or deleted file.
    version: Option<&'a Version>,
    /// `None` if there is none, or it cannot be had.
    text: Option<Bytes>,
}

/// Loads the sides of one chain of pairs, newest first.
pub(super) struct SideLoader<'a> {
    reader: &'a mut Reader,
    versions: Versions,
    /// A pair's old side is most often the next pair's new one.
    recent: Recent<&'a Version, LoadedSide<'a>>,
}

impl<'a> SideLoader<'a> {
    pub fn new(reader: &'a mut Reader) -> Self {
        Self {
            reader,
            versions: Versions::default(),
            recent: Recent::default(),
        }
    }

    pub fn differ(&mut self) -> &mut Differ {
        &mut self.versions.differ
    }

    /// An absent side is like a binary one: nothing in it counts.
    pub fn load(&mut self, version: Option<&'a Version>) -> LoadedSide<'a> {
        let Some(version) = version else {
            return LoadedSide {
                content: Content::Binary,
                version: None,
                text: None,
            };
        };
        if let Some(known) = self.recent.get(&version) {
            return known.clone();
        }
        let text = text::read(self.reader, &version.path, version.blob);
        let content = match &text {
            Ok(text) => classify(version, text),
            Err(Unreadable::TooLarge(_)) => Content::TooLarge,
            Err(_) => Content::Missing,
        };
        let side = LoadedSide {
            content,
            version: Some(version),
            text: text.ok(),
        };
        let bytes = side.text.as_ref().map_or(0, |text| text.len());
        self.recent.put(version, side.clone(), bytes);
        side
    }

    /// A side's lines. `None` if it has too many.
    pub fn lines(&mut self, side: LoadedSide<'_>) -> Option<Rc<Text>> {
        let Some((version, text)) = side.version.zip(side.text) else {
            return Some(Rc::new(Text::empty()));
        };
        // Under a notebook's name, the same blob has a shorter text.
        let known = self.versions.known(version.blob);
        known
            .filter(|known| known.bytes().len() == text.len())
            .or_else(|| self.versions.add(version.blob, text).ok())
    }
}

fn classify(version: &Version, text: &[u8]) -> Content {
    if generated::is_lfs_pointer(text) {
        Content::LfsPointer
    } else if version.standing.is_skipped {
        Content::SkippedByPath
    } else if memchr::memchr(0, text).is_some() {
        Content::Binary
    } else if !version.standing.is_vouched_for && generated::is_generated(&version.path, text) {
        Content::Generated
    } else if has_too_many_lines(text) {
        Content::TooLarge
    } else {
        Content::Counted
    }
}
