//! Counts a commit's lines by the transcript that wrote them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bstr::BString;
use rustc_hash::FxHashMap;

use crate::engine::evidence::Evidence;
use crate::model::{ModelShare, Name, Time, TranscriptShare};

/// The lines of one commit that transcripts wrote.
#[derive(Default)]
pub struct TranscribedLines {
    /// By path, and by line from 0 in the file as the commit left it.
    pub writers: FxHashMap<BString, FxHashMap<u32, TranscribedLine>>,
    /// By transcript, the US dollars that fall to each line that it landed.
    pub line_costs: FxHashMap<Name, f64>,
}

/// Who wrote a line, according to a transcript.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TranscribedLine {
    pub transcript: Name,
    pub model: Option<Name>,
}

impl TranscribedLines {
    /// The largest share first. The commit's window is over at `end`.
    pub(super) fn shares(
        &self,
        evidence: &Evidence<'_>,
        end: Time,
        is_measured: bool,
    ) -> Box<[TranscriptShare]> {
        let mut parts: BTreeMap<&Name, Vec<ModelShare>> = BTreeMap::new();
        for (writer, mut part) in self.by_writer(evidence, end) {
            part.model.clone_from(&writer.model);
            parts.entry(&writer.transcript).or_default().push(part);
        }
        let mut shares = Vec::new();
        for (id, by_model) in parts {
            let added = by_model.iter().map(|part| part.added).sum();
            shares.push(TranscriptShare {
                id: id.clone(),
                added,
                lost: is_measured.then(|| by_model.iter().map(|part| part.lost).sum()),
                cost_usd: self.line_costs.get(id).map(|cost| cost * f64::from(added)),
                by_model,
            });
        }
        shares.sort_by_key(|share| Reverse(share.added));
        shares.into()
    }

    fn by_writer(
        &self,
        evidence: &Evidence<'_>,
        end: Time,
    ) -> BTreeMap<&TranscribedLine, ModelShare> {
        let mut parts: BTreeMap<_, ModelShare> = BTreeMap::new();
        let mut by_file = Vec::new();
        for file in &evidence.files {
            let writers = self.writers.get(file.path);
            for writer in file
                .numbers
                .iter()
                .filter_map(|number| writers?.get(number))
            {
                parts.entry(writer).or_default().added += 1;
            }
            by_file.push(writers);
        }
        for line in &evidence.lost {
            if let Some(writer) = by_file[line.file].and_then(|writers| writers.get(&line.number?))
            {
                let part = parts.entry(writer).or_default();
                part.gone += 1;
                part.lost += u32::from(line.at <= end);
            }
        }
        parts
    }
}
