//! Warnings on a pull request's lines, as the workflow commands of GitHub Actions.

use std::io::{self, Write};

use git_rework_core::inspect::check::{Checked, Undo, UndoneFile};
use git_rework_core::model::words::count;

use super::wording::verb;
use crate::render::terminal::inert;

/// GitHub shows ten warnings of a step, so each undo's first file comes before any second one.
pub(super) fn write(out: &mut dyn Write, checked: &Checked) -> io::Result<()> {
    let mut places = Vec::new();
    for undo in checked.undoes.iter().filter(|undo| !undo.said) {
        places.extend(undo.files.iter().enumerate().map(|file| (undo, file)));
    }
    places.sort_by_key(|&(_, (rank, _))| rank);
    for (undo, (_, file)) in places {
        let line = file.line.map(|line| format!(",line={line}"));
        let title = format!("{} {}", verb(undo), undo.original.commit.short());
        writeln!(
            out,
            "::warning file={}{},title={}::{}",
            property(&file.path),
            line.unwrap_or_default(),
            property(&title),
            data(&message(checked, undo, file)),
        )?;
    }
    Ok(())
}

fn message(checked: &Checked, undo: &Undo, file: &UndoneFile) -> String {
    let original = &undo.original;
    let mut lines = vec![format!("{} {}", original.commit.short(), original.subject)];
    if !file.removed.is_empty() {
        let removed = count(file.removed.len(), "line");
        lines.push(format!("This removes {removed} that it wrote here."));
    }
    if !file.restored.is_empty() {
        let restored = count(file.restored.len(), "line");
        lines.push(format!("This brings back {restored} that it removed."));
    }
    let mut returns = checked.brings_back.iter();
    let own = returns.find(|entry| entry.revert.commit == original.commit);
    let why = own.and_then(|entry| entry.why.as_ref());
    lines.extend(why.map(|why| format!("The revert says: {why}")));
    lines.push(format!("No message says so. To restore: {}", file.restore));
    let lines: Vec<_> = lines.iter().map(|line| inert(line)).collect();
    lines.join("\n")
}

/// Escapes a message as the Actions toolkit does.
fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&inert(text)).replace(':', "%3A").replace(',', "%2C")
}
