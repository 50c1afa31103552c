//! Makes up blobs, trees and commits, so that a merge can be tried without writing anything.

use bstr::{BString, ByteSlice};
use gix::objs::tree::{Editor, EntryKind};
use gix::objs::{Kind, WriteTo};

use super::commit::Commit;
use super::ids::{from_gix, to_gix};
use super::objects::Unreadable;
use super::packs::Object;
use super::repository::Repository;
use crate::model::{Error, ObjectId, Result, Time};

/// A file's new content. `None` deletes the file.
#[derive(Clone, Debug)]
pub struct FileEdit {
    pub path: BString,
    pub blob: Option<ObjectId>,
}

impl Repository {
    /// Makes `content` readable under the id that git would give it.
    pub fn imagine_blob(&self, content: Vec<u8>) -> Result<ObjectId> {
        self.imagine(Kind::Blob, content)
    }

    /// The tree that `edits` make of `tree`, which must be a stored one.
    pub fn imagine_tree(&self, tree: ObjectId, edits: &[FileEdit]) -> Result<ObjectId> {
        if edits.is_empty() {
            return Ok(tree);
        }
        let repo = self.inner.to_thread_local();
        let unreadable = || self.explain(Unreadable::Damaged(tree));
        let root = repo.find_tree(to_gix(&tree)).map_err(|_| unreadable())?;
        let root = root.decode().map_err(|_| unreadable())?;
        let mut editor = Editor::new(root.into(), &repo.objects, repo.object_hash());
        for FileEdit { path, blob } in edits {
            let names = path.split_str("/").map(ByteSlice::as_bstr);
            let edited = match blob {
                Some(blob) => editor.upsert(names, EntryKind::Blob, to_gix(blob).into()),
                None => editor.remove_if_leaf(names),
            };
            edited.map_err(|error| cannot_hold(&format!("{path}: {error}")))?;
        }
        let written = editor.write(|tree| {
            let mut bytes = Vec::new();
            tree.write_to(&mut bytes)
                .map_err(|error| cannot_hold(&error.to_string()))?;
            let id = self.imagine(Kind::Tree, bytes)?;
            Ok::<_, Error>(to_gix(&id).to_owned())
        });
        Ok(from_gix(&written?))
    }

    /// A commit by nobody.
    pub fn imagine_commit(
        &self,
        tree: ObjectId,
        parents: &[ObjectId],
        date: Time,
        message: &str,
    ) -> Result<Commit> {
        let mut raw = format!("tree {tree}\n");
        for parent in parents {
            raw += &format!("parent {parent}\n");
        }
        for role in ["author", "committer"] {
            raw += &format!("{role}  <> {} +0000\n", date.seconds());
        }
        raw += &format!("\n{message}");
        self.commit(self.imagine(Kind::Commit, raw.into_bytes())?)
    }

    /// Whether this run made the object up. It may be stored as well.
    pub fn is_imagined(&self, id: ObjectId) -> bool {
        self.unwritten.get(id).is_some()
    }

    fn imagine(&self, kind: Kind, bytes: Vec<u8>) -> Result<ObjectId> {
        let hash = self.inner.objects.object_hash();
        let id = gix::objs::compute_hash(hash, kind, &bytes)
            .map_err(|error| cannot_hold(&error.to_string()))?;
        let id = from_gix(&id);
        let bytes = bytes.into();
        self.unwritten.insert(id, Object { kind, bytes });
        Ok(id)
    }
}

fn cannot_hold(why: &str) -> Error {
    Error::repository(
        format!("the change makes no valid tree: {why}"),
        "Run `git fsck`.",
    )
}
