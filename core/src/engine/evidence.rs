//! What each preset knows of one commit's lines, in one shape.

use bstr::BString;

use super::replay::Replayed;
use crate::engine::history::{History, NodeIndex};
use crate::engine::ledger::{Fate, Site};
use crate::model::Time;

#[derive(Default)]
pub struct Evidence<'a> {
    pub files: Vec<FileEvidence<'a>>,
    pub lost: Vec<LostLine>,
    /// From when, and why, the fate of some line is unknown.
    pub unknown: Option<(Time, String)>,
    /// When the preset stops following lines, if that is before as-of.
    pub followed_until: Option<Time>,
}

pub struct FileEvidence<'a> {
    pub path: &'a BString,
    pub added: u32,
    pub lost_before_landing: u32,
    /// When lines were first changed in any way, with how many.
    pub touched: Vec<(Time, u32)>,
    /// The numbers, from 0, of the added lines. The published preset has none.
    pub numbers: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct LostLine {
    /// A position in [`Evidence::files`].
    pub file: usize,
    /// Its number, from 0, in the file as the commit left it.
    pub number: Option<u32>,
    pub remover: NodeIndex,
    pub at: Time,
    pub site: Option<Site>,
}

pub fn from_ledger<'a>(history: &History, replayed: &'a Replayed, node: NodeIndex) -> Evidence<'a> {
    let (ledger, change) = (&replayed.ledger, &replayed.changes[node].net);
    let landed_at = |node: NodeIndex| history.nodes[node].landed_at;
    if let Some(why) = change.gap() {
        return Evidence {
            unknown: Some((landed_at(node), why)),
            ..Evidence::default()
        };
    }
    let unknown = ledger.lost_track.get(&node).map(|&later| {
        let why = replayed.changes[later]
            .all()
            .find_map(|change| change.gap());
        let why = why.unwrap_or_else(|| "a file of it grew past the size limit".to_owned());
        (
            landed_at(later),
            format!("at {}, {why}", history.nodes[later].commit.id.short()),
        )
    });
    let mut evidence = Evidence {
        unknown,
        ..Evidence::default()
    };
    let (mut first, mut losses) = (
        ledger.lines_of(node).start,
        ledger.losses_of(node).iter().peekable(),
    );
    for file in change.files.iter().filter(|file| !file.written.is_empty()) {
        let (touched, numbers) = (Vec::new(), Vec::with_capacity(file.written.len()));
        let mut found = FileEvidence {
            path: file.path(),
            added: 0,
            lost_before_landing: 0,
            touched,
            numbers,
        };
        for (written, &fate) in file.written.iter().zip(&ledger.fates[first as usize..]) {
            found
                .numbers
                .extend(fate.has_landed().then_some(written.line));
            found.lost_before_landing += u32::from(fate == Fate::LostBeforeLanding);
            if let Fate::Touched { landing, .. } = fate {
                match found.touched.last_mut() {
                    Some((time, count)) if *time == landed_at(landing as usize) => *count += 1,
                    _ => found.touched.push((landed_at(landing as usize), 1)),
                }
            }
        }
        found.added = found.numbers.len() as u32;
        let end = first + file.written.len() as u32;
        while let Some(loss) = losses.next_if(|loss| loss.line < end) {
            let (number, remover) = (
                Some(file.written[(loss.line - first) as usize].line),
                loss.remover as usize,
            );
            evidence.lost.push(LostLine {
                file: evidence.files.len(),
                number,
                remover,
                at: landed_at(remover),
                site: Some(loss.site),
            });
        }
        evidence.files.push(found);
        first = end;
    }
    evidence
}
