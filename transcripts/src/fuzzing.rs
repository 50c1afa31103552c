//! What the targets in `fuzz/` run: each of our own parsers, on any bytes. None may panic.

use std::collections::BTreeMap;
use std::path::Path;

use crate::hashing::HashKey;
use crate::prices::PriceTable;
use crate::readers::{Provenance, TranscriptFormat};
use crate::recording::Recording;
use crate::transcript::Transcript;
use crate::{Summary, conversation, export};

/// A transcript in each format, and a recording from the journal.
pub fn transcripts(bytes: &[u8]) {
    let mut recordings = Vec::new();
    for format in [
        TranscriptFormat::of(bytes),
        TranscriptFormat::Claude,
        TranscriptFormat::Codex,
        TranscriptFormat::Copilot,
        TranscriptFormat::GeminiDocument,
        TranscriptFormat::GeminiLines,
        TranscriptFormat::OpenCodeExport,
    ] {
        let readout = format.read(bytes, &Provenance::default(), None, &HashKey([0; 16]));
        recordings.extend(readout.expect("bytes can be read").recording);
    }
    let _ = postcard::from_bytes::<Recording>(bytes);
    if !recordings.is_empty() {
        let prices = PriceTable::new(&BTreeMap::new());
        for conversation in conversation::join(&recordings, &[]) {
            assert!(
                Transcript::of(&conversation, &prices)
                    .cost()
                    .is_none_or(|cost| cost >= 0.0)
            );
        }
    }
}

/// Someone's export.
pub fn exports(bytes: &[u8]) {
    match export::parse(Path::new("export.json"), &String::from_utf8_lossy(bytes)) {
        Ok(transcripts) => assert_eq!(
            Summary::of(&transcripts, &[]).records.len(),
            transcripts.len()
        ),
        Err(error) => assert!(error.cause().starts_with("export.json")),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    const PIECES: &str = "(\n|cat |tee |apply_patch |cd |<<|>|'|EOF|&&|\\*\\*\\* Begin Patch|\
                          \\*\\*\\* Add File: |\\+|-|\\.\\./|c:\\\\|İ|\\PC){0,16}";

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(128)
        })]

        #[test]
        fn no_parser_panics(text in PIECES, stray: Vec<u8>) {
            let call = json!({"id": "1", "name": "Bash", "input": {"command": text}});
            let record = json!({"type": "assistant", "cwd": text, "message": {"content": [call]}});
            for bytes in [record.to_string().as_bytes(), text.as_bytes(), &stray] {
                super::transcripts(bytes);
                super::exports(bytes);
            }
        }
    }
}
