//! `git rework man`: manual pages, made from the help.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::{Args, Command};
use clap_mangen::Man;
use git_rework_core::whole_file;

use crate::failure::{Failure, Outcome};
use crate::output::{self, Output};

/// Print the manual page, or install all pages so that `git rework --help` finds them
#[derive(Args)]
pub struct ManArgs {
    /// Write the pages to DIR [default: share/man/man1 beside the program's folder, which `man`
    /// searches]
    #[arg(long, value_name = "DIR")]
    install: Option<Option<PathBuf>>,
}

impl ManArgs {
    pub fn run(&self, program: Command) -> Outcome {
        let folder = match &self.install {
            None => return Output::default().write(|out| Man::new(program).render(out)),
            Some(Some(chosen)) => chosen.clone(),
            Some(None) => {
                beside_program().map_err(|error| Failure::writing("the manual", &error))?
            }
        };
        install(program, &folder).map_err(|error| Failure::writing(folder.display(), &error))?;
        output::tell("wrote", &folder.join("git-rework*.1").display().to_string());
        Ok(())
    }
}

/// For each folder on PATH, `man` also searches `../share/man`.
fn beside_program() -> io::Result<PathBuf> {
    let program = std::env::current_exe()?;
    let prefix = program.ancestors().nth(2).unwrap_or(&program);
    Ok(prefix.join("share/man/man1"))
}

fn install(program: Command, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut program = program.disable_help_subcommand(true);
    // This gives each command its full name.
    program.build();
    write_pages(&program, folder)
}

fn write_pages(command: &Command, folder: &Path) -> io::Result<()> {
    for inner in command
        .get_subcommands()
        .filter(|inner| !inner.is_hide_set())
    {
        write_pages(inner, folder)?;
    }
    let page = Man::new(command.clone());
    whole_file::replace(&folder.join(page.get_filename()), |out| page.render(out))
}
