//! Reading JSON whose form is private and changes.

use std::io::{self, BufRead, Read};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::recorder::Recorder;
use crate::limits;

/// Hands each line to `read`, which gives `None` for one that it does not understand.
pub(super) fn read_records(
    mut input: impl BufRead,
    recorder: &mut Recorder<'_>,
    mut read: impl FnMut(&mut Recorder<'_>, &[u8]) -> Option<()>,
) -> io::Result<()> {
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = (&mut input)
            .take(limits::RECORD_BYTES as u64)
            .read_until(b'\n', &mut line)?;
        if length == 0 {
            return Ok(());
        }
        if length == limits::RECORD_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            recorder.count(false);
            continue;
        }
        let record = without_bom(&line).trim_ascii();
        if !record.is_empty() {
            let is_understood = tolerantly(record, |text| read(recorder, text)).is_some();
            recorder.count(is_understood);
        }
    }
}

/// Tries again without broken characters. Agents cut long output in the middle of one.
pub(super) fn tolerantly<T>(json: &[u8], mut read: impl FnMut(&[u8]) -> Option<T>) -> Option<T> {
    static SURROGATE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}").expect("the pattern is valid")
    });
    read(json).or_else(|| {
        let text = String::from_utf8_lossy(json);
        let mended = SURROGATE.replace_all(&text, r"\ufffd");
        (mended.as_bytes() != json).then(|| read(mended.as_bytes()))?
    })
}

pub(super) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)
}

/// The text under the first of `keys` that has one.
pub(super) fn text<'a>(object: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|&key| object[key].as_str())
}

/// The items of a list, or none if it is something else.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// A count of tokens. Agents leave out those that are zero.
pub(super) fn tokens(count: &Value) -> u64 {
    count
        .as_u64()
        .filter(|&count| count <= limits::TOKENS)
        .unwrap_or(0)
}
