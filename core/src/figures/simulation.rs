//! Seeded histories in which nothing differs must rarely raise an alarm, and planted differences
//! must be found.
//!
//! The histories are as awkward as real ones. Authors have habits, one of them writes much, agents
//! and models are taken up over time, and now and then one rewrite takes lines from a whole month.

use fastrand::Rng;
use serde_json::json;

use super::compare::{Comparison, Direction, Fragility, Verdict};
use super::map::{Dimension, Map, MapCell};
use super::report::Report;
use crate::model::time::DAY;
use crate::model::{AuthorKey, Cause, LossKind, Name, ObjectId, Role, Row, Time};
use crate::pipeline::{Dataset, Shelving};

const TRIALS: u64 = 150;
const COMMITS: usize = 500;
const DAYS: f64 = 150.0;
const AUTHORS: usize = 12;
const FOLDERS: usize = 15;
const REWRITES: usize = 5;
const START: i64 = 1_767_225_600;

/// One commit of a made-up history.
#[derive(Clone, Copy)]
struct Work {
    day: f64,
    author: usize,
    folder: usize,
    added: u32,
    /// `None` for unmarked work.
    model: Option<usize>,
}

impl Work {
    fn random(random: &mut Rng, day: f64) -> Self {
        let progress = day / DAYS;
        let author = if random.f64() < 0.3 {
            0
        } else {
            random.usize(..AUTHORS)
        };
        let is_agent = random.f64() < 0.2 + 0.4 * progress + 0.1 * (author % 3) as f64;
        Self {
            day,
            author,
            folder: (random.f64().powi(2) * FOLDERS as f64) as usize,
            added: (random.f64() * 6.0).exp() as u32,
            model: is_agent.then(|| (2.0 * random.f64() + progress) as usize),
        }
    }
}

/// A commit that takes lines from much of the last month's work in some folders.
struct Rewrite {
    day: f64,
    /// It reaches every third folder.
    first_folder: usize,
}

impl Rewrite {
    fn reaches(&self, work: &Work) -> bool {
        (0.0..30.0).contains(&(self.day - work.day)) && work.folder % 3 == self.first_folder
    }
}

fn id(number: usize) -> ObjectId {
    ObjectId::from_hex(format!("{number:040x}").as_bytes()).unwrap()
}

fn moment(day: f64) -> Time {
    Time::from_seconds(START + (day * DAY as f64) as i64)
}

/// A saved row with one loss and one correction, for others to be made from.
fn template() -> Row {
    let run = json!({
        "format": 1, "tip": id(0), "as_of": moment(DAYS + 30.0), "preset": "standard",
        "window": 30, "lookback": 180, "paths": [], "filters": [], "is_cut_short": false,
        "incomplete_commits": 0, "unreadable_settings": 0, "oversized_files": 0,
        "repaired_dates": 0, "skipped_notes": 0, "unknown_markers": 0,
    });
    let loss = json!({
        "by": id(0), "subject": "Change", "seconds": DAY, "path": "", "lines": 0,
        "kind": "rewritten", "cause": "other", "other_author": false, "fix_word": false,
        "touches_tests": false, "next_landing": false,
    });
    let correction = json!({
        "by": id(0), "subject": "Fix", "seconds": DAY, "kind": "fix", "evidence": "lines",
        "said": true, "partial": false, "share": 1.0,
    });
    let row = json!({
        "repository": "shop", "commit": id(0), "subject": "Add", "role": "human", "agents": [],
        "status": "measured", "landing": "direct", "landed_at": moment(0.0), "path_class": "src",
        "author_key": "0", "automated": false, "followed_until": moment(DAYS + 30.0),
        "files": [{"path": "", "class": "src", "added": 0}], "losses": [loss], "reverts": [],
        "corrections": [correction], "run": run,
    });
    serde_json::from_str(&row.to_string()).unwrap()
}

fn row(template: &Row, number: usize, work: &Work, lost: u32, remover: usize) -> Row {
    let path = Name::from(format!("src/part{}/a.rs", work.folder).as_str());
    let mut row = template.clone();
    row.commit = id(number);
    row.landed_at = moment(work.day);
    row.author_key = AuthorKey::of("", &work.author.to_string());
    row.added = Some(work.added);
    row.lost = Some(lost);
    if let Some(model) = work.model {
        row.role = Role::AgentAssisted;
        row.agents = ["claude".into()].into();
        row.models = [format!("model-{model}").as_str().into()].into();
    }
    row.files[0].path = path.clone();
    row.files[0].added = work.added;
    row.files[0].lost = Some(lost);
    row.losses[0].path = path;
    row.losses[0].lines = lost;
    row.losses[0].by = id(remover);
    for correction in row.corrections.iter_mut().flatten() {
        correction.by = id(remover);
    }
    if lost == 0 {
        row.losses = Box::default();
    }
    // Half of all removers are fixes.
    if lost == 0 || remover % 2 == 1 {
        row.corrections = Some(Box::default());
    }
    row
}

/// Rows, newest first. `risk` multiplies each commit's chance of losing lines.
fn history(seed: u64, risk: impl Fn(&Work) -> f64) -> Vec<Row> {
    let mut random = Rng::with_seed(seed);
    let template = template();
    let habits: Vec<_> = (0..AUTHORS).map(|_| 0.5 + random.f64()).collect();
    let rewrites: Vec<_> = (0..REWRITES)
        .map(|_| Rewrite {
            day: random.f64() * (DAYS + 30.0),
            first_folder: random.usize(..3),
        })
        .collect();
    let mut rows = Vec::new();
    for number in (0..COMMITS).rev() {
        let work = Work::random(&mut random, DAYS * number as f64 / COMMITS as f64);
        let rewrite = rewrites
            .iter()
            .position(|rewrite| rewrite.reaches(&work))
            .filter(|_| random.f64() < 0.3);
        let is_hit = rewrite.is_some() || random.f64() < 0.2 * habits[work.author] * risk(&work);
        let share = if is_hit { random.f64().powi(2) } else { 0.0 };
        let lost = (share * f64::from(work.added)).ceil() as u32;
        let remover = COMMITS + rewrite.unwrap_or(REWRITES + number);
        rows.push(row(&template, number, &work, lost, remover));
    }
    rows
}

fn report(rows: Vec<Row>) -> Report {
    Report::of(&Dataset::of_rows(rows, Vec::new()).unwrap(), None).unwrap()
}

fn folders(rows: &[Row]) -> Vec<MapCell> {
    let pool = Dataset::of_rows(rows.to_vec(), Vec::new()).unwrap();
    Map::of(&pool, Dimension::Dir, 2).unwrap().cells
}

fn is_clear(direction: Direction) -> bool {
    matches!(direction, Direction::Rising | Direction::Falling)
}

/// In how many trials each kind of claim was made.
#[derive(Debug, Default)]
struct Alarms {
    gap: u64,
    trend: u64,
    date: u64,
    folder_or_model: u64,
}

#[test]
fn false_alarms_stay_under_one_in_ten() {
    let mut alarms = Alarms::default();
    for seed in 0..TRIALS {
        let rows = history(seed, |_| 1.0);
        let date = moment(45.0 + (seed % 60) as f64);
        let at_date = Comparison::of(&rows, Some(date));
        let controlled = at_date.split.unwrap().gap;
        let report = report(rows);
        let comparison = &report.comparison;
        let trend = &comparison.trend;
        assert!(
            controlled.is_judged() && trend.gap.is_judged(),
            "{seed} tests nothing"
        );
        assert!(
            comparison.by_model.judged().next().is_some(),
            "{seed} tests no model"
        );

        alarms.gap += u64::from(comparison.conclusion.adjusted.is_clear());
        alarms.trend += u64::from(is_clear(trend.agent.direction) || is_clear(trend.gap.direction));
        alarms.date +=
            u64::from(at_date.conclusion.adjusted.is_clear() || is_clear(controlled.direction));
        alarms.folder_or_model += u64::from(
            !report.hot_spots.is_empty()
                || report.folders.iter().any(|cell| cell.stands_out)
                || comparison.by_model.pairs.iter().any(|pair| pair.stands_out),
        );
    }
    println!("of {TRIALS} trials: {alarms:?}");
    let most = alarms
        .gap
        .max(alarms.trend)
        .max(alarms.date)
        .max(alarms.folder_or_model);
    assert!(10 * most < TRIALS, "{alarms:?}");
}

/// Asserts that a planted difference is found in most of a few histories.
#[track_caller]
fn assert_mostly_found(risk: fn(&Work) -> f64, is_found: impl Fn(Vec<Row>) -> bool) {
    let found = (0..9).filter(|&seed| is_found(history(seed, risk))).count();
    assert!(found >= 5, "found in {found} of 9");
}

#[test]
fn a_planted_gap_is_found() {
    assert_mostly_found(
        |work| if work.model.is_some() { 3.0 } else { 1.0 },
        |rows| Comparison::of(&rows, None).conclusion.verdict == Verdict::AgentHigher,
    );
}

#[test]
fn a_planted_trend_is_found() {
    assert_mostly_found(
        |work| 5.0 * (1.0 - work.day / DAYS),
        |rows| Comparison::of(&rows, None).trend.human.direction == Direction::Falling,
    );
}

#[test]
fn a_planted_change_in_agent_work_is_found_against_its_control() {
    assert_mostly_found(
        |work| {
            if work.model.is_some() && work.day >= 75.0 {
                8.0
            } else {
                0.5
            }
        },
        |rows| {
            let split = Comparison::of(&rows, Some(moment(75.0))).split.unwrap();
            split.gap.direction == Direction::Rising
        },
    );
}

#[test]
fn a_planted_model_stands_out() {
    assert_mostly_found(
        |work| if work.model == Some(1) { 6.0 } else { 0.5 },
        |rows| Comparison::of(&rows, None).by_model.pairs[0].stands_out,
    );
}

#[test]
fn a_planted_folder_stands_out() {
    assert_mostly_found(
        |work| if work.folder == 1 { 8.0 } else { 0.3 },
        |rows| {
            let top = folders(&rows).remove(0);
            let spots = report(rows).hot_spots;
            top.stands_out
                && top.name == "src/part1/"
                && spots.iter().any(|spot| *spot.folder == top.name)
        },
    );
}

#[test]
fn a_gap_that_most_controls_fail_to_support_is_fragile() {
    // Every commit loses a line, and agents' lose more, but only late and to sweeps.
    let template = template();
    let mut rows = Vec::new();
    for number in 0..300 {
        let model = (number % 2 == 0).then_some(0);
        let work = Work {
            day: number as f64 / 2.0,
            author: number % 7,
            folder: 0,
            added: 40,
            model,
        };
        let lost = 1 + number as u32 % 3 + if model.is_some() { 4 } else { 0 };
        let mut row = row(&template, number, &work, lost, COMMITS + 2 * number);
        row.followed_until = row.landed_at.plus_days(30);
        row.lost_exact = row.lost;
        row.losses[0].seconds = 20 * DAY;
        row.losses[0].cause = Cause::Sweep;
        row.losses[0].kind = LossKind::Edited;
        rows.push(row);
    }
    let comparison = Comparison::of(&rows, None);
    assert_eq!(comparison.conclusion.verdict, Verdict::AgentHigher);
    assert_eq!(comparison.fragility, Some(Fragility::Unsupported));
}

#[test]
fn saved_rows_past_what_stays_in_memory_give_the_same_report() {
    // Subjects that do not compress, so that the shelf's file is made and has several blocks.
    let mut random = Rng::with_seed(1);
    let mut rows = history(1, |_| 1.0);
    for (number, row) in rows.iter_mut().enumerate() {
        row.repository = format!("shop-{}", number % 3).as_str().into();
        let mut noise = vec![0; 12_000];
        random.fill(&mut noise);
        row.subject = faster_hex::hex_string(&noise).into();
    }
    let mut shelving = Shelving::default();
    for part in rows.chunks(64) {
        shelving.add(part.to_vec()).unwrap();
    }
    let shelved = Report::of(&shelving.finish(Vec::new()).unwrap(), None).unwrap();
    let [shelved, direct] = [shelved, report(rows)].map(|own| serde_json::to_string(&own).unwrap());
    assert!(shelved == direct);
}

#[test]
fn one_commit_never_tops_the_map_and_is_named() {
    let mut rows = history(1, |_| 1.0);
    let bulk = Work {
        day: 10.0,
        author: 1,
        folder: 99,
        added: 5000,
        model: None,
    };
    rows.push(row(&template(), 9000, &bulk, bulk.added, 9001));
    for number in 9002..9010 {
        rows.push(row(&template(), number, &Work { added: 20, ..bulk }, 0, 0));
    }
    let cells = folders(&rows);
    let position = cells
        .iter()
        .position(|cell| cell.name == "src/part99/")
        .unwrap();
    assert!(position > 0 && !cells[position].stands_out);
    assert_eq!(cells[position].outlier.as_ref().unwrap().commit, id(9001));
}
