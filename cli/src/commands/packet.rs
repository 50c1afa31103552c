use clap::Args;
use git_rework_audit::{Listing, Packet, Record};
use git_rework_core::model::ObjectId;
use git_rework_core::model::words::{UNKNOWN, count, number};

use super::PageFormat;
use super::audit::page::{defect_table, issue};
use super::audit::site::{self, Site};
use super::audit::{html, uncut_text};
use crate::failure::Outcome;
use crate::output::Output;
use crate::render::{Document, Style, Table, Text, cells};

/// The evidence for one change: what the first review saw, what became of it, its rounds, reverts and issues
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
    site: Site,
}

impl PacketArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let workspace = self.site.open()?;
        let audit = site::load(&workspace, None)?;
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
    let (record, mut document) = (packet.record, Document::default());
    document.heading(
        Text::from(format!("Change {}: ", record.change_id)) + Style::Foreign.of(&record.title),
    );
    document.list(overview(record));
    let revisions = packet
        .revisions
        .iter()
        .enumerate()
        .map(|(index, revision)| {
            let changed = match &revision.changed[..] {
                _ if revision.base.is_none() => "cannot be had".into(),
                _ if index == 0 => Text::default(),
                [] => "nothing: the same patch".into(),
                paths => Style::Foreign.of(paths.join(" ")),
            };
            cells![
                id(Some(revision.head)),
                id(revision.base),
                revision.at.to_string(),
                changed
            ]
        });
    document.heading("Revisions").table(Table::new(
        &["head", "base", "pushed or seen", "~what it changes"],
        revisions,
    ));
    for (round, number) in packet.rounds.iter().zip(1..) {
        let answer = round
            .answered_by
            .map_or("merged unanswered".to_owned(), |next| {
                format!("answered by {}", next.short())
            });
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
            let kind = block
                .path
                .as_ref()
                .map_or("request for changes".into(), |path| {
                    Text::from("thread on ") + Style::Foreign.of(path)
                });
            Text::from(format!("{} ", block.at))
                + kind
                + ": "
                + Style::Foreign.of(block.text.replace(['\r', '\n'], " "))
        }));
    }
    if !packet.reverts.is_empty() {
        let reverts = packet.reverts.iter().map(|revert| {
            let reason = if revert.counts() {
                revert.reason.to_string()
            } else {
                "candidate".to_owned()
            };
            cells![
                id(Some(revert.commit)),
                revert.landed_at.date(),
                reason,
                Style::Foreign.of(&revert.subject)
            ]
        });
        document.heading("Reverts").table(Table::new(
            &["commit", "landed", "reason", "~subject"],
            reverts,
        ));
    }
    if !packet.defects.is_empty() {
        document
            .heading("Defects")
            .table(defect_table(packet.defects.iter().copied()));
    }
    if !packet.doubts.is_empty() {
        let doubts = packet.doubts.iter().flat_map(|doubt| {
            let place = Style::Faint.of(format!("{}:{}", doubt.path, doubt.line));
            [
                place,
                Style::Removed.of(format!("- {}", doubt.old)),
                Style::Added.of(format!("+ {}", doubt.new)),
            ]
        });
        document.heading("Doubtful lines").lines(doubts.collect());
    }
    listing(
        &mut document,
        "What the first review saw",
        packet.first_review.as_ref(),
        patch_line,
    );
    let is_rebased = packet
        .revisions
        .last()
        .is_some_and(|last| last.base.is_some() && last.base != record.base_sha);
    let caveat = if is_rebased {
        ", with the target's changes to the same files"
    } else {
        ""
    };
    listing(
        &mut document,
        &format!("Word diff to the last revision{caveat}"),
        packet.word_diff.as_ref(),
        word_line,
    );
    listing(
        &mut document,
        "Range-diff",
        packet.range_diff.as_ref(),
        |line| line.into(),
    );
    let replies: Vec<_> = packet.replies.iter().map(i64::to_string).collect();
    let (extraction, replies) = (packet.extraction, replies.join(", "));
    document.paragraph(format!(
        "Rows in the store: extractions {extraction}; replies {replies}."
    ));
    document
}

fn overview(record: &Record) -> Vec<Text> {
    let merged =
        Text::from(format!("Merged {} as ", record.merged_at.date())) + id(record.merge_sha);
    let mut facts =
        vec![merged + ", " + Style::Code.of(&record.url).linked(Some(record.url.clone()))];
    facts.push(
        match (
            record.rewritten_lines.zip(record.meaningful_lines),
            &record.reason,
        ) {
            (Some((rewritten, lines)), _) => {
                let rounds = record
                    .review_rounds
                    .map_or(UNKNOWN.to_owned(), |rounds| count(rounds, "review round"));
                format!(
                    "{} of {} rewritten, in {rounds}.",
                    number(rewritten),
                    count(lines, "meaningful line")
                )
                .into()
            }
            (_, Some(reason)) => Text::from("Unmeasurable: ") + Style::Foreign.of(reason),
            _ => "Its first reviewable revision has no meaningful lines.".into(),
        },
    );
    facts.extend(
        record
            .first_review_estimated
            .then(|| Style::Caution.of("Its first reviewable revision is estimated.")),
    );
    facts.extend(
        record
            .exposure_source
            .map(|source| format!("Exposure to an assistant is declared by {source}.").into()),
    );
    let issues = record
        .linked_issue_ids
        .iter()
        .map(|id| issue(id))
        .reduce(|list, id| list + ", " + id);
    facts.extend(issues.map(|issues| Text::from("Linked issues: ") + issues));
    let paths = Some(record.excluded_paths.join(", ")).filter(|paths| !paths.is_empty());
    facts.extend(paths.map(|paths| Text::from("Not counted: ") + Style::Foreign.of(paths)));
    facts.extend(
        record
            .excluded_because
            .as_ref()
            .map(|why| Text::from("Excluded: ") + Style::Foreign.of(why)),
    );
    facts
}

fn id(commit: Option<ObjectId>) -> Text {
    commit.map_or(UNKNOWN.into(), |commit| Style::Code.of(commit.short()))
}

fn listing(
    document: &mut Document,
    title: &str,
    listing: Option<&Listing>,
    line: fn(&str) -> Text,
) {
    document.heading(title);
    match listing {
        None => document.paragraph("A revision that this needs cannot be had."),
        Some(Listing { lines, .. }) if lines.is_empty() => document.paragraph("No difference."),
        Some(Listing {
            lines,
            lines_left_out,
        }) => {
            let more = (*lines_left_out > 0)
                .then(|| Style::Caution.of(format!("and {} more", count(*lines_left_out, "line"))));
            document.lines(tidy(lines, line).chain(more).collect())
        }
    };
}

/// Keeps only the first line of each file's header, and what says that it was renamed.
fn tidy(lines: &[String], style: fn(&str) -> Text) -> impl Iterator<Item = Text> {
    let mut is_header = false;
    lines.iter().filter_map(move |line| {
        let starts_file = line.starts_with("diff --git ");
        is_header = starts_file || (is_header && !line.starts_with("@@ "));
        match line.split(' ').next() {
            _ if starts_file => Some(Style::Strong.of(line)),
            Some("index" | "---" | "+++") if is_header => None,
            _ if is_header || line.starts_with("@@ ") => Some(Style::Faint.of(line)),
            _ => Some(style(line)),
        }
    })
}

fn patch_line(line: &str) -> Text {
    match line.as_bytes().first() {
        Some(b'+') => Style::Added.of(line),
        Some(b'-') => Style::Removed.of(line),
        _ => line.into(),
    }
}

/// Colours git's `[-old-]` and `{+new+}`. The marks stay, for formats without colour.
fn word_line(mut line: &str) -> Text {
    let mut text = Text::default();
    loop {
        let marked = [("[-", "-]", Style::Removed), ("{+", "+}", Style::Added)]
            .into_iter()
            .filter_map(|(open, close, style)| {
                let start = line.find(open)?;
                Some((
                    start,
                    start + line[start..].find(close)? + close.len(),
                    style,
                ))
            });
        let Some((start, end, style)) = marked.min_by_key(|&(start, ..)| start) else {
            return text + line;
        };
        text = text + &line[..start] + style.of(&line[start..end]);
        line = &line[end..];
    }
}
