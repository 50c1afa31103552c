//! A mistyped command, or one that follows an option, is parsed as a repository. This says so.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Command};

use crate::failure::{Failure, Outcome};

/// Fails if a REPO does not exist, and is spelled like one of `program`'s commands.
pub fn refuse(program: &Command, matches: &ArgMatches) -> Outcome {
    let matches = matches.subcommand().map_or(matches, |(_, own)| own);
    let start = paths(matches, "directory").next().unwrap_or(Path::new(""));
    for repo in paths(matches, "repos").filter(|repo| !start.join(repo).exists()) {
        refuse_word(program, &repo.to_string_lossy())?;
    }
    Ok(())
}

/// Empty for a command that has no such argument.
fn paths<'a>(matches: &'a ArgMatches, argument: &str) -> impl Iterator<Item = &'a Path> {
    let values = matches
        .try_get_many::<PathBuf>(argument)
        .unwrap_or_default();
    values.unwrap_or_default().map(PathBuf::as_path)
}

fn refuse_word(program: &Command, word: &str) -> Outcome {
    let names = program.get_subcommands().map(Command::get_name);
    let nearest = names
        .map(|name| (strsim::osa_distance(word, name), name))
        .min();
    match nearest {
        Some((0, name)) => Err(Failure::usage(
            format!("`{name}` is a command, but it does not come first"),
            format!("Put options after it: `git rework {name} ...`."),
        )),
        Some((distance, name)) if distance <= name.len() / 4 => Err(Failure::usage(
            format!("`{word}` is neither a command nor a path"),
            format!("Did you mean `git rework {name}`?"),
        )),
        _ => Ok(()),
    }
}
