//! What a check found, as a document, most important first.

use git_rework_core::engine::explain::excerpt::Quoted;
use git_rework_core::inspect::Mention;
use git_rework_core::inspect::check::{Checked, CorrectedFile, Replaced, Return, Undo, UndoneFile};
use git_rework_core::model::run::commit_page;
use git_rework_core::model::words::{UNKNOWN, age, count, number, or_unknown, shell_word};
use git_rework_core::model::{Cohort, CommitKind};

use super::wording::verb;
use crate::commands::show::{corrections_table, diff_line, margin, title};
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};

const UNDOES_QUOTED: usize = 5;
const FILES_QUOTED: usize = 3;
const LINES_QUOTED: usize = 8;
const ROWS_LISTED: usize = 5;
const FILES_LISTED: usize = 3;
const CORRECTIONS_LISTED: usize = 3;

pub(super) struct CheckView<'a> {
    pub checked: &'a Checked,
    /// Whether nothing is left out for brevity.
    pub all: bool,
}

impl CheckView<'_> {
    pub fn write_text(&self, output: &Output) -> Outcome {
        let details = self.details();
        let mut document = Document::default();
        if details.0.is_empty() {
            // One line, however long.
            let mut screen = output.screen();
            screen.columns = None;
            return output.text_on(&screen, document.lines(vec![self.headline()]));
        }
        output.text(document.paragraph(self.headline()).append(details))
    }

    /// For a reader who does not see stderr.
    pub fn with_findings(&self) -> Document {
        let mut document = Document::default();
        document.paragraph(self.headline());
        for finding in &self.checked.findings {
            let warning = format!("Warning: {}. {}", finding.message, finding.remedy);
            document.paragraph(Style::Caution.of(warning));
        }
        document.append(self.details());
        document
    }

    fn limit(&self, usual: usize) -> usize {
        if self.all { usize::MAX } else { usual }
    }

    fn headline(&self) -> Text {
        let checked = self.checked;
        let branch = match checked.head {
            Some(_) => Style::Foreign.of(&checked.branch),
            None => checked.branch.as_str().into(),
        };
        let target = Style::Foreign.of(&checked.target);
        if let Some(landing) = checked.landed_as {
            let show = Style::Code.of(format!("git rework show {}", landing.short()));
            return branch + " has already landed on " + target + ". See " + show + ".";
        }
        let unsaid = count(checked.unsaid(), "landed commit");
        let verdict = match checked.unsaid() {
            1.. => Style::Strong.of(format!("undo {unsaid} without saying so.")),
            _ if !checked.undoes.is_empty() => "undo only what its messages speak of.".into(),
            _ if !checked.conflicts.is_empty() => "undo nothing, apart from its conflicts.".into(),
            _ if checked.changed_files == 0 => "change nothing.".into(),
            _ if !checked.findings.is_empty() => "undo nothing that can be seen.".into(),
            _ => "undo nothing.".into(),
        };
        Text::from("Merging ") + branch + " into " + target + " would " + verdict
    }

    fn details(&self) -> Document {
        let checked = self.checked;
        let mut document = Document::default();
        let undoes = checked.undoes.iter();
        let (said, unsaid): (Vec<_>, Vec<_>) = undoes.partition(|undo| undo.said);
        let (quoted, further) = unsaid.split_at(unsaid.len().min(self.limit(UNDOES_QUOTED)));
        for undo in quoted {
            self.quote(&mut document, undo);
        }
        self.list_undoes(&mut document, "Also undone without saying so", further);
        for entry in &checked.brings_back {
            self.tell_return(&mut document, entry);
        }
        let mut said = said;
        said.retain(|undo| undo.kind != CommitKind::Revert);
        self.list_undoes(
            &mut document,
            "Undone, and spoken of in its messages",
            &said,
        );
        self.list_conflicts(&mut document);
        self.list_replaced(&mut document);
        self.list_corrected(&mut document);
        document
    }

    fn named(&self, mention: &Mention) -> Text {
        self.id(mention) + " " + Style::Foreign.of(&mention.subject)
    }

    fn id(&self, mention: &Mention) -> Text {
        let url = self.checked.url.as_deref();
        let link = url.and_then(|url| commit_page(url, mention.commit));
        Style::Code.of(mention.commit.short()).linked(link)
    }

    fn quote(&self, document: &mut Document, undo: &Undo) {
        let heading = Text::from(verb(undo) + " ") + self.named(&undo.original);
        document.heading(heading).paragraph(circumstances(undo));
        for file in undo.files.iter().take(self.limit(FILES_QUOTED)) {
            document.lines(self.excerpt(file));
        }
        self.tell_rest(document, undo.files.len(), FILES_QUOTED, "more file");
    }

    fn excerpt(&self, file: &UndoneFile) -> Vec<Text> {
        let margin = margin(file.removed.iter().chain(&file.restored));
        let mut lines = vec![Text::from("  ") + Style::Foreign.of(&file.path)];
        lines.extend(self.side(&file.removed, Style::Removed, '-', margin));
        lines.extend(self.side(&file.restored, Style::Added, '+', margin));
        lines.push(Style::Faint.of("  To restore: ") + Style::Code.of(&file.restore));
        lines
    }

    fn side(&self, quoted: &[Quoted], style: Style, sign: char, margin: usize) -> Vec<Text> {
        let (shown, rest) = quoted.split_at(quoted.len().min(self.limit(LINES_QUOTED)));
        let mut lines: Vec<_> = shown
            .iter()
            .map(|line| diff_line(style, sign, line, margin))
            .collect();
        if !rest.is_empty() {
            let more = count(rest.len(), "more line");
            lines.push(Style::Faint.of(format!("       … and {more}")));
        }
        lines
    }

    fn tell_rest(&self, document: &mut Document, total: usize, usual: usize, noun: &str) {
        if let Some(rest @ 1..) = total.checked_sub(self.limit(usual)) {
            let more = count(rest, noun);
            document.paragraph(Style::Faint.of(format!("… and {more} (--all)")));
        }
    }

    fn list_undoes(&self, document: &mut Document, heading: &str, undoes: &[&Undo]) {
        if undoes.is_empty() {
            return;
        }
        let rows = undoes.iter().take(self.limit(ROWS_LISTED)).map(|undo| {
            cells![
                self.id(&undo.original),
                or_unknown(undo.lines),
                cohort(&undo.original),
                Style::Foreign.of(&undo.original.subject)
            ]
        });
        let table = Table::new(&["commit", ">lines", "?by", "~subject"], rows);
        document.heading(heading).table(table);
        self.tell_rest(document, undoes.len(), ROWS_LISTED, "more commit");
    }

    fn tell_return(&self, document: &mut Document, entry: &Return) {
        let mut items = Vec::new();
        for original in entry.originals.iter().take(self.limit(ROWS_LISTED)) {
            items.push(Text::from("Was: ") + self.named(original));
        }
        let date = entry
            .revert
            .landed_at
            .map(|time| format!(" on {}", time.date()));
        let reverted = format!("Reverted{}: ", date.unwrap_or_default());
        items.push(Text::from(reverted) + self.named(&entry.revert));
        items.push(match &entry.why {
            Some(why) => Text::from("Why: ") + Style::Foreign.of(why),
            None => "The revert's message gives no more reason.".into(),
        });
        document.heading("Brings back reverted work").list(items);
    }

    fn list_conflicts(&self, document: &mut Document) {
        let conflicts = &self.checked.conflicts;
        if conflicts.is_empty() {
            return;
        }
        let paths = conflicts.iter().take(self.limit(ROWS_LISTED));
        document
            .heading("Conflicts: check again once they are resolved")
            .list(paths.map(|path| Text::from("  ") + Style::Foreign.of(path)));
        self.tell_rest(document, conflicts.len(), ROWS_LISTED, "more file");
    }

    fn list_replaced(&self, document: &mut Document) {
        let replaces = &self.checked.replaces;
        if replaces.is_empty() {
            return;
        }
        let listed = replaces.iter().take(self.limit(ROWS_LISTED));
        let columns = ["commit", ">lines", ">aged", "?by", "?", "~subject"];
        let window = count(self.checked.window, "day");
        document
            .heading(format!("Replaces lines that landed in the last {window}"))
            .table(Table::new(
                &columns,
                listed.map(|it| self.replaced_cells(it)),
            ));
        self.tell_rest(document, replaces.len(), ROWS_LISTED, "more commit");
    }

    fn replaced_cells(&self, replaced: &Replaced) -> Vec<Text> {
        cells![
            self.id(&replaced.writer),
            number(replaced.lines),
            age(replaced.hours),
            cohort(&replaced.writer),
            if replaced.is_fix { "fix" } else { "" },
            Style::Foreign.of(&replaced.writer.subject)
        ]
    }

    fn list_corrected(&self, document: &mut Document) {
        let files = &self.checked.corrected_files;
        for file in files.iter().take(self.limit(FILES_LISTED)) {
            let listed = file.corrections.iter();
            let listed = listed.take(self.limit(CORRECTIONS_LISTED));
            document
                .heading(corrected_heading(file))
                .table(corrections_table(listed));
        }
        self.tell_rest(document, files.len(), FILES_LISTED, "more such file");
        if let Some(file) = files.first() {
            let show = Style::Code.of(format!("git rework show {}", shell_word(&file.path)));
            document.lines(vec![Style::Faint.of("The whole story: ") + show]);
        }
    }
}

fn cohort(mention: &Mention) -> String {
    let cohort = mention.cohort.as_ref();
    cohort.map_or(UNKNOWN.to_owned(), Cohort::to_string)
}

fn circumstances(undo: &Undo) -> Text {
    let landed = undo.original.landed_at.map(|time| time.date());
    let mut text = Text::from(format!(
        "It landed {} · {}. ",
        landed.unwrap_or_default(),
        cohort(&undo.original)
    ));
    if let Some(undoer) = &undo.undone_by {
        let lead = if undoer.is_merge {
            "Dropped by the merge "
        } else {
            "Undone by "
        };
        text = text + lead + title(undoer.commit, &undoer.subject) + ". ";
    }
    let id = undo.original.commit.short();
    text + format!("If you mean it, name {id} in a commit message.")
}

fn corrected_heading(file: &CorrectedFile) -> Text {
    Style::Foreign.of(&file.path)
        + format!(
            " needed {} in {}",
            count(file.corrections.len(), "correction"),
            count(file.commits, "commit")
        )
}
