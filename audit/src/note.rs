//! The audit note: what was in force, and the one working rule that the audit led to.

use std::io;
use std::path::Path;

use git_rework_core::model::{Error, Result, Time};
use git_rework_core::repo::typed_file::{self, keyword};
use git_rework_core::whole_file;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::records::Audit;
use crate::summary::{CohortFilter, Division};

/// The format that this release writes, and the newest that it reads.
const FORMAT: u32 = 1;
const FIELDS: [&str; 6] = [
    "rule",
    "cohort",
    "date",
    "also-changed",
    "window",
    "note-format",
];
const FORM: &str = include_str!("note.md");

/// The part of a note that a person fills in.
#[derive(Clone, Debug, Serialize)]
pub struct AuditNote {
    pub rule: String,
    #[serde(skip)]
    cohort: Vec<CohortFilter>,
    pub date: Time,
    pub also_changed: String,
    /// The window that was in force, in days.
    pub window: Option<u32>,
}

impl AuditNote {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &typed_file::read(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let form = FilledForm::parse(path, text)?;
        if form
            .value("note-format")
            .parse()
            .is_ok_and(|format: u32| format > FORMAT)
        {
            let error =
                Error::too_new("the note is from a newer git-rework", "Upgrade git-rework.");
            return Err(form.placed("note-format", error));
        }
        let rule = form.required("rule", "Rule: what is done differently")?;
        let date = form
            .required("date", "Date: 2026-03-01")?
            .trim_end_matches('.');
        let cohort = form.required("cohort", "Cohort: all")?;
        let days = form.value("window").split_whitespace().next();
        Ok(Self {
            rule: rule.to_owned(),
            cohort: parse_cohort(cohort).map_err(|error| form.placed("cohort", error))?,
            date: date.parse().map_err(|error| form.placed("date", error))?,
            also_changed: form.value("also-changed").to_owned(),
            window: days.and_then(|days| days.parse().ok()),
        })
    }

    /// Its cohort, before and after its date.
    pub fn division(&self) -> Division {
        Division {
            only: self.cohort.clone(),
            by: None,
            split_at: Some(self.date),
        }
    }

    /// Writes a new note. `figures` is the audit as Markdown.
    pub fn write(path: &Path, audit: &Audit, figures: &str) -> Result<()> {
        let text = format!("{FORM}{}\n{figures}", settings(audit));
        let written = whole_file::create(path, |out| out.write_all(text.as_bytes()));
        written.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => Error::input(
                format!("{} exists already", path.display()),
                "Name a new file.",
            ),
            _ => Error::writing(path, error),
        })
    }
}

fn parse_cohort(text: &str) -> Result<Vec<CohortFilter>> {
    if keyword(text) == "all" {
        return Ok(Vec::new());
    }
    text.split([',', ';'])
        .map(|filter| filter.trim_matches(['`', ' ']).parse())
        .collect()
}

struct FormField {
    line: u64,
    value: String,
}

/// A note's fields as they were typed.
struct FilledForm<'a> {
    path: &'a Path,
    fields: FxHashMap<&'static str, FormField>,
}

impl<'a> FilledForm<'a> {
    /// A value in prose goes on to the next empty line, heading or field.
    fn parse(path: &'a Path, text: &str) -> Result<Self> {
        let mut fields: FxHashMap<_, FormField> = FxHashMap::default();
        let mut open = None;
        let text = text.replace("\r\n", "\n").replace('\u{a0}', " ");
        for (line, number) in text.split(['\n', '\r']).zip(1..) {
            if let Some((name, value)) = field_in(line) {
                let field = FormField {
                    line: number,
                    value: value.trim().to_owned(),
                };
                if fields
                    .insert(name, field)
                    .is_some_and(|earlier| !earlier.value.is_empty())
                {
                    let cause = format!("{name} is given twice");
                    let remedy = "A note holds one rule. Write another note for the next.";
                    return Err(typed_file::error_at(path, number, cause, remedy));
                }
                open = matches!(name, "rule" | "also-changed").then_some(name);
            } else if line.trim().is_empty() || line.starts_with('#') {
                open = None;
            } else if let Some(field) = open.and_then(|name| fields.get_mut(name)) {
                field.value = format!("{} {}", field.value, line.trim());
            }
        }
        Ok(Self { path, fields })
    }

    /// Without its markup. Empty if it is absent.
    fn value(&self, name: &str) -> &str {
        self.fields
            .get(name)
            .map_or("", |field| field.value.trim_matches(['`', '*', '_', ' ']))
    }

    fn required(&self, name: &str, example: &str) -> Result<&str> {
        let value = self.value(name);
        if !value.is_empty() {
            return Ok(value);
        }
        let error = Error::input(
            format!("the note has no {name}"),
            format!("Fill in `- {example}`."),
        );
        Err(self.placed(name, error))
    }

    /// Says where the field is that an error is about.
    fn placed(&self, name: &str, error: Error) -> Error {
        let cause = error.cause().to_owned();
        let cause = match self.fields.get(name) {
            Some(field) => typed_file::error_at(self.path, field.line, cause, "")
                .cause()
                .to_owned(),
            None => format!("{}: {cause}", self.path.display()),
        };
        Error::new(error.kind(), cause, error.remedy()).with_source(error)
    }
}

/// The name and the value of the field that a line starts.
fn field_in(line: &str) -> Option<(&'static str, &str)> {
    // The tables quote labels and titles, which may read like a field.
    if line.starts_with('|') {
        return None;
    }
    let (key, value) = line.split_once([':', '：'])?;
    let key = keyword(key.trim_start_matches(|c: char| !c.is_alphabetic()));
    Some((FIELDS.into_iter().find(|&name| name == key)?, value))
}

fn settings(audit: &Audit) -> String {
    let rules = &audit.rules;
    let lists = [
        (
            "Words that start a thread which does not block",
            &rules.nit_words.as_typed,
        ),
        ("Labels of a defect", &rules.defect_labels.as_typed),
        ("Issue types of a defect", &rules.defect_types.as_typed),
        ("Resolutions that fix nothing", &rules.not_fixes.as_typed),
        (
            "Labels that declare exposure, beside an agent's marker or account",
            &rules.exposure_labels.as_typed,
        ),
        (
            "Accounts that declare exposure",
            &rules.exposure_authors.as_typed,
        ),
        (
            "Labels that exclude a change",
            &rules.mechanical_labels.as_typed,
        ),
        (
            "Migrations that are left out, beside lockfiles and vendored and generated files",
            &rules.migration_patterns,
        ),
    ];
    let mut text = format!("- Window: {} days\n", audit.window);
    for (title, names) in lists {
        text += &format!("- {title}: {}\n", as_code(names));
    }
    text + &format!("- Note format: {FORMAT}\n")
}

/// Names in Markdown's code spans, which they cannot leave.
fn as_code(names: &[String]) -> String {
    if names.is_empty() {
        return "none".to_owned();
    }
    let inert = names
        .iter()
        .map(|name| name.replace(|c: char| c == '`' || c.is_control(), " "));
    inert
        .map(|name| format!("`{name}`"))
        .collect::<Vec<_>>()
        .join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<AuditNote> {
        AuditNote::parse("note.md".as_ref(), text)
    }

    #[test]
    fn a_note_may_be_typed_loosely() {
        let text = "* **Rule:** Write the tests\r\n  first.\r\n1. COHORT : `class = src`\r\n\
                    Date: 2026/3/1.\r\n";
        let note = parse(text).unwrap();
        assert_eq!(note.rule, "Write the tests first.");
        assert_eq!(note.date.date(), "2026-03-01");
        assert_eq!(note.cohort, ["class=src".parse().unwrap()]);
    }

    #[test]
    fn what_is_missing_or_ambiguous_is_named() {
        for (text, expected) in [
            (FORM, "line 9: the note has no rule"),
            (
                "Rule: a\nCohort: all\nDate: 01/02/2026",
                "line 3: \"01/02/2026\" is not a date",
            ),
            (
                "Rule: a\nCohort: backend\nDate: 2026-03-01",
                "line 2: \"backend\" is no cohort",
            ),
            ("Rule: a\nRule: b", "line 2: rule is given twice"),
        ] {
            let error = parse(text).unwrap_err();
            assert!(error.cause().contains(expected), "{error}");
        }
    }
}
