use std::path::PathBuf;
use std::{fs, io};

use clap::{Args, CommandFactory};

use super::Cli;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};

/// Print the manual page, or install all pages so that `git rework --help` finds them
#[derive(Args)]
pub struct ManArgs {
    /// Write the pages to DIR [default: share/man/man1 beside the program's folder, which `man` searches]
    #[arg(long, value_name = "DIR")]
    install: Option<Option<PathBuf>>,
}

impl ManArgs {
    pub fn run(&self) -> Outcome {
        let Some(chosen) = &self.install else {
            return Output::default()
                .write(|out| clap_mangen::Man::new(Cli::command()).render(out));
        };
        let folder = chosen
            .clone()
            .map_or_else(beside_program, Ok)
            .map_err(|error| Failure::writing("the manual", &error))?;
        fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(|error| Failure::writing(folder.display(), &error))?;
        output::tell("wrote", &folder.join("git-rework*.1").display().to_string());
        Ok(())
    }
}

/// For each folder on PATH, `man` also searches `../share/man`.
fn beside_program() -> io::Result<PathBuf> {
    let program = std::env::current_exe()?;
    Ok(program
        .ancestors()
        .nth(2)
        .unwrap_or(&program)
        .join("share/man/man1"))
}
