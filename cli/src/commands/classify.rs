use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use git_rework_audit::{self, Agreement, Choice, Judgment, Kind, Question, Queue, Workspace};
use git_rework_core::model::Progress;
use git_rework_core::model::words::{UNKNOWN, count, number, percent, shell_word};

use super::TextOrJson;
use super::audit::site::Site;
use super::audit::uncut_text;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, Text, cells};

const EXAMPLES: &str = "\
Examples:
  git rework classify                                      Answer at a prompt
  git rework classify --item rewrite-418 --answer kept     Answer one item of --list
  git rework classify --commit 8dc1f60 --answer test-gap   Say why a commit was redone
  git rework classify --exclude 418 --note 'two features'  Leave a change out of the audit
  git rework classify --export queue.csv                   Fill it in, then --import it";

/// Record a person's judgment of doubtful rewrites, reverts, review rounds and reopened defects
///
/// Without a sync it asks about the repository's reverts, and why the commits under "what to read" were redone.
/// Judgments are appended to the store, and the newest for an item counts.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("action").args(["list", "ask", "item", "commit", "exclude", "export", "import", "compare", "history"])))]
#[command(group(ArgGroup::new("subject").args(["item", "commit"]).requires("answer")))]
#[command(group(ArgGroup::new("noted").args(["item", "commit", "exclude"])))]
pub struct ClassifyArgs {
    /// Print the queue. This is the default when standard input is no terminal
    #[arg(long)]
    list: bool,
    /// Ask at a prompt. This is the default on a terminal
    #[arg(long)]
    ask: bool,
    /// Answer this item of the queue
    #[arg(long)]
    item: Option<String>,
    /// Say why this commit was redone: misread-specification, test-gap, missed-in-review or changed-requirement
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// One of the item's answers, or the start of one
    #[arg(long, requires = "subject")]
    answer: Option<String>,
    /// Leave a change out of every cohort. `--item change-N --answer include` takes it back
    #[arg(long, value_name = "CHANGE", requires = "note")]
    exclude: Option<String>,
    /// The reason, in your words
    #[arg(long, value_name = "TEXT", requires = "noted")]
    note: Option<String>,
    /// Write the queue to a new CSV file, to fill in with a spreadsheet
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    /// Record the answers in a CSV with the columns item,answer and perhaps note
    #[arg(long, value_name = "FILE")]
    import: Option<PathBuf>,
    /// Show how far two people agree on the items that both have judged
    #[arg(long, value_name = "NAME", num_args = 2, action = clap::ArgAction::Set)]
    compare: Vec<String>,
    /// Print every judgment, with its time
    #[arg(long)]
    history: bool,
    /// Who is judging [default: git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Take only items of this kind; repeatable
    #[arg(long, value_parser = PossibleValuesParser::new(["rewrite", "revert", "round", "defect", "commit"]).try_map(|name| name.parse::<Kind>()))]
    kind: Vec<Kind>,
    /// Take items that have an answer too
    #[arg(long)]
    all: bool,
    /// Take N items, answered or not, and the same ones for everybody
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
    /// For --list, --compare and --history [default: text]
    #[arg(long)]
    format: Option<TextOrJson>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    site: Site,
}

impl ClassifyArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let workspace = self.site.open()?;
        if let [first, second] = &self.compare[..] {
            let agreement = git_rework_audit::agreement(&workspace, [first, second])?;
            return format.write(&self.output, &agreement, || comparison(&agreement));
        } else if self.history {
            let judgments = git_rework_audit::history(&workspace)?;
            return format.write(&self.output, &judgments, || history(&judgments));
        }
        let judge = self
            .by
            .clone()
            .or_else(|| workspace.user())
            .unwrap_or_default();
        let (answer, note) = (
            self.answer.as_deref().unwrap_or_default(),
            self.note.as_deref().unwrap_or_default(),
        );
        let confirm = |judgment: Judgment| {
            done(
                &workspace,
                &format!("{} is {}", judgment.item, judgment.answer),
            )
        };
        if let Some(revision) = &self.commit {
            return confirm(
                Queue::empty(&workspace, &judge)?.answer_for_commit(revision, answer, note)?,
            );
        }
        let progress = Progress::default();
        let queue = output::with_progress("Diffing files", &progress, || {
            Queue::load(&workspace, &judge, &self.kind, &progress)
        })?;
        let questions = queue.questions(&Choice {
            kinds: self.kind.clone(),
            all: self.all,
            sample: self.sample,
        });
        let is_at_prompt = io::stdin().is_terminal()
            && self.output.is_terminal()
            && !self.list
            && self.format.is_none();
        if let Some(item) = &self.item {
            confirm(queue.answer(item, answer, note)?)
        } else if let Some(change) = &self.exclude {
            confirm(queue.answer(
                &format!("change-{}", change.trim_start_matches(['#', '!'])),
                "exclude",
                note,
            )?)
        } else if let Some(path) = &self.import {
            done(&workspace, &count(queue.import(path)?, "new answer"))
        } else if let Some(path) = &self.export {
            export(path, &questions)
        } else if (self.ask || is_at_prompt) && !questions.is_empty() {
            done(&workspace, &count(ask(&queue, &questions)?, "answer"))
        } else if matches!(format, TextOrJson::Json) {
            self.output.json(&questions)
        } else {
            uncut_text(&self.output, &listing(&questions))
        }
    }
}

fn done(workspace: &Workspace, what: &str) -> Outcome {
    let store = Style::Code.of(format!(
        "--store {}",
        shell_word(&workspace.store_folder().to_string_lossy())
    ));
    let lines = vec![
        format!("Recorded: {what}.").into(),
        Text::from("To use judgments in report and reverts, add ") + store,
    ];
    uncut_text(&Output::default(), Document::default().lines(lines))
}

/// A file that is there may hold answers that were never imported.
fn export(path: &Path, questions: &[&Question]) -> Outcome {
    let written = std::fs::File::create_new(path)
        .and_then(|file| git_rework_audit::write_sheet(questions, file));
    written.map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Failure::new(
            format!("{} exists already", path.display()),
            "Import it, or name a new file.",
        ),
        _ => Failure::writing(path.display(), &error),
    })?;
    output::tell(
        "note",
        &format!(
            "wrote {} to {}. Fill in the answers, then --import it.",
            count(questions.len(), "item"),
            path.display()
        ),
    );
    Ok(())
}

/// Each answer is stored at once, so the user may stop at any point. Returns how many there were.
fn ask(queue: &Queue<'_>, questions: &[&Question]) -> Outcome<usize> {
    let mut answered = 0;
    for (question, position) in questions.iter().zip(1..) {
        let mut document = Document::default();
        describe(
            &mut document,
            question,
            &format!("[{position}/{}] ", questions.len()),
        );
        uncut_text(&Output::default(), document.lines(Vec::new()))?;
        let answer = loop {
            let Some(typed) =
                read_line("Answer (Enter skips, q quits): ")?.filter(|typed| typed != "q")
            else {
                return Ok(answered);
            };
            let numbered = typed
                .parse::<usize>()
                .ok()
                .and_then(|number| question.answers.get(number.checked_sub(1)?));
            match numbered.map_or_else(|| question.kind.answer(&typed), |answer| Ok(answer)) {
                _ if typed.is_empty() => break None,
                Ok(answer) => break Some(answer),
                Err(error) => output::tell("hint", error.remedy()),
            }
        };
        if let Some(answer) = answer {
            queue.answer(
                &question.item,
                answer,
                &read_line("Note (optional): ")?.unwrap_or_default(),
            )?;
            answered += 1;
        }
        let _ = writeln!(io::stderr());
    }
    Ok(answered)
}

/// `None` at the end of the input.
fn read_line(prompt: &str) -> Outcome<Option<String>> {
    let _ = write!(io::stderr(), "{prompt}");
    let line = io::stdin().lines().next().transpose();
    let line = line.map_err(|error| {
        Failure::new(
            format!("cannot read the answer: {error}"),
            "Use --item and --answer.",
        )
    })?;
    Ok(line.map(|line| line.trim().to_owned()))
}

fn describe(document: &mut Document, question: &Question, position: &str) {
    document.heading(
        Text::from(position)
            + Style::Code.of(&question.item)
            + "  "
            + Style::Foreign.of(&question.about),
    );
    let evidence = question
        .evidence
        .iter()
        .map(|line| Style::Foreign.of(format!("  {}", line.replace(['\r', '\n'], " "))));
    let answers: Vec<_> = question
        .answers
        .iter()
        .zip(1..)
        .map(|(answer, number)| format!("{number} {answer}"))
        .collect();
    let own = question
        .answer
        .as_ref()
        .map(|answer| Text::from(format!("You said: {answer}")));
    let asked = [
        Text::from(&*question.question),
        Style::Code.of(answers.join("  ")),
    ];
    document.lines(evidence.chain(asked).chain(own).collect());
}

fn listing(questions: &[&Question]) -> Document {
    let mut document = Document::default();
    questions
        .iter()
        .for_each(|question| describe(&mut document, question, ""));
    document.paragraph(match questions.len() {
        0 => "Nothing waits for a judgment.".into(),
        items => {
            Text::from(count(items, "item") + ". Answer one with ")
                + Style::Code.of("git rework classify --item ITEM --answer ANSWER")
        }
    });
    document
}

fn comparison(agreement: &Agreement) -> Document {
    let mut document = Document::default();
    if agreement.kinds.is_empty() {
        document.paragraph("They have judged no item in common. Give both the same --sample.");
        return document;
    }
    let kinds = agreement.kinds.iter().map(|kind| {
        let kappa = kind
            .kappa
            .map_or(UNKNOWN.to_owned(), |kappa| format!("{kappa:.2}"));
        cells![
            kind.kind.to_string(),
            number(kind.items),
            number(kind.agreed),
            percent(kind.share),
            kappa
        ]
    });
    document.heading("Of the items that both have judged");
    document.table(Table::new(
        &["", ">items", ">agreed", ">share", ">kappa"],
        kinds,
    ));
    if !agreement.disagreements.is_empty() {
        let rows = agreement
            .disagreements
            .iter()
            .map(|it| cells![Style::Code.of(&it.item), &*it.answers[0], &*it.answers[1]]);
        document
            .heading("To talk about")
            .table(Table::new(&["item", "first", "second"], rows));
    }
    document
}

fn history(judgments: &[Judgment]) -> Document {
    let row = |it: &Judgment| {
        cells![
            it.at.to_string(),
            Style::Code.of(&it.item),
            &*it.answer,
            Style::Foreign.of(&it.judge),
            Style::Foreign.of(&it.note)
        ]
    };
    let mut document = Document::default();
    document.table(Table::new(
        &["time", "item", "answer", "?by", "~note"],
        judgments.iter().map(row),
    ));
    document
}
