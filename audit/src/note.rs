//! The audit note: what was in force, and the one working rule that the audit led to.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::cohorts::{Division, Filter};
use super::load::Audit;
use git_rework_core::model::{Error, Result, Time};
use git_rework_core::repo::typed_file::{self, keyword};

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
pub struct Note {
    pub rule: String,
    #[serde(skip)]
    cohort: Vec<Filter>,
    pub date: Time,
    pub also_changed: String,
    /// The window that was in force, in days.
    pub window: Option<u32>,
}

impl Note {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &typed_file::read(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let fields = fields(path, text)?;
        let value = |name: &str| {
            fields
                .get(name)
                .map_or("", |(_, value)| value.trim_matches(['`', '*', '_', ' ']))
        };
        let at_field = |name: &str, error: Error| match fields.get(name) {
            Some(&(line, _)) => {
                typed_file::error_at(path, line, error.cause().to_owned(), error.remedy())
            }
            None => Error::input(
                format!("{}: {}", path.display(), error.cause()),
                error.remedy(),
            ),
        };
        let required = |name: &str, example: &str| match value(name) {
            "" => Err(at_field(
                name,
                Error::input(
                    format!("the note has no {name}"),
                    format!("Fill in `- {example}`."),
                ),
            )),
            value => Ok(value),
        };
        if value("note-format")
            .parse()
            .is_ok_and(|format: u32| format > FORMAT)
        {
            return Err(at_field(
                "note-format",
                Error::too_new("the note is from a newer git-rework", "Upgrade git-rework."),
            ));
        }
        let rule = required("rule", "Rule: what is done differently")?.to_owned();
        let date = required("date", "Date: 2026-03-01")?.trim_end_matches('.');
        let cohort = match required("cohort", "Cohort: all")? {
            everything if keyword(everything) == "all" => Ok(Vec::new()),
            filters => filters
                .split([',', ';'])
                .map(|filter| filter.trim_matches(['`', ' ']).parse())
                .collect(),
        };
        Ok(Self {
            rule,
            cohort: cohort.map_err(|error| at_field("cohort", error))?,
            date: date.parse().map_err(|error| at_field("date", error))?,
            also_changed: value("also-changed").to_owned(),
            window: value("window")
                .split_whitespace()
                .next()
                .and_then(|days| days.parse().ok()),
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
        File::create_new(path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| match error.kind() {
                ErrorKind::AlreadyExists => Error::input(
                    format!("{} exists already", path.display()),
                    "Name a new file.",
                ),
                _ => Error::writing(path, error),
            })
    }
}

/// Each field's line and value. A value goes on to the next empty line, heading or field.
fn fields(path: &Path, text: &str) -> Result<FxHashMap<&'static str, (u64, String)>> {
    let (mut fields, mut open) = (FxHashMap::<_, (u64, String)>::default(), None);
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let line = line.replace('\u{a0}', " ");
        let (key, value) = line.split_once([':', '：']).unwrap_or_default();
        let key = keyword(key.trim_start_matches(|c: char| !c.is_alphabetic()));
        // The tables quote labels and titles, which may read like a field.
        if let Some(name) = FIELDS
            .into_iter()
            .find(|&name| name == key && !line.starts_with('|'))
        {
            if fields
                .insert(name, (number, value.trim().to_owned()))
                .is_some_and(|(_, earlier)| !earlier.is_empty())
            {
                let remedy = "A note holds one rule. Write another note for the next.";
                return Err(typed_file::error_at(
                    path,
                    number,
                    format!("{name} is given twice"),
                    remedy,
                ));
            }
            open = matches!(name, "rule" | "also-changed").then_some(name);
        } else if line.trim().is_empty() || line.starts_with('#') {
            open = None;
        } else if let Some((_, value)) = open.and_then(|name| fields.get_mut(name)) {
            *value = format!("{value} {}", line.trim());
        }
    }
    Ok(fields)
}

fn settings(audit: &Audit) -> String {
    let rules = &audit.config.audit;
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
    let item = |(title, names): (&str, &Vec<String>)| {
        let code = |name: &String| {
            format!(
                "`{}`",
                name.replace(|c: char| c == '`' || c.is_control(), " ")
            )
        };
        let names = names
            .iter()
            .map(code)
            .reduce(|list, name| list + ", " + &name);
        format!("- {title}: {}\n", names.as_deref().unwrap_or("none"))
    };
    format!(
        "- Window: {} days\n{}- Note format: {FORMAT}\n",
        audit.window,
        lists.map(item).concat()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Note> {
        Note::parse("note.md".as_ref(), text)
    }

    #[test]
    fn a_note_may_be_typed_loosely() {
        let text = "* **Rule:** Write the tests\r\n  first.\r\n1. COHORT : `class = src`\r\nDate: 2026/3/1.\r\n";
        let note = parse(text).unwrap();
        assert_eq!(
            (&*note.rule, &*note.date.date()),
            ("Write the tests first.", "2026-03-01")
        );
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
