//! The `git-rework` command line. It reads the environment, calls the library, prints, and picks
//! the exit code.
//!
//! Each module imports only those before it: `failure`, `render`, `output`, `saved`, `fleet`,
//! `args`, `commands`.

mod args;
mod commands;
mod failure;
mod fleet;
mod output;
mod render;
mod saved;

use std::process::ExitCode;

use self::failure::Failure;

/// Diffing allocates many small, short-lived buffers on several threads, where system allocators
/// are slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let (error, code) = match commands::run() {
        Ok(()) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::Error(error)) => (error, 1),
        Err(Failure::Usage(error)) => (error, 2),
    };
    output::tell("error", error.cause());
    output::tell("hint", error.remedy());
    ExitCode::from(code)
}
