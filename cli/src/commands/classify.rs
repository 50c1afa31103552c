use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use git_rework_audit::{
    Agreement, ChangeSource, ItemKind, Judgment, Question, QuestionFilter, Queue, Workspace,
    write_sheet,
};
use git_rework_core::model::Progress;
use git_rework_core::model::words::{UNKNOWN, count, number, percent, shell_word};
use git_rework_core::whole_file;

use super::TextOrJson;
use super::audit::common::{WorkspaceArgs, uncut_text};
use super::audit::parts::command;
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
const ACTIONS: [&str; 9] = [
    "list", "ask", "item", "commit", "exclude", "export", "import", "compare", "history",
];

/// Record a person's judgment of doubtful rewrites, reverts, review rounds and reopened defects
///
/// Without a sync it asks about the repository's reverts, and why the commits under "what to read"
/// were redone. Judgments are appended to the store, and the newest for an item counts.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("action").args(ACTIONS)))]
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
    /// Say why this commit was redone: misread-specification, test-gap, missed-in-review or
    /// changed-requirement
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
    #[arg(long, value_parser = kinds())]
    kind: Vec<ItemKind>,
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
    workspace: WorkspaceArgs,
}

fn kinds() -> impl TypedValueParser<Value = ItemKind> {
    PossibleValuesParser::new(["rewrite", "revert", "round", "defect", "commit"])
        .try_map(|name| name.parse::<ItemKind>())
}

impl ClassifyArgs {
    pub fn run(&self) -> Outcome {
        let format = self.output.format(self.format)?;
        let workspace = self.workspace.open()?;
        if let [first, second] = &self.compare[..] {
            let agreement = Agreement::of(&workspace.judgments()?, [first, second])?;
            return format.write(&self.output, &agreement, || comparison(&agreement));
        }
        if self.history {
            let judgments = workspace.judgments()?;
            return format.write(&self.output, &judgments, || history(&judgments));
        }
        let judge = self
            .by
            .clone()
            .or_else(|| workspace.user())
            .unwrap_or_default();
        let answer = self.answer.as_deref().unwrap_or_default();
        let note = self.note.as_deref().unwrap_or_default();
        if let Some(revision) = &self.commit {
            let queue = Queue::empty(&workspace, &judge)?;
            return confirm(
                &workspace,
                &queue.answer_for_commit(revision, answer, note)?,
            );
        }
        let progress = Progress::default();
        let queue = output::with_progress("Diffing files", &progress, || {
            Queue::load(&workspace, &judge, &self.kind, &progress)
        })?;
        if let Some(item) = &self.item {
            confirm(&workspace, &queue.answer(item, answer, note)?)
        } else if let Some(change) = &self.exclude {
            let item = format!("change-{}", change.trim_start_matches(['#', '!']));
            confirm(&workspace, &queue.answer(&item, "exclude", note)?)
        } else if let Some(path) = &self.import {
            recorded(&workspace, &count(queue.import(path)?, "new answer"))
        } else {
            self.present(&workspace, &queue, format)
        }
    }

    /// Puts the questions to the user: in a sheet, at a prompt or as a list.
    fn present(&self, workspace: &Workspace, queue: &Queue<'_>, format: TextOrJson) -> Outcome {
        let filter = QuestionFilter {
            kinds: self.kind.clone(),
            all: self.all,
            sample: self.sample,
        };
        let questions = queue.questions(&filter);
        if let Some(path) = &self.export {
            export(path, &questions)
        } else if (self.ask || self.is_at_prompt()) && !questions.is_empty() {
            recorded(workspace, &count(ask(queue, &questions)?, "answer"))
        } else if matches!(format, TextOrJson::Json) {
            self.output.json(&questions)
        } else {
            uncut_text(&self.output, &listing(&questions, self.workspace.source()))
        }
    }

    fn is_at_prompt(&self) -> bool {
        io::stdin().is_terminal()
            && self.output.is_terminal()
            && !self.list
            && self.format.is_none()
    }
}

fn confirm(workspace: &Workspace, judgment: &Judgment) -> Outcome {
    recorded(
        workspace,
        &format!("{} is {}", judgment.item, judgment.answer),
    )
}

fn recorded(workspace: &Workspace, what: &str) -> Outcome {
    let folder = workspace.store_folder().to_string_lossy();
    let flag = Style::Code.of(format!("--store {}", shell_word(&folder)));
    let lines = vec![
        format!("Recorded: {what}.").into(),
        Text::from("To use judgments in report and reverts, add ") + flag,
    ];
    uncut_text(&Output::default(), Document::default().lines(lines))
}

/// A file that is there may hold answers that were never imported.
fn export(path: &Path, questions: &[&Question]) -> Outcome {
    let name = path.display();
    let written = whole_file::create(path, |out| write_sheet(questions, out));
    written.map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Failure::new(
            format!("{name} exists already"),
            "Import it, or name a new file.",
        ),
        _ => Failure::writing(&name, &error),
    })?;
    let items = count(questions.len(), "item");
    let advice = "Fill in the answers, then --import it.";
    output::tell("note", &format!("wrote {items} to {name}. {advice}"));
    Ok(())
}

/// What a person does with a question at the prompt.
enum Typed {
    Answer(&'static str),
    Skip,
    Quit,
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
        match read_answer(question)? {
            Typed::Answer(answer) => {
                let note = read_line("Note (optional): ")?.unwrap_or_default();
                queue.answer(&question.item, answer, &note)?;
                answered += 1;
            }
            Typed::Skip => {}
            Typed::Quit => break,
        }
        let _ = writeln!(io::stderr());
    }
    Ok(answered)
}

/// Asks until it gets an answer's number or the start of one.
fn read_answer(question: &Question) -> Outcome<Typed> {
    loop {
        let line = read_line("Answer (Enter skips, q quits): ")?;
        let typed = match line.as_deref() {
            None | Some("q") => return Ok(Typed::Quit),
            Some("") => return Ok(Typed::Skip),
            Some(typed) => typed,
        };
        let position = typed
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1));
        let numbered = position.and_then(|position| question.answers.get(position).copied());
        match question.kind.answer(numbered.unwrap_or(typed)) {
            Ok(answer) => return Ok(Typed::Answer(answer)),
            Err(error) => output::tell("hint", error.remedy()),
        }
    }
}

/// `None` at the end of the input.
fn read_line(prompt: &str) -> Outcome<Option<String>> {
    let _ = write!(io::stderr(), "{prompt}");
    let line = io::stdin().lines().next().transpose().map_err(|error| {
        Failure::new(
            format!("cannot read the answer: {error}"),
            "Use --item and --answer.",
        )
    })?;
    Ok(line.map(|line| line.trim().to_owned()))
}

fn describe(document: &mut Document, question: &Question, position: &str) {
    let item = Text::from(position) + Style::Code.of(&question.item);
    document.heading(item + "  " + Style::Foreign.of(&question.about));
    let mut lines = Vec::new();
    for evidence in &question.evidence {
        lines.push(Style::Foreign.of(format!("  {}", evidence.replace(['\r', '\n'], " "))));
    }
    let answers = question.answers.iter().zip(1..);
    let answers: Vec<_> = answers
        .map(|(answer, number)| format!("{number} {answer}"))
        .collect();
    lines.push(Text::from(&*question.question));
    lines.push(Style::Code.of(answers.join("  ")));
    if let Some(answer) = &question.answer {
        lines.push(format!("You said: {answer}").into());
    }
    document.lines(lines);
}

fn listing(questions: &[&Question], source: ChangeSource) -> Document {
    let mut document = Document::default();
    for question in questions {
        describe(&mut document, question, "");
    }
    document.paragraph(match questions.len() {
        0 => "Nothing waits for a judgment.".into(),
        items => {
            Text::from(count(items, "item") + ". Answer one with ")
                + command("classify --item ITEM --answer ANSWER", source)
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
        cells![
            kind.kind.to_string(),
            number(kind.items),
            number(kind.agreed),
            percent(kind.share),
            kind.kappa
                .map_or(UNKNOWN.to_owned(), |kappa| format!("{kappa:.2}")),
        ]
    });
    document.heading("Of the items that both have judged");
    document.table(Table::new(
        &["", ">items", ">agreed", ">share", ">kappa"],
        kinds,
    ));
    if !agreement.disagreements.is_empty() {
        let rows = agreement.disagreements.iter().map(|pair| {
            let [first, second] = &pair.answers;
            cells![Style::Code.of(&pair.item), first.as_str(), second.as_str()]
        });
        document
            .heading("To talk about")
            .table(Table::new(&["item", "first", "second"], rows));
    }
    document
}

fn history(judgments: &[Judgment]) -> Document {
    let rows = judgments.iter().map(|judgment| {
        cells![
            judgment.at.to_string(),
            Style::Code.of(&judgment.item),
            &*judgment.answer,
            Style::Foreign.of(&judgment.judge),
            Style::Foreign.of(&judgment.note),
        ]
    });
    let mut document = Document::default();
    document.table(Table::new(
        &["time", "item", "answer", "?by", "~note"],
        rows,
    ));
    document
}
