//! One module for each command. Each holds its arguments, its help, and how its result is shown.

mod audit;
mod cache;
mod check;
mod classify;
mod commits;
mod compare;
mod completions;
mod doctor;
mod fixes;
mod formats;
mod init;
mod man;
mod map;
mod misplaced;
mod packet;
mod report;
mod reverts;
mod show;
mod survey;
mod survival;
mod sync;
mod transcripts;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::formats::{PageFormat, TextJsonOrMarkdown, TextOrJson};
use crate::failure::Outcome;

const ABOUT: &str = env!("CARGO_PKG_DESCRIPTION");
const EXAMPLES: &str = "\
Examples:
  git rework                              The one-screen answer for this repository
  git rework show 8dc1f60                 Which of a commit's lines were lost, and to what
  git rework check                        What your branch and work tree would undo if merged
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
struct Cli {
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
    Check(check::CheckArgs),
    Compare(compare::CompareArgs),
    Map(map::MapArgs),
    Survival(survival::SurvivalArgs),
    Fixes(fixes::FixesArgs),
    Reverts(reverts::RevertsArgs),
    Transcripts(transcripts::TranscriptsArgs),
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

/// Does what the program's arguments say.
pub fn run() -> Outcome {
    let mut program = Cli::command();
    let matches = program.get_matches_mut();
    misplaced::refuse(&program, &matches)?;
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    cli.run()
}

impl Cli {
    fn run(self) -> Outcome {
        match self.command.unwrap_or(Command::Report(self.report)) {
            Command::Report(args) => args.run(),
            Command::Show(args) => args.run(),
            Command::Check(args) => args.run(),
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
            Command::Fixes(args) => args.run(),
            Command::Reverts(args) => args.run(),
            Command::Transcripts(args) => args.run(),
            Command::Init(args) => args.run(),
            Command::Cache(args) => args.run(),
            Command::Completions(args) => args.run(Self::command()),
            Command::Man(args) => args.run(Self::command()),
        }
    }
}
