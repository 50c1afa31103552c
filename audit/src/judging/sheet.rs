//! The queue as a CSV file, which makes the round trip through a spreadsheet.

use std::io::{self, Write};
use std::path::Path;

use git_rework_core::model::{Error, Result};
use git_rework_core::repo::typed_file::{self, Sheet, inert_cell};
use rustc_hash::FxHashMap;

use super::questions::Question;
use crate::facts::judgment::Judgment;

/// It stands in each row, so that it outlasts sorting and copying, and after a `v`, so that it
/// stays text. A sheet may lack it.
const FORMAT: u32 = 1;
const COLUMNS: [&str; 8] = [
    "item", "answer", "note", "choices", "about", "question", "evidence", "format",
];

pub fn write(questions: &[&Question], mut out: impl Write) -> io::Result<()> {
    // Without this mark, Excel takes the file for the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record(COLUMNS)?;
    for question in questions {
        let cells = [
            &question.item,
            question.answer.as_deref().unwrap_or_default(),
            question.note.as_deref().unwrap_or_default(),
            &question.answers.join(" / "),
            &question.about,
            &question.question,
            &question.evidence.join("\n"),
            &format!("v{FORMAT}"),
        ];
        sheet.write_record(cells.map(inert_cell))?;
    }
    sheet.flush()
}

/// Where an item was first answered, and how.
struct FirstAnswer {
    line: u64,
    answer: String,
}

/// The answered rows. `judge` checks a row's item, answer and note.
pub(super) fn read(
    path: &Path,
    judge: impl Fn(&str, &str, &str) -> Result<Judgment>,
) -> Result<Vec<Judgment>> {
    let mut judgments = Vec::new();
    let mut seen: FxHashMap<String, FirstAnswer> = FxHashMap::default();
    let text = typed_file::read(path)?;
    for row in Sheet::parse(path, &text, &["item", "answer"])?.records() {
        let format = row.get("format");
        if format
            .strip_prefix(['v', 'V'])
            .and_then(|number| number.parse().ok())
            > Some(FORMAT)
        {
            let cause = format!("format {format} is from a newer git-rework");
            let placed = row.error(cause, "Upgrade git-rework.");
            return Err(Error::too_new(placed.cause(), placed.remedy()));
        }
        if row.get("answer").is_empty() {
            continue;
        }
        if row.get("note").contains('\u{fffd}') {
            let cause = "the note is not in UTF-8".to_owned();
            return Err(row.error(cause, "Save the file as \"CSV UTF-8\"."));
        }
        let judgment = judge(row.get("item"), row.get("answer"), row.get("note"))
            .map_err(|error| row.error(error.cause().to_owned(), error.remedy()))?;
        let Judgment { item, answer, .. } = &judgment;
        match seen.get(item) {
            Some(FirstAnswer {
                line,
                answer: other,
            }) if other != answer => {
                let cause = format!("{item} is {answer} here but {other} on line {line}");
                return Err(row.error(cause, "Keep one of the two."));
            }
            Some(_) => {}
            None => {
                seen.insert(
                    item.clone(),
                    FirstAnswer {
                        line: row.line,
                        answer: answer.clone(),
                    },
                );
                judgments.push(judgment);
            }
        }
    }
    Ok(judgments)
}
