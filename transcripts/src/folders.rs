//! Where agents keep their transcripts, and the reading of each.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use rusqlite::{Connection, OpenFlags};
use walkdir::WalkDir;

use crate::hashing::HashKey;
use crate::readers::{self, Provenance, Readout, TranscriptFormat, opencode};

const BUFFER_BYTES: usize = 256 << 10;
const SEARCH_DEPTH: usize = 8;
/// How long an agent that is writing to its database is waited for.
const DATABASE_PATIENCE: Duration = Duration::from_secs(2);

/// The folders of the agents whose transcripts can be read.
#[derive(Clone, Debug)]
pub struct AgentFolders {
    claude: Vec<PathBuf>,
    codex: PathBuf,
    gemini: PathBuf,
    opencode: PathBuf,
    copilot: PathBuf,
}

/// A file, or a conversation in a database, that may hold something new.
pub(crate) struct TranscriptFile {
    pub path: PathBuf,
    layout: Layout,
    /// Changes whenever the content does.
    pub stamp: String,
}

enum Layout {
    File(TranscriptFormat),
    OpenCodeSession(String),
}

/// What a search of the agents' folders gave.
#[derive(Default)]
pub(crate) struct Search {
    pub files: Vec<TranscriptFile>,
    pub unreadable: Vec<PathBuf>,
}

impl AgentFolders {
    /// The folders that the agents would use, given a home and the environment's `variable`s.
    pub fn new(home: &Path, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let set = |name: &str| {
            variable(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let config = set("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        let data = set("XDG_DATA_HOME").unwrap_or_else(|| home.join(".local/share"));
        Self {
            claude: match set("CLAUDE_CONFIG_DIR") {
                Some(folder) => vec![folder],
                None => vec![home.join(".claude"), config.join("claude")],
            },
            codex: set("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
            gemini: set("GEMINI_CLI_HOME")
                .as_deref()
                .unwrap_or(home)
                .join(".gemini"),
            opencode: data.join("opencode"),
            copilot: set("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot")),
        }
    }

    pub(crate) fn search(&self) -> Search {
        let mut search = Search::default();
        for folder in &self.claude {
            search.walk(&folder.join("projects"), TranscriptFormat::Claude);
        }
        for name in ["sessions", "archived_sessions"] {
            search.walk(&self.codex.join(name), TranscriptFormat::Codex);
        }
        for project in entries(&self.gemini.join("tmp")) {
            search.walk(&project.join("chats"), TranscriptFormat::GeminiLines);
        }
        search.walk(
            &self.copilot.join("session-state"),
            TranscriptFormat::Copilot,
        );
        for path in entries(&self.opencode) {
            if name_of(&path).starts_with("opencode") && name_of(&path).ends_with(".db") {
                search.list_sessions(path);
            }
        }
        search
    }
}

impl Search {
    fn walk(&mut self, folder: &Path, format: TranscriptFormat) {
        if !folder.exists() {
            return;
        }
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .max_depth(SEARCH_DEPTH)
        {
            match entry {
                // Opening a pipe would wait for ever.
                Ok(entry) if entry.file_type().is_file() => self.add(entry.into_path(), format),
                Ok(_) => {}
                Err(error) => self
                    .unreadable
                    .push(error.path().unwrap_or(folder).to_owned()),
            }
        }
    }

    fn add(&mut self, path: PathBuf, format: TranscriptFormat) {
        let format = match (
            format,
            path.extension().and_then(|extension| extension.to_str()),
        ) {
            (TranscriptFormat::Copilot, _) if !is_copilot_log(&path) => return,
            (_, Some("jsonl")) => format,
            (TranscriptFormat::GeminiLines, Some("json")) => TranscriptFormat::GeminiDocument,
            (TranscriptFormat::Codex, Some("zst")) => return self.unreadable.push(path),
            _ => return,
        };
        match stamp(&path) {
            Ok(stamp) => self.files.push(TranscriptFile {
                path,
                layout: Layout::File(format),
                stamp,
            }),
            Err(_) => self.unreadable.push(path),
        }
    }

    fn list_sessions(&mut self, path: PathBuf) {
        let Ok(sessions) = open_database(&path).and_then(|open| opencode::sessions(&open)) else {
            return self.unreadable.push(path);
        };
        for (id, stamp) in sessions {
            let layout = Layout::OpenCodeSession(id);
            self.files.push(TranscriptFile {
                path: path.clone(),
                layout,
                stamp,
            });
        }
    }
}

impl TranscriptFile {
    /// What the journal knows it by.
    pub fn key(&self, key: &HashKey) -> u64 {
        let session = match &self.layout {
            Layout::File(_) => "",
            Layout::OpenCodeSession(id) => id,
        };
        key.hash(&[self.path.as_os_str().as_encoded_bytes(), session.as_bytes()])
    }

    /// `None` if it cannot be read at present.
    pub fn read(&self, key: &HashKey) -> Option<Readout> {
        match &self.layout {
            Layout::OpenCodeSession(id) => {
                readers::read_opencode_session(&open_database(&self.path).ok()?, id, key).ok()
            }
            Layout::File(format) => {
                let input = BufReader::with_capacity(BUFFER_BYTES, File::open(&self.path).ok()?);
                let store = (*format == TranscriptFormat::Copilot).then(|| self.copilot_store());
                format
                    .read(
                        input,
                        &self.provenance(*format),
                        store.flatten().as_ref(),
                        key,
                    )
                    .ok()
            }
        }
    }

    fn provenance(&self, format: TranscriptFormat) -> Provenance {
        match format {
            // A resumed conversation starts with records under the old id, so the file's name wins.
            TranscriptFormat::Claude => {
                let stem = name_of(&self.path).trim_end_matches(".jsonl");
                let owner = self.above("subagents").map(name_of);
                let id = owner.or((!stem.starts_with("agent-")).then_some(stem));
                Provenance {
                    id: id.map(str::to_owned),
                    ..Provenance::default()
                }
            }
            TranscriptFormat::GeminiDocument | TranscriptFormat::GeminiLines => {
                let marker = self
                    .above("chats")
                    .map(|project| project.join(".project_root"));
                let folder = marker.and_then(|marker| fs::read_to_string(marker).ok());
                let parent = self
                    .path
                    .parent()
                    .map(name_of)
                    .filter(|&name| name != "chats");
                Provenance {
                    id: None,
                    parent: parent.map(str::to_owned),
                    folder: folder.map(|folder| folder.trim().to_owned()),
                }
            }
            _ => Provenance::default(),
        }
    }

    fn copilot_store(&self) -> Option<Connection> {
        open_database(&self.above("session-state")?.join("session-store.db")).ok()
    }

    /// The folder that holds the nearest folder of this name around the file.
    fn above(&self, name: &str) -> Option<&Path> {
        self.path
            .ancestors()
            .find(|folder| name_of(folder) == name)?
            .parent()
    }
}

/// A session's folder also holds files that the agent made for the user.
fn is_copilot_log(path: &Path) -> bool {
    name_of(path) == "events.jsonl" || path.parent().map(name_of) == Some("session-state")
}

fn stamp(path: &Path) -> io::Result<String> {
    let facts = fs::metadata(path)?;
    let modified = facts
        .modified()?
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    Ok(format!("{} {}", facts.len(), modified.as_nanos()))
}

fn open_database(path: &Path) -> rusqlite::Result<Connection> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    database.busy_timeout(DATABASE_PATIENCE)?;
    Ok(database)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
