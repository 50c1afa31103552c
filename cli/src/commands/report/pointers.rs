//! What to look at: folders and commits, each with its evidence.

use git_rework_core::figures::map::MapCell;
use git_rework_core::figures::outlier::{Deed, Outlier};
use git_rework_core::figures::report::reading::{CorrectionPick, Pick};
use git_rework_core::figures::report::{HotSpot, Report};
use git_rework_core::figures::survival::Curve;
use git_rework_core::model::words::{age, count, number, percent};
use git_rework_core::model::{Cohort, ObjectId};

use crate::render::{Style, Text};

/// Why entries are worth a look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind {
    Folders,
    AgentCorrections,
    SilentlyUndone,
    OtherCorrections,
    LowestSurvival,
    Untouched,
}

impl ListKind {
    pub fn title(self) -> &'static str {
        match self {
            Self::Folders => "Folders that stand out",
            Self::AgentCorrections => "Agent commits that needed a fix or a revert",
            Self::SilentlyUndone => "Work that was undone without a word",
            Self::OtherCorrections => "Other commits that needed a fix or a revert",
            Self::LowestSurvival => "Commits that lost most of their lines",
            Self::Untouched => "Large and untouched since, which may only mean that nobody looked",
        }
    }
}

/// Entries of one kind, the best first.
pub struct PointerList<'a> {
    pub kind: ListKind,
    pub entries: Vec<PointerEntry<'a>>,
}

/// A folder or a commit to look at.
pub struct PointerEntry<'a> {
    /// A commit's id. A folder has none.
    pub id: Text,
    /// The commit's subject, or the folder.
    pub subject: Text,
    /// What happened to it.
    pub fate: Text,
    /// How that is known, where it is more than a count.
    pub evidence: Option<&'static str>,
    /// The commit, with its removers and excerpts.
    pub pick: Option<&'a Pick>,
    /// The folder, where its corrections are the reason.
    pub hot_spot: Option<&'a HotSpot>,
}

/// The lists that have an entry, the most telling first.
pub fn lists(report: &Report) -> Vec<PointerList<'_>> {
    let reading = &report.reading;
    let lists = [
        (ListKind::Folders, folders(report)),
        (
            ListKind::AgentCorrections,
            each(report, &reading.agent_corrections, correction),
        ),
        (
            ListKind::SilentlyUndone,
            each(report, &reading.silently_undone, correction),
        ),
        (
            ListKind::OtherCorrections,
            each(report, &reading.other_corrections, correction),
        ),
        (
            ListKind::LowestSurvival,
            each(report, &reading.lowest_survival, short_lived),
        ),
        (
            ListKind::Untouched,
            each(report, &reading.untouched, untouched),
        ),
    ];
    let lists = lists
        .into_iter()
        .map(|(kind, entries)| PointerList { kind, entries });
    lists.filter(|list| !list.entries.is_empty()).collect()
}

fn each<'a, T>(
    report: &Report,
    items: &'a [T],
    entry: fn(&Report, &'a T) -> PointerEntry<'a>,
) -> Vec<PointerEntry<'a>> {
    items.iter().map(|item| entry(report, item)).collect()
}

fn folders(report: &Report) -> Vec<PointerEntry<'_>> {
    let mut entries = each(report, &report.hot_spots, hot_spot);
    entries.extend(
        report
            .folders
            .iter()
            .filter(|cell| cell.stands_out)
            .map(churning_folder),
    );
    entries
}

fn hot_spot<'a>(report: &Report, spot: &'a HotSpot) -> PointerEntry<'a> {
    let usual = if spot.usual < 0.5 {
        "under 1".to_owned()
    } else {
        format!("{:.0}", spot.usual)
    };
    let fate = format!(
        "{} of {} needed a fix or a revert; {usual} would be usual",
        number(spot.corrected.count),
        count(spot.corrected.of, commit_noun(report, spot.cohort)),
    );
    PointerEntry {
        id: Text::default(),
        subject: placed(report, &spot.repository, &spot.folder),
        fate: fate.into(),
        evidence: None,
        pick: None,
        hot_spot: Some(spot),
    }
}

fn churning_folder(cell: &MapCell) -> PointerEntry<'_> {
    let mut fate = Text::from(format!(
        "{} lost {}; {} would be usual",
        count(cell.commits(), "commit"),
        count(cell.lost(), "line"),
        number(cell.usually_lost()),
    ));
    if let Some(outlier) = &cell.outlier {
        fate = fate + "; " + id(outlier.commit, &outlier.url) + format!(" {} most", deed(outlier));
    }
    PointerEntry {
        id: Text::default(),
        subject: Style::Foreign.of(&cell.name),
        fate,
        evidence: None,
        pick: None,
        hot_spot: None,
    }
}

fn commit_noun(report: &Report, cohort: Cohort) -> &'static str {
    match cohort {
        Cohort::Agent => "agent commit",
        Cohort::Bot => "bot commit",
        Cohort::Human if report.commits.marked > 0 => "unmarked commit",
        Cohort::Human => "commit",
    }
}

fn commit<'a>(report: &Report, pick: &'a Pick, fate: Text) -> PointerEntry<'a> {
    PointerEntry {
        id: id(pick.commit, &pick.url),
        subject: placed(report, &pick.repository, pick.subject.trim()),
        fate: Text::from(format!("{}, ", commit_noun(report, pick.cohort))) + fate,
        evidence: None,
        pick: Some(pick),
        hot_spot: None,
    }
}

fn correction<'a>(report: &Report, correction: &'a CorrectionPick) -> PointerEntry<'a> {
    let fate = Text::from(format!(
        "{} after {} by ",
        correction.verb(),
        age(correction.hours)
    )) + id(correction.commit, &correction.url)
        + " "
        + Style::Foreign.of(&correction.subject);
    PointerEntry {
        evidence: Some(correction.evidence.meaning()),
        ..commit(report, &correction.origin, fate)
    }
}

fn short_lived<'a>(report: &Report, pick: &'a Pick) -> PointerEntry<'a> {
    let mut fate = Text::from(format!(
        "lost {} of {}",
        number(pick.lost),
        count(pick.added, "line")
    ));
    if let Some(remover) = pick.main_remover() {
        fate = fate
            + format!(", {} to ", number(remover.lines))
            + id(remover.commit, &remover.url)
            + " "
            + Style::Foreign.of(&remover.subject);
    }
    commit(report, pick, fate)
}

fn untouched<'a>(report: &Report, pick: &'a Pick) -> PointerEntry<'a> {
    commit(
        report,
        pick,
        format!(
            "none of its {} has changed since",
            count(pick.added, "line")
        )
        .into(),
    )
}

pub fn id(commit: ObjectId, url: &Option<String>) -> Text {
    Style::Code.of(commit.short()).linked(url.clone())
}

/// With several repositories, a subject or a path alone would not say where to look.
pub fn placed(report: &Report, repository: &str, text: &str) -> Text {
    if report.repositories.len() > 1 {
        Style::Foreign.of(repository) + ": " + Style::Foreign.of(text)
    } else {
        Style::Foreign.of(text)
    }
}

pub fn deed(outlier: &Outlier) -> &'static str {
    match outlier.deed {
        Deed::Wrote => "wrote",
        Deed::Removed => "removed",
    }
}

/// Names the one commit that holds much of `lines`, such as "the lost lines".
pub fn outlier(outlier: &Outlier, lines: &str) -> Text {
    Text::from("One commit, ")
        + id(outlier.commit, &outlier.url)
        + format!(", {} {} of {lines}.", deed(outlier), percent(outlier.share))
}

pub fn repeated_reasons(report: &Report) -> impl Iterator<Item = Text> {
    report.repeated_reasons.iter().map(|repeated| {
        Text::from(format!(
            "{} were redone for one reason: ",
            count(repeated.commits, "commit")
        )) + Style::Foreign.of(&repeated.reason)
            + ". Change how such work is handed over."
    })
}

/// Names the commit that makes a cliff in a cohort's curve.
pub fn cliff(curve: &Curve) -> Option<Text> {
    let is_told = curve.agent.is_none() && curve.cohort != Cohort::Bot && curve.commits > 1;
    let outlier = curve.outlier.as_ref().filter(|_| is_told)?;
    Some(self::outlier(
        outlier,
        &format!("the lost {} lines", curve.cohort),
    ))
}
