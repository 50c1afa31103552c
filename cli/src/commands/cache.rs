use crate::fleet::kept::Kept;
use clap::{Args, Subcommand};
use git_rework_core::model::words::count;
use indicatif::HumanBytes;

use super::TextOrJson;
use crate::args::cache_dir;
use crate::failure::Outcome;
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, cells};

/// Show the cached diffs and clones, or clear them
#[derive(Args)]
pub struct CacheArgs {
    #[command(subcommand)]
    action: Option<Action>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

#[derive(Subcommand)]
enum Action {
    /// Remove all cached diffs and clones. Audit stores are not touched
    Clear,
}

impl CacheArgs {
    pub fn run(&self) -> Outcome {
        let kept = Kept::at(&cache_dir()?);
        if let Some(Action::Clear) = self.action {
            kept.clear()?;
            output::tell(
                "cleared",
                &format!(
                    "{} from {}",
                    HumanBytes(kept.bytes()),
                    kept.folder.display()
                ),
            );
            return Ok(());
        }
        let diffs = cells![
            format!("diffs of {}", count(kept.repositories, "repository")),
            HumanBytes(kept.diff_bytes).to_string()
        ];
        let clones = kept.clones.iter().map(|clone| {
            cells![
                Style::Foreign.of(format!("clone {}", clone.name)),
                HumanBytes(clone.bytes).to_string()
            ]
        });
        let mut document = Document::default();
        document
            .heading(Style::Foreign.of(kept.folder.display()))
            .table(Table::new(
                &["~", ">"],
                std::iter::once(diffs).chain(clones),
            ));
        self.format.write(&Output::default(), &kept, || document)
    }
}
