//! What conversations wrote, what of it lasted and what it cost, on one screen.

use git_rework_core::model::Row;
use git_rework_core::model::words::{count, dollars, number, percent, spoken_date};
use git_rework_transcripts::{Group, LineCounts, Summary, Totals, TranscriptRecord, prices_date};

use crate::render::{Document, Style, Table, Text, cells};

/// So many of each fit the screen.
const MODELS_LISTED: usize = 6;
const CONVERSATIONS_LISTED: usize = 4;
const COMMITS_LISTED: usize = 3;
const NOTHING_FOUND: &str = "Found no conversation that ran in this repository or wrote its lines \
    inside the lookback. Looked in the folders of Claude Code, Codex, Gemini CLI, OpenCode and \
    Copilot CLI, in the journal, and in the checkpoints that this clone has. If an agent keeps its \
    files elsewhere, set CLAUDE_CONFIG_DIR, CODEX_HOME, COPILOT_HOME or GEMINI_CLI_HOME.";

pub(super) fn document(summary: &Summary, rows: &[Row], lists_all: bool) -> Document {
    let mut document = Document::default();
    if summary.records.is_empty() {
        document.paragraph(NOTHING_FOUND);
        return document;
    }
    let window = rows.first().map_or(0, |row| row.run.window);
    let at_most = |listed| if lists_all { usize::MAX } else { listed };
    document.paragraph(lines_sentences(&summary.all, window));
    document.paragraph(cost_sentences(summary));
    let has_measured = summary.all.lines.measured > 0;
    let models = summary.by_model.iter().take(at_most(MODELS_LISTED));
    document.table(totals_table("agent", &summary.by_agent, has_measured));
    document.table(totals_table("model", models, has_measured));
    if let Some(worst) = summary.thrown_away.first() {
        let conversations = count(summary.thrown_away.len(), "conversation");
        document.heading(format!("Mostly thrown away: {conversations}"));
        let listed = summary
            .thrown_away
            .iter()
            .take(at_most(CONVERSATIONS_LISTED));
        let items = listed.map(|record| thrown_away_item(record, window));
        document.list(items.chain(how_to_reopen(worst)));
    }
    if lists_all {
        document.heading("All conversations");
        document.table(conversations_table(&summary.records));
    }
    document.paragraph(Style::Faint.of(footnote(has_measured, lists_all)));
    document
}

fn lines_sentences(all: &Totals, window: u32) -> String {
    let LineCounts {
        written,
        landed,
        still_there,
        measured,
        ..
    } = all.lines;
    let wrote = format!(
        "{} wrote {}, drafts included.",
        count(all.conversations, "conversation"),
        count(written, "line")
    );
    if landed == 0 {
        return format!("{wrote} None has landed on this branch.");
    }
    let days = count(window, "day");
    let lasting = if measured == 0 {
        format!("None has been followed for {days} yet.")
    } else {
        format!(
            "Of the {} that are old enough to tell, {} lasted {days}.",
            number(measured),
            percent(all.lines.lasted_share())
        )
    };
    format!(
        "{wrote} Of those, {} landed and {} still there. {lasting}",
        number(landed),
        if still_there == 1 {
            "1 is".to_owned()
        } else {
            format!("{} are", number(still_there))
        }
    )
}

fn cost_sentences(summary: &Summary) -> String {
    let all = &summary.all;
    let mut sentences = Vec::new();
    let lasted = all.cost_per_hundred_lasted().map(|rate| (rate, "lasted"));
    let rate = lasted.or(all
        .cost_per_hundred_still_there()
        .map(|rate| (rate, "are still there")));
    if all.cost_usd.is_some() {
        sentences.push(format!("At list prices the cost was {}.", cost(all)));
    }
    if let Some((rate, fate)) = rate {
        sentences.push(format!(
            "Each 100 lines that {fate} cost {}.",
            dollars(Some(rate))
        ));
        let idle = &summary.landed_nothing;
        if idle.conversations > 0 {
            sentences.push(format!(
                "That leaves out {} ({}) that landed nothing, such as research or work \
                 still under way.",
                count(idle.conversations, "conversation"),
                cost(idle)
            ));
        }
    }
    if all.unpriced > 0 {
        sentences.push(format!(
            "The cost of {} is not known in full: the agent did not record its tokens, or a model \
             needs a price under [prices] in .git-rework.toml.",
            count(all.unpriced, "conversation")
        ));
    }
    sentences.join(" ")
}

fn totals_table<'a>(
    kind: &str,
    groups: impl IntoIterator<Item = &'a Group>,
    has_measured: bool,
) -> Table {
    let mut titles = vec![
        kind,
        ">?conversations",
        ">written",
        ">landed",
        ">still there",
    ];
    titles.extend(has_measured.then_some(">lasted"));
    titles.extend([">cost", ">per 100"]);
    let lines = groups
        .into_iter()
        .map(|group| totals_line(group, has_measured));
    Table::new(&titles, lines)
}

fn totals_line(Group { name, totals }: &Group, has_measured: bool) -> Vec<Text> {
    let mut line = cells![
        Style::Foreign.of(name.as_deref().unwrap_or("not named")),
        number(totals.conversations),
        number(totals.lines.written),
        number(totals.lines.landed),
        number(totals.lines.still_there),
    ];
    let mut rate = totals.cost_per_hundred_still_there();
    if has_measured {
        line.push(percent(totals.lines.lasted_share()).into());
        rate = totals.cost_per_hundred_lasted();
    }
    line.extend(cells![cost(totals), dollars(rate)]);
    line
}

fn thrown_away_item(record: &TranscriptRecord, window: u32) -> Text {
    let mut facts = vec![record.agent.to_string(), spoken_date(record.started_at)];
    facts.extend(record.cost_usd.map(|cost| dollars(Some(cost))));
    let mut story = format!(
        " ({}) wrote {} and ",
        facts.join(", "),
        count(record.written, "line")
    );
    story += &match (record.landed, record.lost_so_far) {
        (0, _) => "landed none".to_owned(),
        (landed, 0) => format!("landed {}: ", number(landed)),
        (landed, lost) => format!(
            "landed {}, of which {} went within {}: ",
            number(landed),
            number(lost),
            count(window, "day")
        ),
    };
    Style::Foreign.of(&record.id) + story + commits(record)
}

fn how_to_reopen(record: &TranscriptRecord) -> Option<Text> {
    let command = match &*record.agent {
        "claude" => "claude --resume",
        "codex" => "codex resume",
        "copilot" => "copilot --resume",
        "gemini" => "gemini --resume",
        "opencode" => "opencode --session",
        _ => return None,
    };
    let lead = "While its agent keeps it, its owner can reopen one: ";
    Some(Text::from(lead) + Style::Code.of(format!("{command} ID")))
}

fn conversations_table(records: &[TranscriptRecord]) -> Table {
    let titles = [
        "conversation",
        "started",
        ">written",
        ">landed",
        ">?still there",
        ">cost",
        "?agent",
        "~commits",
    ];
    Table::new(&titles, records.iter().map(conversation_line))
}

fn conversation_line(record: &TranscriptRecord) -> Vec<Text> {
    cells![
        Style::Foreign.of(&record.id),
        record.started_at.date(),
        number(record.written),
        number(record.landed),
        number(record.still_there),
        dollars(record.cost_usd),
        Style::Foreign.of(&record.agent),
        commits(record),
    ]
}

fn commits(record: &TranscriptRecord) -> Text {
    let listed = record.commits.iter().take(COMMITS_LISTED);
    let mut ids: Vec<_> = listed.map(|id| id.short()).collect();
    ids.extend((record.commits.len() > COMMITS_LISTED).then(|| "…".to_owned()));
    Style::Code.of(ids.join(" "))
}

fn footnote(has_measured: bool, lists_all: bool) -> String {
    format!(
        "\"Per 100\" is the cost of 100 lines that {}, at API prices of {}. Models were given \
         different work, so a gap between them need not be their doing.{}",
        if has_measured {
            "lasted"
        } else {
            "are still there"
        },
        prices_date(),
        if lists_all {
            ""
        } else {
            " --all lists every model and conversation."
        }
    )
}

/// A sum that lacks some of its parts is a lower bound.
fn cost(totals: &Totals) -> String {
    let is_partial = totals.unpriced > 0 && totals.cost_usd.is_some();
    let prefix = if is_partial { "over " } else { "" };
    format!("{prefix}{}", dollars(totals.cost_usd))
}
