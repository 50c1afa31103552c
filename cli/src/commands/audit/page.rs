//! The audit for people.

use git_rework_audit::{Audit, AuditNote, ChangeSource, Summary, THIN};
use git_rework_core::model::words::{count, spoken_date};

use super::exclusions::add_exclusions;
use super::gaps::{add_comparisons, answers};
use super::lists::{Lists, Room};
use super::measures::add_measures;
use super::parts::{command, defect_table};
use crate::render::{Document, Style, Text};

pub(super) struct AuditPage<'a> {
    pub audit: &'a Audit,
    pub summary: &'a Summary,
    pub note: Option<&'a AuditNote>,
}

impl AuditPage<'_> {
    pub fn document(&self, room: Room) -> Document {
        let lists = Lists::new(self.audit, room);
        let mut document = Document::default();
        document.heading(self.title()).paragraph(self.scope(&lists));
        document
            .append(self.answer())
            .list(self.caveats())
            .append(self.figures(&lists))
            .paragraph(self.next_steps());
        document
    }

    pub fn title(&self) -> Text {
        Text::from("Change-request audit of ") + Style::Foreign.of(&self.summary.repository)
    }

    pub fn scope(&self, lists: &Lists<'_>) -> Text {
        let summary = self.summary;
        let merged = lists.to_changes("Merged".into(), &summary.all.among);
        let mut scope = merged.on(count(summary.all.merged_changes, "merged change"));
        if !summary.only.is_empty() {
            scope = scope + " in " + Style::Foreign.of(summary.only.join(", "));
        }
        if let Some(start) = summary.first_merged_at {
            scope = scope + format!(", {} to", spoken_date(start));
        } else {
            scope = scope + " up to";
        }
        scope = scope + format!(" {}", spoken_date(summary.as_of));
        if summary.source == ChangeSource::Pulls {
            scope = scope + ", from pull refs";
        }
        if let Some(by) = summary.by {
            scope = scope + format!(", by {by}");
        }
        if let Some(at) = summary.split_at {
            scope = scope + format!(", before and after {}", spoken_date(at));
        }
        scope + format!(". The window is {}.", count(summary.window, "day"))
    }

    /// What the comparisons show, in words.
    pub fn answer(&self) -> Document {
        let mut document = Document::default();
        document.list(self.note.map(note_lines).unwrap_or_default());
        for answer in answers(self.summary) {
            document.paragraph(answer);
        }
        document
    }

    pub fn caveats(&self) -> Vec<Text> {
        let caveats = self.summary.caveats.iter();
        caveats.map(|caveat| with_code(caveat)).collect()
    }

    pub fn figures(&self, lists: &Lists<'_>) -> Document {
        let mut document = Document::default();
        add_measures(&mut document, self.summary, lists);
        add_comparisons(&mut document, self.summary, lists);
        if self.summary.source == ChangeSource::Store {
            self.add_readings(&mut document);
        }
        self.add_defects(&mut document, lists);
        add_exclusions(&mut document, self.summary, lists);
        document
    }

    pub fn next_steps(&self) -> Text {
        let source = self.summary.source;
        command("packet CHANGE", source)
            + " shows the evidence for one change. "
            + command("classify", source)
            + " settles doubtful lines, reverts and causes."
    }

    fn add_readings(&self, document: &mut Document) {
        let cohorts = &self.summary.cohorts;
        let mut readings = Vec::new();
        for cohort in cohorts {
            if let Some(reading) = cohort.reading {
                readings.push(Style::Foreign.of(&cohort.name) + format!(": {reading}."));
            }
        }
        let comparable = cohorts
            .iter()
            .filter(|cohort| !cohort.measures.rewriting.thin)
            .count();
        document.heading("Read together");
        if !readings.is_empty() {
            document.list(readings);
        } else if comparable < 2 {
            document.paragraph(format!(
                "That takes two cohorts of {THIN} measured changes or more."
            ));
        } else {
            document.paragraph("No cohort differs from the rest in a way that points to a cause.");
        }
    }

    fn add_defects(&self, document: &mut Document, lists: &Lists<'_>) {
        let defects = self.summary.reopened_defects.as_deref().unwrap_or_default();
        if defects.is_empty() {
            return;
        }
        let ids: Vec<_> = defects.iter().map(|it| it.issue_id.clone()).collect();
        let lead = lists.to_defects("Came back, inside the window or later".into(), &ids);
        let mut title = lead.on(count(defects.len(), "resolved defect")) + " came back";
        if defects.len() > lists.most() {
            title = title + format!(", the newest {}", lists.most());
        }
        let newest = defects.iter().take(lists.most());
        document.heading(title).table(defect_table(newest));
    }
}

fn note_lines(note: &AuditNote) -> Vec<Text> {
    let since = Text::from(format!("Rule since {}: ", spoken_date(note.date)));
    let mut lines = vec![since + Style::Foreign.of(&note.rule)];
    if !note.also_changed.is_empty() {
        let also = Text::from("Also changed, which may explain a difference: ");
        lines.push(also + Style::Foreign.of(&note.also_changed));
    }
    lines
}

/// Our own sentence, in which commands stand between backticks.
fn with_code(sentence: &str) -> Text {
    let styles = [Style::Plain, Style::Code].into_iter().cycle();
    let parts = sentence.split('`').zip(styles);
    parts.fold(Text::default(), |text, (part, style)| text + style.of(part))
}
