use clap::Args;
use git_rework_audit::{
    ChangeRecord, ChangeSource, Fate, Listing, Packet, Revision, RewrittenLine, Round,
};
use git_rework_core::model::words::{UNKNOWN, count, number};
use git_rework_core::model::{ObjectId, Revert};

use super::PageFormat;
use super::audit::common::{self, WorkspaceArgs, html, uncut_text};
use super::audit::parts::{defect_table, issue, with_commas};
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};

/// Of more files, the number is given. JSON names them all.
const PATHS_NAMED: usize = 3;
/// How git's word diff marks what was removed and added.
const WORD_MARKS: [(&str, &str, Style); 2] =
    [("[-", "-]", Style::Removed), ("{+", "+}", Style::Added)];

/// The evidence for one change: what the first review saw, what became of it, its rounds, reverts
/// and issues
#[derive(Args)]
pub struct PacketArgs {
    /// A merged change's number, its URL or its merge commit
    change: String,
    /// [default: text]
    #[arg(long)]
    format: Option<PageFormat>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workspace: WorkspaceArgs,
}

impl PacketArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let workspace = self.workspace.open()?;
        let audit = common::load(&workspace, None)?;
        let packet = Packet::of(&workspace, &audit, &self.change)?;
        match format {
            PageFormat::Text => uncut_text(&self.output, &document(&packet)),
            PageFormat::Json => self.output.json(&packet),
            PageFormat::Markdown => self.output.markdown(&document(&packet)),
            PageFormat::Html => html(&self.output, document(&packet)),
        }
    }
}

fn document(packet: &Packet<'_>) -> Document {
    let record = packet.record;
    let mut document = Document::default();
    let name = Text::from(format!("Change {}: ", record.change_id));
    document.heading(name + Style::Foreign.of(&record.title));
    document.list(overview(record, packet.source));
    document.heading("Revisions").table(revision_table(packet));
    for (round, number) in packet.rounds.unwrap_or_default().iter().zip(1..) {
        add_round(&mut document, round, number);
    }
    if !packet.reverts.is_empty() {
        let rows = packet.reverts.iter().map(revert_row);
        let titles = ["commit", "landed", "reason", "~subject"];
        document.heading("Reverts").table(Table::new(&titles, rows));
    }
    if let Some(defects) = packet
        .defects
        .as_ref()
        .filter(|defects| !defects.is_empty())
    {
        document
            .heading("Defects")
            .table(defect_table(defects.iter().copied()));
    }
    add_rewritten(&mut document, packet);
    add_diffs(&mut document, packet);
    if let Some(extraction) = packet.extraction {
        let replies: Vec<_> = packet.replies.iter().map(i64::to_string).collect();
        let replies = replies.join(", ");
        let rows = format!("Rows in the store: extractions {extraction}; replies {replies}.");
        document.paragraph(rows);
    }
    document
}

fn overview(record: &ChangeRecord, source: ChangeSource) -> Vec<Text> {
    let mut merged = Text::from(format!("Merged {} as ", record.merged_at.date()));
    merged = merged + id(record.merge_sha);
    if let Some(url) = &record.url {
        merged = merged + ", " + Style::Code.of(url).linked(Some(url.clone()));
    }
    let mut facts = vec![merged, outcome(record)];
    if record.first_review_estimated {
        facts.push(Style::Caution.of(match source {
            ChangeSource::Store => "Its first reviewable revision is estimated.",
            ChangeSource::Pulls if record.amended_or_rebased == Some(true) => {
                "Its first reviewable revision is estimated from commit times. Its commits were \
                 amended or rebased, so an earlier one may be hidden."
            }
            ChangeSource::Pulls => "Its first reviewable revision is estimated from commit times.",
        }));
    }
    if let Some(by) = record.exposure_source {
        let when = if record.exposure_came_later {
            ", in a later revision only"
        } else {
            ""
        };
        facts.push(format!("Exposure to an assistant is declared by {by}{when}.").into());
    }
    let issues = with_commas(record.linked_issue_ids.iter().flatten().map(|id| issue(id)));
    if !issues.is_empty() {
        facts.push(Text::from("Linked issues: ") + issues);
    }
    if !record.excluded_paths.is_empty() {
        let mut paths = record.excluded_paths.iter();
        let named = paths.by_ref().take(PATHS_NAMED);
        let mut fact =
            Text::from("Not counted: ") + with_commas(named.map(|it| Style::Foreign.of(it)));
        if paths.len() > 0 {
            fact = fact + format!(" and {} more", number(paths.len()));
        }
        facts.push(fact);
    }
    if let Some(why) = &record.excluded_because {
        facts.push(Text::from("Excluded: ") + Style::Foreign.of(why));
    }
    facts
}

fn outcome(record: &ChangeRecord) -> Text {
    if let Some(reason) = &record.reason {
        return Text::from("Unmeasurable: ") + Style::Foreign.of(reason);
    }
    let Some((rewritten, lines)) = record.rewritten_lines.zip(record.meaningful_lines) else {
        return "Its first reviewable revision has no meaningful lines.".into();
    };
    let rounds = record
        .review_rounds
        .map(|rounds| format!(", in {}", count(rounds, "review round")));
    let lines = count(lines, "meaningful line");
    format!(
        "{} of {lines} rewritten{}.",
        number(rewritten),
        rounds.unwrap_or_default()
    )
    .into()
}

fn id(commit: Option<ObjectId>) -> Text {
    commit.map_or(UNKNOWN.into(), |commit| Style::Code.of(commit.short()))
}

fn revision_table(packet: &Packet<'_>) -> Table {
    let time = match packet.source {
        ChangeSource::Store => "pushed or seen",
        ChangeSource::Pulls => "written or merged",
    };
    let rows = packet
        .revisions
        .iter()
        .enumerate()
        .map(|(position, revision)| {
            let changed = what_it_changes(revision, position == 0);
            cells![
                id(Some(revision.head)),
                id(revision.base),
                revision.at.to_string(),
                changed
            ]
        });
    Table::new(&["head", "base", time, "~what it changes"], rows)
}

fn what_it_changes(revision: &Revision, is_first: bool) -> Text {
    match &revision.changed[..] {
        _ if revision.base.is_none() => "cannot be had".into(),
        _ if is_first => Text::default(),
        [] => "nothing: the same patch".into(),
        paths if paths.len() > PATHS_NAMED => count(paths.len(), "file").into(),
        paths => Style::Foreign.of(paths.join(" ")),
    }
}

fn add_round(document: &mut Document, round: &Round, number: usize) {
    let answer = match round.answered_by {
        Some(next) => format!("answered by {}", next.short()),
        None => "merged unanswered".to_owned(),
    };
    let cause = round
        .cause
        .as_ref()
        .map(|cause| format!(" ({cause})"))
        .unwrap_or_default();
    document.heading(format!(
        "Round {number} on {}, {answer}{cause}",
        round.revision.short()
    ));
    document.list(round.blocks.iter().map(|block| {
        let kind = match &block.path {
            Some(path) => Text::from("thread on ") + Style::Foreign.of(path),
            None => "request for changes".into(),
        };
        let text = Style::Foreign.of(block.text.replace(['\r', '\n'], " "));
        Text::from(format!("{} ", block.at)) + kind + ": " + text
    }));
}

fn revert_row(revert: &Revert) -> Vec<Text> {
    let reason = if revert.counts() {
        revert.reason.to_string()
    } else {
        "candidate".to_owned()
    };
    let subject = Style::Foreign.of(&revert.subject);
    cells![
        id(Some(revert.commit)),
        revert.landed_at.date(),
        reason,
        subject
    ]
}

fn add_rewritten(document: &mut Document, packet: &Packet<'_>) {
    let rewritten = packet.rewritten.as_deref().unwrap_or_default();
    if rewritten.is_empty() {
        return;
    }
    let mut shown = Vec::new();
    for run in rewritten.chunk_by(are_shown_together) {
        let RewrittenLine { path, line, .. } = &run[0];
        let doubt = if run[0].fate == Fate::Doubtful {
            " (doubtful)"
        } else {
            ""
        };
        shown.push(Style::Faint.of(format!("{path}:{line}{doubt}")));
        for line in run {
            shown.push(Style::Removed.of(format!("- {}", line.old)));
        }
        for new in run.iter().filter_map(|line| line.new.as_ref()) {
            shown.push(Style::Added.of(format!("+ {new}")));
        }
    }
    shown.extend(left_out(packet.rewritten_left_out));
    document
        .heading("The rewritten lines, and what took their place")
        .lines(shown);
}

/// Neighbours are, across a blank line too. A doubtful line stands alone, to be judged.
fn are_shown_together(line: &RewrittenLine, next: &RewrittenLine) -> bool {
    line.path == next.path
        && next.line <= line.line + 2
        && ![line.fate, next.fate].contains(&Fate::Doubtful)
}

fn left_out(lines: usize) -> Option<Text> {
    (lines > 0).then(|| Style::Caution.of(format!("and {} more", count(lines, "line"))))
}

fn add_diffs(document: &mut Document, packet: &Packet<'_>) {
    document.heading("What the first review saw");
    add_listing(document, packet.first_review.as_ref(), patch_line);
    let last_base = packet.revisions.last().and_then(|last| last.base);
    let is_rebased = last_base.is_some() && last_base != packet.record.base_sha;
    let caveat = if is_rebased {
        ", with the target's changes to the same files"
    } else {
        ""
    };
    document.heading(format!("Word diff to the last revision{caveat}"));
    add_listing(document, packet.word_diff.as_ref(), word_line);
    document.heading("Range-diff");
    add_listing(document, packet.range_diff.as_ref(), |line| line.into());
}

fn add_listing(document: &mut Document, listing: Option<&Listing>, style: fn(&str) -> Text) {
    let Some(Listing {
        lines,
        lines_left_out,
    }) = listing
    else {
        document.paragraph("A revision that this needs cannot be had.");
        return;
    };
    if lines.is_empty() {
        document.paragraph("No difference.");
        return;
    }
    let mut shown = tidy(lines, style);
    shown.extend(left_out(*lines_left_out));
    document.lines(shown);
}

/// Keeps only the first line of each file's header, and what says that it was renamed.
fn tidy(lines: &[String], style: fn(&str) -> Text) -> Vec<Text> {
    let mut shown = Vec::new();
    let mut is_header = false;
    for line in lines {
        if line.starts_with("diff --git ") {
            is_header = true;
            shown.push(Style::Strong.of(line));
        } else if line.starts_with("@@ ") {
            is_header = false;
            shown.push(Style::Faint.of(line));
        } else if !is_header {
            shown.push(style(line));
        } else if !matches!(line.split(' ').next(), Some("index" | "---" | "+++")) {
            shown.push(Style::Faint.of(line));
        }
    }
    shown
}

fn patch_line(line: &str) -> Text {
    match line.as_bytes().first() {
        Some(b'+') => Style::Added.of(line),
        Some(b'-') => Style::Removed.of(line),
        _ => line.into(),
    }
}

/// Words of a line that git marks as removed or added.
struct MarkedWords {
    start: usize,
    end: usize,
    style: Style,
}

/// Colours git's `[-old-]` and `{+new+}`. The marks stay, for formats without colour.
fn word_line(mut line: &str) -> Text {
    let mut text = Text::default();
    while let Some(MarkedWords { start, end, style }) = first_marked(line) {
        text = text + &line[..start] + style.of(&line[start..end]);
        line = &line[end..];
    }
    text + line
}

fn first_marked(line: &str) -> Option<MarkedWords> {
    let found = WORD_MARKS.into_iter().filter_map(|(open, close, style)| {
        let start = line.find(open)?;
        let end = start + line[start..].find(close)? + close.len();
        Some(MarkedWords { start, end, style })
    });
    found.min_by_key(|words| words.start)
}
