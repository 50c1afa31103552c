//! The `git-rework` command line. It reads the environment, calls the library, prints, and picks the exit code.

mod args;
mod commands;
mod failure;
mod fleet;
mod output;
mod render;
mod saved;

use std::process::ExitCode;

use clap::Parser;

/// Diffing allocates many small, short-lived buffers on several threads, where system allocators are slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    commands::Cli::parse()
        .run()
        .map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
