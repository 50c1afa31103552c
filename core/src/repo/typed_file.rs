//! Files that people type, or save from a spreadsheet.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::model::{Error, Result, limits};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Room for a title and notes above the header.
const ROWS_ABOVE_HEADER: usize = 100;
/// A last row of our own, which an unclosed quote swallows.
const END: &str = "end";

pub fn read(path: &Path) -> Result<String> {
    read_from(
        path,
        File::open(path).map_err(|error| Error::reading(path, error))?,
    )
}

pub fn read_from(path: &Path, input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    input
        .take(limits::TYPED_FILE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::reading(path, error))?;
    if bytes.len() as u64 > limits::TYPED_FILE_BYTES {
        return Err(Error::input(
            format!(
                "{} is over the limit of {} MiB",
                path.display(),
                limits::TYPED_FILE_BYTES >> 20
            ),
            "Check that it is the file you meant.",
        ));
    }
    Ok(decode(&bytes))
}

/// UTF-8, or what a byte order mark says.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// A header or a choice in one spelling: `Agent Assisted` and `agent_assisted` give `agent-assisted`.
pub fn keyword(cell: &str) -> String {
    let words = cell
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

pub fn error_at(path: &Path, line: u64, cause: String, remedy: &str) -> Error {
    Error::input(format!("{}, line {line}: {cause}", path.display()), remedy)
}

/// Makes a cell that a spreadsheet would run as a formula into text. [`Record::get`] undoes it.
pub fn inert_cell(text: &str) -> String {
    let text: String = text
        .chars()
        .map(|c| {
            if c.is_control() && c != '\n' {
                '\u{fffd}'
            } else {
                c
            }
        })
        .collect();
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}")
    } else {
        text
    }
}

/// A table with named columns, whatever its separator, its column order and the rows above its header.
pub struct Sheet<'a> {
    path: &'a Path,
    columns: Vec<String>,
    rows: Vec<(u64, csv::StringRecord)>,
}

pub struct Record<'a> {
    sheet: &'a Sheet<'a>,
    cells: &'a csv::StringRecord,
    pub line: u64,
}

impl<'a> Sheet<'a> {
    /// The header is the first row that has all `required` columns, spelled as [`keyword`] spells them.
    pub fn parse(path: &'a Path, text: &str, required: &[&str]) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n" + END;
        for separator in SEPARATORS {
            let mut reader = csv::ReaderBuilder::new();
            reader
                .has_headers(false)
                .flexible(true)
                .delimiter(separator)
                .trim(csv::Trim::All);
            let mut records = reader
                .from_reader(text.as_bytes())
                .into_records()
                .map_while(Result::ok);
            let mut headers = records
                .by_ref()
                .take(ROWS_ABOVE_HEADER)
                .map(|row| row.iter().map(keyword).collect::<Vec<_>>());
            let Some(columns) = headers.find(|cells| {
                required
                    .iter()
                    .all(|name| cells.iter().any(|cell| cell == name))
            }) else {
                continue;
            };
            if let Some(name) = required
                .iter()
                .find(|name| columns.iter().filter(|column| column == name).count() > 1)
            {
                return Err(Error::input(
                    format!("{} has two columns named {name}", path.display()),
                    "Rename one.",
                ));
            }
            let is_header =
                |row: &csv::StringRecord| row.iter().map(keyword).eq(columns.iter().cloned());
            let rows = records
                .filter(|row| row.iter().any(|cell| !cell.is_empty()) && !is_header(row))
                .map(|row| {
                    // The reader counts from the empty lines that it skipped.
                    let (line, byte) = row
                        .position()
                        .map_or((0, 0), |position| (position.line(), position.byte()));
                    (
                        line + text.as_bytes()[byte as usize..]
                            .iter()
                            .take_while(|&&byte| byte == b'\n')
                            .count() as u64,
                        row,
                    )
                });
            let mut rows: Vec<_> = rows.collect();
            if let Some((line, _)) = rows.pop().filter(|(_, last)| !last.iter().eq([END])) {
                return Err(error_at(
                    path,
                    line,
                    "a quote is never closed".to_owned(),
                    "Close it, or remove it.",
                ));
            }
            if let Some((line, _)) = rows
                .iter()
                .find(|(_, row)| row.len() == 1 && is_id_and_more(&row[0]))
            {
                let remedy = format!("Put {:?} between its cells.", char::from(separator));
                return Err(error_at(
                    path,
                    *line,
                    "the row lacks the header's separator".to_owned(),
                    &remedy,
                ));
            }
            return Ok(Self {
                path,
                rows,
                columns,
            });
        }
        Err(Error::input(
            format!(
                "{} has no header row with the columns {}",
                path.display(),
                required.join(", ")
            ),
            format!(
                "Save it as CSV, with the line `{}` above the data.",
                required.join(",")
            ),
        ))
    }

    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.rows.iter().map(|(line, cells)| Record {
            sheet: self,
            cells,
            line: *line,
        })
    }
}

/// Whether a cell starts with a commit's id or a change's number, and goes on. A remark does not.
fn is_id_and_more(cell: &str) -> bool {
    let Some((first, _)) = cell.split_once([',', ';', '\t', '|', ' ']) else {
        return false;
    };
    let digits = first.trim_start_matches(['#', '!']).as_bytes();
    digits.iter().all(u8::is_ascii_hexdigit) && digits.iter().any(u8::is_ascii_digit)
}

impl<'a> Record<'a> {
    /// A cell, or nothing if the row or the sheet lacks it.
    pub fn get(&self, column: &str) -> &'a str {
        let position = self.sheet.columns.iter().position(|name| name == column);
        let cell = position
            .and_then(|position| self.cells.get(position))
            .unwrap_or_default();
        // The ways in which people and spreadsheets mark a cell as text.
        let quoted = cell
            .strip_prefix('=')
            .unwrap_or(cell)
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        quoted.or(cell.strip_prefix('\'')).unwrap_or(cell).trim()
    }

    pub fn error(&self, cause: String, remedy: &str) -> Error {
        error_at(self.sheet.path, self.line, cause, remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(bytes: &[u8]) -> Vec<(u64, String, String)> {
        let sheet = Sheet::parse(Path::new("a.csv"), &decode(bytes), &["commit", "role"]).unwrap();
        sheet
            .records()
            .map(|row| {
                (
                    row.line,
                    row.get("commit").to_owned(),
                    row.get("role").to_owned(),
                )
            })
            .collect()
    }

    #[test]
    fn saved_forms_read_like_the_clean_one() {
        let utf16: Vec<u8> = "\u{feff}commit\trole\r\nabc\tbot\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for (line, file) in [
            (2, &b"commit,role\nabc,bot"[..]),
            (2, &utf16),
            (2, b"\xef\xbb\xbfRole ; Note ; COMMIT\rbot;caf\xe9;'abc\r"),
            (
                7,
                b"sep=;\nOur labels\n;\ncommit;role\n;\n\n\"abc\";bot\ncommit;role\n",
            ),
        ] {
            assert_eq!(cells(file), [(line, "abc".to_owned(), "bot".to_owned())]);
        }
    }

    #[test]
    fn a_formula_survives_the_round_trip_as_text() {
        assert_eq!(inert_cell(" =1+1"), "' =1+1");
        assert_eq!(
            cells(format!("commit,role\n{},x", inert_cell("-1")).as_bytes())[0].1,
            "-1"
        );
    }
}
