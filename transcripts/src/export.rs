//! The file in which a person hands on the matches of landed commits.

use std::io::{self, Write};
use std::path::Path;

use git_rework_core::model::{Error, Result, agents};
use git_rework_core::repo::typed_file;
use serde::{Deserialize, Serialize};

use crate::readers::is_id;
use crate::transcript::Transcript;

const VERSION: u32 = 1;
const MAKE_ONE: &str = "Give a file that `git rework transcripts --export` wrote.";

#[derive(Serialize, Deserialize)]
struct Export<T> {
    /// The version, under a name that tells what the file is.
    git_rework_transcripts: u32,
    transcripts: T,
}

/// Writes the transcripts of which something landed.
pub fn write_export(transcripts: &[Transcript], out: &mut dyn Write) -> io::Result<()> {
    let landed: Vec<_> = transcripts
        .iter()
        .filter(|one| !one.matches.is_empty())
        .collect();
    serde_json::to_writer(
        &mut *out,
        &Export {
            git_rework_transcripts: VERSION,
            transcripts: landed,
        },
    )?;
    out.write_all(b"\n")
}

pub(crate) fn read(path: &Path) -> Result<Vec<Transcript>> {
    parse(path, &typed_file::read(path)?)
}

/// Errors never quote the file, which may be a transcript that was given by mistake.
pub(crate) fn parse(path: &Path, text: &str) -> Result<Vec<Transcript>> {
    let export: Export<serde::de::IgnoredAny> =
        serde_json::from_str(text).map_err(|error| refusal(path, &error))?;
    let version = export.git_rework_transcripts;
    if version > VERSION {
        let cause = format!(
            "{} has version {version}, from a newer git-rework",
            path.display()
        );
        return Err(Error::too_new(cause, "Upgrade git-rework."));
    }
    let export: Export<Vec<Transcript>> =
        serde_json::from_str(text).map_err(|error| refusal(path, &error))?;
    match export.transcripts.iter().position(|one| !is_sound(one)) {
        Some(position) => Err(Error::input(
            format!(
                "{}: transcript {} has an id, a name or a cost that cannot be",
                path.display(),
                position + 1
            ),
            MAKE_ONE,
        )),
        None => Ok(export.transcripts),
    }
}

fn refusal(path: &Path, error: &serde_json::Error) -> Error {
    let fault = if error.is_eof() {
        "is empty or cut short"
    } else {
        "is no export of transcripts"
    };
    Error::input(
        format!(
            "{} {fault} (line {}, column {})",
            path.display(),
            error.line(),
            error.column()
        ),
        MAKE_ONE,
    )
}

fn is_sound(transcript: &Transcript) -> bool {
    let used = transcript.models.iter().map(|used| &used.model);
    let mut names = used
        .chain(transcript.matches.iter().map(|found| &found.model))
        .flatten();
    is_id(&transcript.id)
        && agents::ids().any(|id| id == &*transcript.agent)
        && names.all(|model| is_id(model))
        && transcript
            .models
            .iter()
            .all(|used| used.cost_usd.is_none_or(|cost| cost >= 0.0))
}
