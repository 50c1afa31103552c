//! The text of a file's version: the bytes whose lines are counted, diffed and quoted.
//!
//! Line numbers of the standard preset refer to this text, so all that uses them reads it here.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8};

use crate::model::ObjectId;
use crate::repo::git::{Bytes, Reader, Unreadable};
use crate::repo::notebook;

/// The text of `blob`, which stands at `path`.
pub fn read(reader: &mut Reader, path: &[u8], blob: ObjectId) -> Result<Bytes, Unreadable> {
    Ok(of(path, reader.blob(blob)?))
}

/// A file's content without a byte order mark, UTF-16 as UTF-8, and of a notebook only its cells.
pub fn of(path: &[u8], content: Bytes) -> Bytes {
    let content = without_byte_order_mark(content);
    if is_notebook(path)
        && let Some(sources) = notebook::sources(&content)
    {
        return Arc::new(sources);
    }
    content
}

/// Whether the file's text has other line numbers than its content.
pub fn is_notebook(path: &[u8]) -> bool {
    path.last_chunk::<6>()
        .is_some_and(|end| end.eq_ignore_ascii_case(b".ipynb"))
}

fn without_byte_order_mark(content: Bytes) -> Bytes {
    match Encoding::for_bom(&content) {
        None => content,
        // Decoding would change stray bytes, which the version without a mark keeps.
        Some((encoding, length)) if encoding == UTF_8 => Arc::new(content[length..].to_vec()),
        Some((encoding, _)) => Arc::new(encoding.decode(&content).0.into_owned().into_bytes()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_forms_give_one_text() {
        let marked = || "\u{feff}größe = 1\r\n".encode_utf16();
        for content in [
            "\u{feff}größe = 1\r\n".as_bytes().to_vec(),
            marked().flat_map(u16::to_le_bytes).collect(),
            marked().flat_map(u16::to_be_bytes).collect(),
        ] {
            assert_eq!(*of(b"a.ps1", content.into()), "größe = 1\r\n".as_bytes());
        }
    }
}
