//! One module for each command. Each holds its arguments, its help, and how its result is shown.

mod audit;
mod cache;
mod classify;
mod commits;
mod compare;
mod completions;
mod doctor;
mod formats;
mod init;
mod man;
mod map;
mod packet;
mod report;
mod reverts;
mod show;
mod survey;
mod survival;
mod sync;

use std::path::Path;

use clap::{CommandFactory, Parser, Subcommand};

use self::formats::{PageFormat, TextJsonOrMarkdown, TextOrJson};
use crate::failure::{Failure, Outcome};

const ABOUT: &str = "Which lines were rewritten after landing, by which commit, and whether agent-written code differs";
const EXAMPLES: &str = "\
Examples:
  git rework                              The one-screen answer for this repository
  git rework show 8dc1f60                 Which of a commit's lines were lost, and to what
  git rework -o rework.html               The same answer as a page to share
  git rework commits --me --window 14     How your own recent commits held up
  git rework compare ~/src                Agent against unmarked work, over many checkouts

Git sends `git rework --help` to the manual. `git rework help [COMMAND]` always works,
and `git rework man --install` puts the manual where git finds it.";

#[derive(Parser)]
#[command(
    name = "git-rework",
    bin_name = "git rework",
    version,
    args_conflicts_with_subcommands = true
)]
#[command(about = ABOUT, long_about = None, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    report: report::ReportArgs,
}

#[derive(Subcommand)]
enum Command {
    Report(report::ReportArgs),
    Commits(commits::CommitsArgs),
    Show(show::ShowArgs),
    Compare(compare::CompareArgs),
    Map(map::MapArgs),
    Survival(survival::SurvivalArgs),
    Reverts(reverts::RevertsArgs),
    Survey(survey::SurveyArgs),
    Sync(sync::SyncArgs),
    Audit(audit::AuditArgs),
    Classify(classify::ClassifyArgs),
    Packet(packet::PacketArgs),
    Doctor(doctor::DoctorArgs),
    Init(init::InitArgs),
    Cache(cache::CacheArgs),
    Completions(completions::CompletionsArgs),
    Man(man::ManArgs),
}

impl Cli {
    pub fn run(self) -> Outcome {
        match self.command.unwrap_or(Command::Report(self.report)) {
            Command::Report(args) => args.run(),
            Command::Show(args) => args.run(),
            Command::Compare(args) => args.run(),
            Command::Map(args) => args.run(),
            Command::Survival(args) => args.run(),
            Command::Survey(args) => args.run(),
            Command::Sync(args) => args.run(),
            Command::Audit(args) => args.run(),
            Command::Classify(args) => args.run(),
            Command::Packet(args) => args.run(),
            Command::Doctor(args) => args.run(),
            Command::Commits(args) => args.run(),
            Command::Reverts(args) => args.run(),
            Command::Init(args) => args.run(),
            Command::Cache(args) => args.run(),
            Command::Completions(args) => args.run(),
            Command::Man(args) => args.run(),
        }
    }
}

/// A mistyped command, or one that follows an option, is parsed as a repository.
pub fn refuse_misplaced_command(repo: &Path) -> Outcome {
    let Some(word) = repo.to_str().filter(|_| !repo.exists()) else {
        return Ok(());
    };
    let cli = Cli::command();
    let distances = cli.get_subcommands().map(|command| {
        (
            strsim::osa_distance(word, command.get_name()),
            command.get_name(),
        )
    });
    match distances
        .min()
        .filter(|&(distance, name)| distance <= name.len() / 4)
    {
        Some((0, name)) => Err(Failure::usage(
            format!("`{name}` is a command, but it does not come first"),
            format!("Put options after it: `git rework {name} ...`."),
        )),
        Some((_, name)) => Err(Failure::usage(
            format!("`{word}` is neither a command nor a path"),
            format!("Did you mean `git rework {name}`?"),
        )),
        None => Ok(()),
    }
}
