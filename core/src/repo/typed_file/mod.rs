//! Files that people type, or save from a spreadsheet.

mod cells;
mod sheet;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use self::cells::{error_at, inert_cell, keyword};
pub use self::sheet::{Sheet, SheetRow};
use crate::model::{Error, Result, limits};

/// A file's text, unless it is past the limit.
pub fn read(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|error| Error::reading(path, error))?;
    read_from(path, file)
}

/// Like [`read`], for input that errors should call `path`.
pub fn read_from(path: &Path, input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input
        .take(limits::TYPED_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::reading(path, error))?;
    check_size(path, bytes.len(), limits::TYPED_FILE_BYTES)?;
    Ok(decode(&bytes))
}

/// Refuses a file of over `limit` bytes.
pub(crate) fn check_size(path: &Path, bytes: usize, limit: u64) -> Result<()> {
    if bytes as u64 <= limit {
        return Ok(());
    }
    Err(Error::input(
        format!(
            "{} is over the limit of {} MiB",
            path.display(),
            limit >> 20
        ),
        "Check that it is the file you meant.",
    ))
}

/// UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_input_is_refused_at_the_limit() {
        let error = read_from(Path::new("a.csv"), std::io::repeat(b'a')).unwrap_err();
        assert_eq!(error.cause(), "a.csv is over the limit of 32 MiB");
    }
}
