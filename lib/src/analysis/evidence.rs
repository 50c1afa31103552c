//! What each preset knows of one commit's lines, in one shape.

use bstr::BString;
use rustc_hash::FxHashMap;

use super::Replayed;
use crate::Time;
use crate::changes::{Fingerprint, fingerprint};
use crate::history::{History, NodeIndex};
use crate::ledger::{Fate, Site};
use crate::published::Traced;

#[derive(Default)]
pub(crate) struct Evidence<'a> {
    pub files: Vec<FileEvidence<'a>>,
    pub lost: Vec<LostLine>,
    /// From when, and why, the fate of some line is unknown.
    pub unknown: Option<(Time, String)>,
    /// When the preset stops following lines, if that is before as-of.
    pub followed_until: Option<Time>,
}

pub(crate) struct FileEvidence<'a> {
    pub path: &'a BString,
    pub added: u32,
    pub lost_before_landing: u32,
    /// When lines were first changed in any way, with how many.
    pub touched: Vec<(Time, u32)>,
    /// The numbers, from 0, of the added lines. The published preset has none.
    pub numbers: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct LostLine {
    /// A position in [`Evidence::files`].
    pub file: usize,
    /// Its number, from 0, in the file as the commit left it.
    pub number: Option<u32>,
    pub remover: NodeIndex,
    pub at: Time,
    pub site: Option<Site>,
}

pub(crate) fn from_ledger<'a>(history: &History, replayed: &'a Replayed, node: NodeIndex) -> Evidence<'a> {
    let (ledger, change) = (&replayed.ledger, &replayed.changes[node].net);
    let landed_at = |node: NodeIndex| history.nodes[node].landed_at;
    if let Some(why) = change.gap() {
        return Evidence { unknown: Some((landed_at(node), why)), ..Evidence::default() };
    }
    let unknown = ledger.lost_track.get(&node).map(|&later| {
        let why = replayed.changes[later].all().find_map(|change| change.gap());
        let why = why.unwrap_or_else(|| "a file of it grew past the size limit".to_owned());
        (landed_at(later), format!("at {}, {why}", history.nodes[later].commit.id.short()))
    });
    let mut evidence = Evidence { unknown, ..Evidence::default() };
    let (mut first, mut losses) = (ledger.lines_of(node).start, ledger.losses_of(node).iter().peekable());
    for file in change.files.iter().filter(|file| !file.written.is_empty()) {
        let (touched, numbers) = (Vec::new(), Vec::with_capacity(file.written.len()));
        let mut found = FileEvidence { path: file.path(), added: 0, lost_before_landing: 0, touched, numbers };
        for (written, &fate) in file.written.iter().zip(&ledger.fates[first as usize..]) {
            found.numbers.extend(fate.has_landed().then_some(written.line));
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
            let (number, remover) = (Some(file.written[(loss.line - first) as usize].line), loss.remover as usize);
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

/// `traced` is `None` for a commit whose window is not over.
pub(super) fn from_trace<'a>(
    history: &History,
    replayed: &Replayed,
    node: NodeIndex,
    window: u32,
    traced: Option<&'a Result<Traced, String>>,
) -> Evidence<'a> {
    let start = history.nodes[node].commit.date;
    let end = start.plus_days(window);
    let traced = match traced {
        Some(Ok(traced)) => traced,
        Some(Err(why)) => return Evidence { unknown: Some((start, why.clone())), ..Evidence::default() },
        None => return Evidence { followed_until: Some(start), ..Evidence::default() },
    };
    let files = traced.files.iter().zip(&traced.lost_exact).map(|((path, added), &touched)| FileEvidence {
        path,
        added: *added,
        lost_before_landing: 0,
        touched: vec![(end, touched)],
        numbers: Vec::new(),
    });
    let mut on_branches = FxHashMap::default();
    let lost = traced.lost.iter().filter_map(|line| {
        let gone_in = history.find(line.gone_in)?;
        let mut site = site_of(replayed, gone_in, &line.path, line.line);
        if history.nodes[gone_in].commit.is_merge {
            let sites = on_branches
                .entry((gone_in, &line.path))
                .or_insert_with(|| branch_sites(history, replayed, gone_in, &line.path));
            site = sites.get(&fingerprint(line.hash)).copied();
        }
        let remover = site.map_or(gone_in, |site| site.node as usize);
        Some(LostLine {
            file: line.file as usize,
            number: None,
            remover,
            at: history.nodes[remover].commit.date.clamp(start, end),
            site,
        })
    });
    Evidence { files: files.collect(), lost: lost.collect(), unknown: None, followed_until: Some(end) }
}

fn site_of(replayed: &Replayed, node: NodeIndex, path: &BString, line: u32) -> Option<Site> {
    let (file, change) =
        replayed.changes[node].net.files.iter().enumerate().find(|(_, file)| file.old_path() == path)?;
    let index = change.removed.binary_search_by_key(&line, |removed| removed.line).ok()?;
    Some(Site { node: node as u32, file: file as u32, index: index as u32 })
}

/// What the commits that land with a merge, and before it, removed from one file.
fn branch_sites(
    history: &History,
    replayed: &Replayed,
    merge: NodeIndex,
    path: &BString,
) -> FxHashMap<Fingerprint, Site> {
    let first = *history.brought_in_by(history.nodes[merge].landing).start();
    let sites = Site::all(history, &replayed.changes, first..merge).filter(|(file, ..)| file.old_path() == path);
    sites.map(|(_, removed, site)| (removed.fingerprint, site)).collect()
}
