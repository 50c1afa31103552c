//! The sources of a Jupyter notebook's cells, without outputs, counters and metadata.

use bstr::ByteSlice;
use serde::Deserialize;

/// Format 4 lists cells. Format 3 lists worksheets, which list cells.
#[derive(Deserialize)]
struct Notebook {
    cells: Option<Vec<NotebookCell>>,
    worksheets: Option<Vec<Worksheet>>,
}

#[derive(Deserialize)]
struct Worksheet {
    cells: Vec<NotebookCell>,
}

#[derive(Deserialize)]
struct NotebookCell {
    /// Format 3 calls a code cell's source its input.
    #[serde(alias = "input")]
    source: Option<CellSource>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum CellSource {
    Whole(String),
    Pieces(Vec<String>),
}

/// Each cell's source in turn, ending its last line. `None` if this is no notebook.
pub(crate) fn sources(content: &[u8]) -> Option<Vec<u8>> {
    let Ok(notebook) = serde_json::from_slice::<Notebook>(content) else {
        return salvage(content);
    };
    let cells = match notebook.worksheets {
        Some(sheets) => sheets.into_iter().flat_map(|sheet| sheet.cells).collect(),
        None => notebook.cells?,
    };
    let mut text = Vec::new();
    for source in cells.into_iter().filter_map(|cell| cell.source) {
        match source {
            CellSource::Whole(whole) => text.extend(whole.bytes()),
            CellSource::Pieces(pieces) => text.extend(pieces.concat().bytes()),
        }
        end_line(&mut text);
    }
    Some(text)
}

/// Reads a notebook that is no JSON, as after a botched merge, by the layout that Jupyter writes.
///
/// Taken as plain text, that one version would lose every cell and write every output.
fn salvage(content: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    let mut is_in_source = false;
    for line in content.lines().map(<[u8]>::trim_ascii) {
        if !is_in_source {
            is_in_source = line == b"\"source\": [";
        } else if line.starts_with(b"]") {
            is_in_source = false;
        } else if let Ok(piece) =
            serde_json::from_slice::<String>(line.strip_suffix(b",").unwrap_or(line))
        {
            text.extend(piece.bytes());
            end_line(&mut text);
        }
    }
    (!text.is_empty()).then_some(text)
}

fn end_line(text: &mut Vec<u8>) {
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
}

#[cfg(test)]
mod tests {
    use super::sources;

    #[test]
    fn every_form_gives_the_same_lines() {
        for notebook in [
            r#"{"cells": [{"source": ["a\n", "b"], "outputs": [{"text": "x"}]}, {"source": "c"}]}"#,
            r#"{"nbformat": 4, "cells": [{"source": []}, {"source": "a\nb\n"}, {"source": "c"}]}"#,
            r#"{"worksheets": [{"cells": [{"input": ["a\n", "b"]}, {"source": ["c"]}]}]}"#,
            "{\n\"source\": [\n\"a\\n\",\n<<<<<<< ours\n\"b\"\n=======\n\"c\"\n],\n\"x\"",
        ] {
            assert_eq!(
                sources(notebook.as_bytes()).unwrap(),
                b"a\nb\nc\n",
                "{notebook}"
            );
        }
    }

    #[test]
    fn other_content_is_no_notebook() {
        for content in ["", "print(1)\n", "{\"a\": 1}"] {
            assert_eq!(sources(content.as_bytes()), None);
        }
    }
}
