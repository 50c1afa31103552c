//! Counts a commit's lines by the transcript that wrote them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::engine::evidence::{FileEvidence, LostLine};
use crate::model::{ModelShare, Name, TranscriptShare};

/// By path, and by line from 0 in the file as the commit left it.
pub type TranscribedLines = FxHashMap<BString, FxHashMap<u32, TranscribedLine>>;

/// Who wrote a line, according to a transcript.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TranscribedLine {
    pub transcript: Name,
    pub model: Option<Name>,
}

/// The largest share first. `lost` is `None` unless the commit is measured.
pub(super) fn shares(
    lines: &TranscribedLines,
    files: &[FileEvidence<'_>],
    lost: Option<&[LostLine]>,
) -> Box<[TranscriptShare]> {
    let by_file: Vec<_> = files.iter().map(|file| lines.get(file.path)).collect();
    let mut added: BTreeMap<&TranscribedLine, u32> = BTreeMap::new();
    for (file, writers) in files.iter().zip(&by_file) {
        for writer in file
            .numbers
            .iter()
            .filter_map(|number| (*writers)?.get(number))
        {
            *added.entry(writer).or_default() += 1;
        }
    }
    let mut gone: BTreeMap<&TranscribedLine, u32> = BTreeMap::new();
    let lost_lines = lost.into_iter().flatten();
    for writer in lost_lines.filter_map(|line| by_file[line.file]?.get(&line.number?)) {
        *gone.entry(writer).or_default() += 1;
    }
    let mut parts: BTreeMap<&Name, Vec<ModelShare>> = BTreeMap::new();
    for (writer, added) in added {
        parts
            .entry(&writer.transcript)
            .or_default()
            .push(ModelShare {
                model: writer.model.clone(),
                added,
                lost: gone.get(writer).copied().unwrap_or(0),
            });
    }
    let mut shares = Vec::new();
    for (id, by_model) in parts {
        shares.push(TranscriptShare {
            id: id.clone(),
            added: by_model.iter().map(|part| part.added).sum(),
            lost: lost.map(|_| by_model.iter().map(|part| part.lost).sum()),
            by_model,
        });
    }
    shares.sort_by_key(|share| Reverse(share.added));
    shares.into()
}
