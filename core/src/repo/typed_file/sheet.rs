//! Tables that people type, or save from a spreadsheet.

use std::ops::Range;
use std::path::Path;

use csv::StringRecord;

use super::cells::{error_at, keyword};
use crate::model::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Room for a title and notes above the header.
const ROWS_ABOVE_HEADER: usize = 100;
/// Further columns are not read.
const MOST_COLUMNS: usize = 256;
/// A last row of our own, which an unclosed quote swallows.
const END: &str = "end";

/// A table with named columns, whatever its separator, column order and rows above the header.
pub struct Sheet<'a> {
    path: &'a Path,
    columns: Vec<String>,
    /// The cells of all rows, one after another, so that a row needs no allocation of its own.
    cells: StringRecord,
    rows: Vec<RowPlace>,
}

struct RowPlace {
    line: u64,
    cells: Range<u32>,
}

/// One row of a [`Sheet`].
pub struct SheetRow<'a> {
    sheet: &'a Sheet<'a>,
    cells: Range<u32>,
    /// From 1.
    pub line: u64,
}

impl<'a> Sheet<'a> {
    /// The header is the first row with all `required` columns, spelled as by [`keyword`].
    pub fn parse(path: &'a Path, text: &str, required: &[&str]) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n" + END;
        for separator in SEPARATORS {
            let mut reader = RowReader::new(&text, separator);
            let Some(columns) = reader.find_header(required) else {
                continue;
            };
            for name in required {
                if columns.iter().filter(|column| column == name).count() > 1 {
                    let cause = format!("{} has two columns named {name}", path.display());
                    return Err(Error::input(cause, "Rename one."));
                }
            }
            let mut sheet = Self {
                path,
                columns,
                cells: StringRecord::new(),
                rows: Vec::new(),
            };
            sheet.read_rows(&mut reader)?;
            return Ok(sheet);
        }
        let path = path.display();
        Err(Error::input(
            format!(
                "{path} has no header row with the columns {}",
                required.join(", ")
            ),
            format!(
                "Save it as CSV, with the line `{}` above the data.",
                required.join(",")
            ),
        ))
    }

    pub fn records(&self) -> impl Iterator<Item = SheetRow<'_>> {
        self.rows.iter().map(|place| SheetRow {
            sheet: self,
            cells: place.cells.clone(),
            line: place.line,
        })
    }

    fn read_rows(&mut self, reader: &mut RowReader<'_>) -> Result<()> {
        while reader.advance() {
            if reader.is_at_end() {
                if reader.cells().eq([END]) {
                    break;
                }
                let cause = "a quote is never closed".to_owned();
                return Err(error_at(
                    self.path,
                    reader.line(),
                    cause,
                    "Close it, or remove it.",
                ));
            }
            if reader.row.len() == 1 && reader.cells().all(is_id_and_more) {
                let cause = "the row lacks the header's separator".to_owned();
                let remedy = format!("Put {:?} between its cells.", char::from(reader.separator));
                return Err(error_at(self.path, reader.line(), cause, &remedy));
            }
            let is_empty = reader.cells().all(str::is_empty);
            if is_empty
                || reader
                    .cells()
                    .map(keyword)
                    .eq(self.columns.iter().map(String::as_str))
            {
                continue;
            }
            let start = self.cells.len() as u32;
            self.cells.extend(reader.cells().take(self.columns.len()));
            self.rows.push(RowPlace {
                line: reader.line(),
                cells: start..self.cells.len() as u32,
            });
        }
        Ok(())
    }
}

impl<'a> SheetRow<'a> {
    /// A cell, or nothing if the row or the sheet lacks it.
    pub fn get(&self, column: &str) -> &'a str {
        let position = self.sheet.columns.iter().position(|name| name == column);
        let index = position.and_then(|position| self.cells.clone().nth(position));
        let cell = index.map_or("", |index| &self.sheet.cells[index as usize]);
        // The ways in which people and spreadsheets mark a cell as text.
        let quoted = cell
            .strip_prefix('=')
            .unwrap_or(cell)
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        quoted.or(cell.strip_prefix('\'')).unwrap_or(cell).trim()
    }

    /// An error that names this row's line.
    pub fn error(&self, cause: String, remedy: &str) -> Error {
        error_at(self.sheet.path, self.line, cause, remedy)
    }
}

/// Reads a text row by row, under one guess at its separator.
struct RowReader<'a> {
    text: &'a str,
    separator: u8,
    csv: csv::Reader<&'a [u8]>,
    row: StringRecord,
}

impl<'a> RowReader<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        Self {
            text,
            separator,
            csv,
            row: StringRecord::new(),
        }
    }

    fn advance(&mut self) -> bool {
        self.csv.read_record(&mut self.row).unwrap_or(false)
    }

    fn is_at_end(&self) -> bool {
        self.csv.position().byte() == self.text.len() as u64
    }

    fn cells(&self) -> impl Iterator<Item = &str> {
        self.row.iter().take(MOST_COLUMNS).map(str::trim)
    }

    fn line(&self) -> u64 {
        let Some(position) = self.row.position() else {
            return 0;
        };
        // The reader counts from the empty lines that it skipped.
        let rest = &self.text.as_bytes()[position.byte() as usize..];
        position.line() + rest.iter().take_while(|&&byte| byte == b'\n').count() as u64
    }

    fn find_header(&mut self, required: &[&str]) -> Option<Vec<String>> {
        for _ in 0..ROWS_ABOVE_HEADER {
            if !self.advance() {
                break;
            }
            let names: Vec<_> = self.cells().map(keyword).collect();
            if required
                .iter()
                .all(|wanted| names.iter().any(|name| name == wanted))
            {
                return Some(names);
            }
        }
        None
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::typed_file::{decode, inert_cell};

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

    #[test]
    fn a_broken_row_is_named_by_its_line() {
        for (text, expected) in [
            (
                "commit,role\nabc,bot\n\nabd,\"bot\nabe,bot\n",
                "line 4: a quote is never closed",
            ),
            (
                "commit,role\nab1;bot\n",
                "line 2: the row lacks the header's separator",
            ),
        ] {
            let error = Sheet::parse(Path::new("a.csv"), text, &["commit", "role"])
                .err()
                .unwrap();
            assert!(error.cause().ends_with(expected), "{error}");
        }
    }
}
