//! Readers of the agents' own formats, which are private and change.
//!
//! A record that is not understood is skipped and counted. No reader's error quotes its input.

mod claude;
mod codex;
mod copilot;
pub(crate) mod gemini;
mod json;
pub(crate) mod opencode;
mod patch;
mod python;
mod recorder;
mod shell;
mod tools;
mod writing;

use std::io::{self, BufRead, Read};

use rusqlite::Connection;
use serde_json::Value;

use self::recorder::Recorder;
pub(crate) use self::recorder::{Readout, is_id};
use crate::hashing::HashKey;
use crate::limits;

/// How much of a transcript is searched for the signs of its format.
const SNIFFED_BYTES: usize = 4096;

/// The ways in which a transcript is written to a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TranscriptFormat {
    Claude,
    Codex,
    Copilot,
    GeminiDocument,
    GeminiLines,
    OpenCodeExport,
}

/// What a file's place says of the conversation in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Provenance {
    pub id: Option<String>,
    pub parent: Option<String>,
    pub folder: Option<String>,
}

impl TranscriptFormat {
    /// Tells the format by content, for a transcript that is not where its agent keeps it.
    pub fn of(bytes: &[u8]) -> Self {
        let bytes = json::without_bom(bytes).trim_ascii_start();
        let first_line = bytes
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default();
        let Ok(first) = serde_json::from_slice::<Value>(first_line) else {
            let head = String::from_utf8_lossy(&bytes[..bytes.len().min(SNIFFED_BYTES)]);
            return match first_line.trim_ascii() {
                b"{" if head.contains("\"info\":") => Self::OpenCodeExport,
                b"{" => Self::GeminiDocument,
                _ => Self::Claude,
            };
        };
        if first.get("payload").is_some() {
            Self::Codex
        } else if first["type"] == "session.start" {
            Self::Copilot
        } else if first.get("projectHash").is_some() {
            Self::GeminiLines
        } else if first.get("info").is_some() {
            Self::OpenCodeExport
        } else {
            Self::Claude
        }
    }

    fn agent(self) -> &'static str {
        match self {
            Self::Claude => claude::AGENT,
            Self::Codex => codex::AGENT,
            Self::Copilot => copilot::AGENT,
            Self::GeminiDocument | Self::GeminiLines => gemini::AGENT,
            Self::OpenCodeExport => opencode::AGENT,
        }
    }

    /// Reads one file. `usage_store` is Copilot's database, if there is one.
    pub fn read(
        self,
        input: impl BufRead,
        provenance: &Provenance,
        usage_store: Option<&Connection>,
        key: &HashKey,
    ) -> io::Result<Readout> {
        let mut recorder = Recorder::new(key, self.agent());
        recorder.name(provenance.id.as_deref().unwrap_or_default());
        recorder.set_parent(provenance.parent.as_deref().unwrap_or_default());
        recorder.set_folder(provenance.folder.as_deref());
        match self {
            Self::Claude => claude::read(input, &mut recorder)?,
            Self::Codex => codex::read(input, &mut recorder)?,
            Self::Copilot => copilot::read(input, &mut recorder)?,
            Self::GeminiLines => gemini::read_lines(input, &mut recorder)?,
            Self::GeminiDocument => read_document(input, &mut recorder, gemini::read_document)?,
            Self::OpenCodeExport => read_document(input, &mut recorder, opencode::read_document)?,
        }
        if let Some(database) = usage_store {
            // Older databases have no such table. The input then stays unknown, and is shown so.
            let _ = copilot::read_store(database, &mut recorder);
        }
        Ok(recorder.finish())
    }
}

fn read_document(
    input: impl Read,
    recorder: &mut Recorder<'_>,
    read: fn(&mut Recorder<'_>, &[u8]) -> Option<()>,
) -> io::Result<()> {
    let mut bytes = Vec::new();
    input.take(limits::DOCUMENT_BYTES).read_to_end(&mut bytes)?;
    let is_understood =
        json::tolerantly(json::without_bom(&bytes), |text| read(recorder, text)).is_some();
    recorder.count(is_understood);
    Ok(())
}

/// Reads one conversation from OpenCode's database.
pub(crate) fn read_opencode_session(
    database: &Connection,
    id: &str,
    key: &HashKey,
) -> rusqlite::Result<Readout> {
    let mut recorder = Recorder::new(key, opencode::AGENT);
    opencode::read_session(database, id, &mut recorder)?;
    Ok(recorder.finish())
}
