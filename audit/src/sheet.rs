//! The queue as a CSV file, which makes the round trip through a spreadsheet.

use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::judgments::Judgment;
use super::questions::Question;
use git_rework_core::model::Result;
use git_rework_core::repo::typed_file::{self, Sheet, inert_cell};

/// In each row, so that it outlasts sorting and copying. It starts with a letter to stay text. A sheet may lack it.
const FORMAT: &str = "v1";

pub fn write(questions: &[&Question], mut out: impl Write) -> io::Result<()> {
    // Without this mark, Excel takes the file for the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    let mut sheet = csv::Writer::from_writer(out);
    sheet.write_record([
        "item", "answer", "note", "choices", "about", "question", "evidence", "format",
    ])?;
    for Question {
        item,
        answer,
        note,
        answers,
        about,
        question,
        evidence,
        ..
    } in questions
    {
        let [answer, note] = [answer, note].map(|cell| cell.as_deref().unwrap_or_default());
        let cells = [
            item,
            answer,
            note,
            &answers.join(" / "),
            about,
            question,
            &evidence.join("\n"),
            FORMAT,
        ];
        sheet.write_record(cells.map(inert_cell))?;
    }
    sheet.flush()
}

/// The answered rows. `judge` checks a row's item, answer and note.
pub(super) fn read(
    path: &Path,
    judge: impl Fn(&str, &str, &str) -> Result<Judgment>,
) -> Result<Vec<Judgment>> {
    let (mut judgments, mut seen) = (Vec::new(), FxHashMap::default());
    for row in Sheet::parse(path, &typed_file::read(path)?, &["item", "answer"])?.records() {
        let [item, answer, note, format] =
            ["item", "answer", "note", "format"].map(|column| row.get(column));
        if format
            .strip_prefix(['v', 'V'])
            .and_then(|number| number.parse::<u32>().ok())
            > Some(1)
        {
            return Err(row.error(
                format!("format {format} is from a newer git-rework"),
                "Upgrade git-rework.",
            ));
        } else if answer.is_empty() {
            continue;
        } else if note.contains('\u{fffd}') {
            return Err(row.error(
                "the note is not in UTF-8".to_owned(),
                "Save the file as \"CSV UTF-8\".",
            ));
        }
        let judgment = judge(item, answer, note)
            .map_err(|error| row.error(error.cause().to_owned(), error.remedy()))?;
        match seen.insert(judgment.item.clone(), (row.line, judgment.answer.clone())) {
            Some((line, other)) if other != judgment.answer => {
                let cause = format!(
                    "{} is {} here but {other} on line {line}",
                    judgment.item, judgment.answer
                );
                return Err(row.error(cause, "Keep one of the two."));
            }
            Some(_) => {}
            None => judgments.push(judgment),
        }
    }
    Ok(judgments)
}
