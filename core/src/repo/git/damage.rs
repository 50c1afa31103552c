//! Faults of the object store that hide many objects at once.

use std::fs;
use std::path::Path;

use gix::odb::pack::Bundle;

use super::packs;
use crate::model::Error;

/// The first fault found in the folder `objects`. It is sought only once an object is missing.
pub(super) fn find(objects: &Path, hash: gix::hash::Kind) -> Option<Error> {
    lost_alternate(objects).or_else(|| unusable_pack(objects, hash))
}

/// A clone made with `--shared` or `--reference` reads objects from the folders that it lists.
fn lost_alternate(objects: &Path) -> Option<Error> {
    let list = objects.join("info").join("alternates");
    let text = fs::read_to_string(&list).ok()?;
    // Git unquotes a line that starts with a quote.
    let mut plain = text
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '"']));
    let lost = plain.find(|folder| !objects.join(folder).is_dir())?;
    Some(Error::repository(
        format!("this clone borrows its objects from {lost}, which is gone"),
        format!(
            "Write its new place into {}, or clone again.",
            list.display()
        ),
    ))
}

fn unusable_pack(objects: &Path, hash: gix::hash::Kind) -> Option<Error> {
    packs::files(objects, "pack").into_iter().find_map(|pack| {
        let index = pack.with_extension("idx");
        let error = Bundle::at(&index, hash).err()?;
        let fault = if gix::odb::pack::data::File::at(&pack, hash).is_err() {
            Error::repository(
                format!("the pack {} is damaged or cannot be read", pack.display()),
                "Check its permissions, or clone again.",
            )
        } else {
            Error::repository(
                format!("the pack index {} is damaged or missing", index.display()),
                "Delete it, and run `git index-pack` on the .pack file of the same name.",
            )
        };
        Some(fault.with_source(error))
    })
}
