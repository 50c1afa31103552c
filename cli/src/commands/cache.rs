//! `git rework cache`: what is kept between runs.

use clap::{Args, Subcommand};
use git_rework_core::model::words::count;
use indicatif::HumanBytes;

use super::formats::TextOrJson;
use crate::args::cache_dir;
use crate::failure::Outcome;
use crate::fleet::kept::Kept;
use crate::output::{self, Output};
use crate::render::{Document, Style, Table, cells};

/// Show the cached diffs and clones, or clear them
#[derive(Args)]
pub struct CacheArgs {
    #[command(subcommand)]
    action: Option<CacheAction>,
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

#[derive(Subcommand)]
enum CacheAction {
    /// Remove all cached diffs and clones. Audit stores are not touched
    Clear,
}

impl CacheArgs {
    pub fn run(&self) -> Outcome {
        let kept = Kept::at(&cache_dir()?);
        match self.action {
            Some(CacheAction::Clear) => clear(&kept),
            None => self
                .format
                .write(&Output::default(), &kept, || document(&kept)),
        }
    }
}

fn clear(kept: &Kept) -> Outcome {
    kept.clear()?;
    let size = HumanBytes(kept.bytes());
    output::tell("cleared", &format!("{size} from {}", kept.folder.display()));
    Ok(())
}

fn document(kept: &Kept) -> Document {
    let diffs = format!("diffs of {}", count(kept.repositories, "repository"));
    let mut rows = vec![cells![diffs, HumanBytes(kept.diff_bytes).to_string()]];
    for clone in &kept.clones {
        let name = Style::Foreign.of(format!("clone {}", clone.name));
        rows.push(cells![name, HumanBytes(clone.bytes).to_string()]);
    }
    let mut document = Document::default();
    document.heading(Style::Foreign.of(kept.folder.display()));
    document.table(Table::new(&["~", ">"], rows));
    document
}
