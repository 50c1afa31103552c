//! Where one branch left another.
//!
//! These are single questions, which git answers without reading all history.

use bstr::ByteSlice;

use super::commit::Commit;
use super::repository::Repository;
use crate::model::{ObjectId, Result};

impl Repository {
    /// A commit that a run cannot do without.
    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        self.read(|reader| reader.commit(id))
            .map_err(|why| self.explain(why))
    }

    /// The merge base of `target` and a merge of all `heads`. Unrelated histories have none.
    pub fn merge_base(&self, target: ObjectId, heads: &[ObjectId]) -> Result<Option<ObjectId>> {
        let git = self.git().arg("merge-base").arg(target.to_string());
        match git.args(heads.iter().map(ObjectId::to_string)).output() {
            Ok(listing) => Ok(ObjectId::from_hex(listing.trim())),
            // Git exits 1 where there is none. A fault would stop this walk too.
            Err(_) => self.commits_after(target, heads).map(|_| None),
        }
    }

    /// The commits that `heads` have and `start` lacks, parents first.
    pub fn commits_after(&self, start: ObjectId, heads: &[ObjectId]) -> Result<Vec<Commit>> {
        let listing = self
            .git()
            .args(["rev-list", "--topo-order", "--reverse"])
            .args(heads.iter().map(ObjectId::to_string))
            .args([format!("^{start}"), "--".to_owned()])
            .output()?;
        let ids = listing.lines().filter_map(ObjectId::from_hex);
        self.read(|reader| ids.map(|id| reader.commit(id)).collect::<Result<_, _>>())
            .map_err(|why| self.explain(why))
    }
}
