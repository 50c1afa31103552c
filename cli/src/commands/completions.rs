//! `git rework completions`: scripts for shells.

use clap::{Args, Command};
use clap_complete::Shell;

use crate::failure::Outcome;
use crate::output::Output;

/// Lets git's own bash completion hand `git rework <TAB>` to the function for `git-rework <TAB>`.
const BASH_FOR_GIT: &str = r#"
_git_rework() {
    local COMP_WORDS=(git-rework "${COMP_WORDS[@]:${__git_cmd_idx:-1}+1}")
    local COMP_CWORD=$((COMP_CWORD - ${__git_cmd_idx:-1}))
    FUNCTION git-rework "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD-1]}"
}
"#;

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = "For bash, add this to ~/.bashrc:\n  source <(git rework completions bash)")]
pub struct CompletionsArgs {
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(&self, mut program: Command) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "git-rework", &mut script);
        if self.shell == Shell::Bash {
            script.extend(hook_for_git(&String::from_utf8_lossy(&script)).bytes());
        }
        Output::default().write(|out| out.write_all(&script))
    }
}

/// The script begins with the name of its function.
fn hook_for_git(script: &str) -> String {
    let function = script.split('(').next().unwrap_or_default();
    BASH_FOR_GIT.replace("FUNCTION", function)
}
