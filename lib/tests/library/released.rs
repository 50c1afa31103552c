//! Every public item and trait of release 0.1, as a program written against it uses them.
//!
//! A change that needs an edit here breaks such programs.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use git_rework_lib::{
    Analysis, Conclusion, Error, Estimate, ObjectId, Options, PathClass, Preset, Result, Role, Row,
    Status, Time, Verdict, analyze, compare,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use strum::{ParseError, VariantArray};
use testkit::{AGENT, BOB, DAY_ZERO, Repo, lines, overwrite};

/// Compiles only if each type has each trait.
macro_rules! assert_traits {
    ($($types:ty),+ => $($traits:tt)+) => {
        const _: fn() = || {
            fn has<T: $($traits)+>() {}
            $(has::<$types>();)+
        };
    };
}

assert_traits!(
    Analysis, Conclusion, Error, Estimate, ObjectId, Options, PathClass, Preset, Role, Row, Status,
    Time, Verdict => Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static
);
assert_traits!(Conclusion, Error, Estimate, Options, Row => Clone);
assert_traits!(ObjectId, PathClass, Preset, Role, Status, Time, Verdict => Copy + Eq + Display);
assert_traits!(ObjectId, PathClass, Role, Time => Ord + Hash);
assert_traits!(Options, Preset, Time => Default);
assert_traits!(Conclusion, Estimate, Verdict => Serialize);
assert_traits!(ObjectId, PathClass, Preset, Role, Row, Status, Time => Serialize);
assert_traits!(ObjectId, PathClass, Preset, Role, Row, Status, Time => DeserializeOwned);
assert_traits!(ObjectId, Time => FromStr<Err = Error>);
assert_traits!(PathClass, Preset, Role => FromStr<Err = ParseError>);
assert_traits!(PathClass, Preset, Role => for<'a> TryFrom<&'a str, Error = ParseError>);
assert_traits!(PathClass => VariantArray);
assert_traits!(Error => std::error::Error);

const _: fn(&[Row]) -> Conclusion = compare;
const _: fn(&Path, &Options) -> std::result::Result<Analysis, Error> =
    |path, options| analyze(path, options);
const _: Result<(), u8> = Err(0);

/// Asserts how each value prints and serializes.
fn assert_names<T: Display + Serialize>(values: &[T], names: &str) {
    let names: Vec<_> = names.split(' ').collect();
    assert_eq!(values.iter().map(T::to_string).collect::<Vec<_>>(), names);
    assert_eq!(json!(values), json!(names));
}

#[test]
fn variants_keep_their_names_and_order() {
    use PathClass::{Ci, Config, Docs, Other, Src, Tests};
    use Status::{Measured, NoLines, TooYoung, Unmeasurable};
    use Verdict::{AgentHigher, AgentLower, NoClearDifference, TooLittleData};

    let roles = [
        Role::AgentAuthored,
        Role::AgentAssisted,
        Role::Human,
        Role::Bot,
    ];
    assert_names(&roles, "agent-authored agent-assisted human bot");
    assert!(roles.is_sorted());
    assert_eq!(roles.map(Role::is_agent), [true, true, false, false]);
    assert_eq!("agent-assisted".parse(), Ok(Role::AgentAssisted));

    assert_eq!(PathClass::VARIANTS, [Ci, Tests, Docs, Src, Config, Other]);
    assert_names(PathClass::VARIANTS, "ci tests docs src config other");
    assert_eq!("Docs".parse(), Ok(Docs));

    assert_names(
        &[Preset::default(), Preset::Published],
        "standard published",
    );
    assert_eq!("standard".parse(), Ok(Preset::Standard));
    assert_names(
        &[Measured, TooYoung, NoLines, Unmeasurable],
        "measured too-young no-lines unmeasurable",
    );
    assert_names(
        &[AgentHigher, AgentLower, NoClearDifference, TooLittleData],
        "agent-higher agent-lower no-clear-difference too-little-data",
    );
}

#[test]
fn times_ids_and_errors_print_and_parse() {
    let noon = Time::from_seconds(DAY_ZERO);
    assert_names(&[noon], "2025-01-01T12:00:00Z");
    assert_eq!(noon.date(), "2025-01-01");
    assert_eq!(format!("{noon:?}"), format!("Time({DAY_ZERO})"));
    assert_eq!(
        "2025-01-01".parse::<Time>().unwrap().seconds(),
        DAY_ZERO - 12 * 3600
    );
    assert!(Time::default() < noon && noon < Time::now());

    let hex = "0123456789".repeat(4);
    let id: ObjectId = hex.parse().unwrap();
    assert_names(&[id], &hex);
    assert_eq!(id.short(), "01234567");
    assert_eq!(format!("{id:.4} {id:?}"), format!("0123 {hex}"));

    let error = "abc".parse::<ObjectId>().unwrap_err();
    let [cause, remedy]: [&str; 2] = [error.cause(), error.remedy()];
    assert_eq!(error.to_string(), format!("{cause}. {remedy}"));
    assert_eq!(
        Error::new("No room", String::from("Make some.")).to_string(),
        "No room. Make some."
    );
}

#[test]
fn every_option_and_every_part_of_a_row_is_there() {
    let mut repo = Repo::default();
    let code = lines("retry", 10);
    let written = repo
        .commit(0, &format!("Add retry{AGENT}"))
        .file("src/a.py", &code)
        .done();
    let fixed = overwrite(&code, 2, &lines("wait", 3));
    let fix = repo
        .commit(4, "Fix retry")
        .by(BOB)
        .file("src/a.py", &fixed)
        .done();
    repo.idle(40);
    std::fs::write(repo.home().join("rework.toml"), "").unwrap();

    let mut options = Options::default();
    options.rev = Some(String::from("main"));
    options.window = Some(14_u32);
    options.lookback = Some(90_u32);
    options.as_of = Some(Time::from_seconds(DAY_ZERO + 15 * 86_400));
    options.preset = Preset::Standard;
    options.config = Some::<PathBuf>(repo.home().join("rework.toml"));
    options.paths = vec![String::from("src")];
    options.cache_dir = Some::<PathBuf>(repo.home().join("cache"));
    let Analysis { rows, warnings, .. } = analyze(repo.path(), &options).unwrap();
    assert_eq!(warnings, Vec::<String>::new());
    assert_eq!(rows[0].status(), Status::TooYoung);

    let row: Row = serde_json::from_value(json!(rows[1])).unwrap();
    assert_eq!(row.repository(), "shop");
    assert_eq!(row.commit(), written.parse::<ObjectId>().unwrap());
    assert_eq!(row.subject(), "Add retry");
    assert_eq!(row.role(), Role::AgentAssisted);
    assert_eq!(row.agents().collect::<Vec<&str>>(), ["claude"]);
    assert_eq!(row.status(), Status::Measured);
    assert_eq!(row.reason(), None::<&str>);
    assert_eq!(row.landed_at(), Time::from_seconds(DAY_ZERO));
    assert_eq!(row.path_class(), Some(PathClass::Src));
    assert_eq!([row.added(), row.lost()], [Some(10_u32), Some(3)]);
    assert_eq!(
        row.reworked_by(),
        Some(vec![fix.parse::<ObjectId>().unwrap()])
    );
    assert_eq!(row.hours_to_first_rework(), Some(96.0_f64));
}

#[test]
fn a_conclusion_keeps_its_fields_and_its_json() {
    let conclusion = compare(&[]);
    let adjusted: &Estimate = &conclusion.adjusted;
    assert_eq!(
        [conclusion.verdict, adjusted.verdict],
        [Verdict::TooLittleData; 2]
    );
    assert_eq!(
        [adjusted.gap, adjusted.low, adjusted.high],
        [None::<f64>; 3]
    );
    assert_eq!(
        [adjusted.agent_commits, adjusted.human_commits],
        [0_usize; 2]
    );
    let summary: &String = &conclusion.summary;
    let fragile: bool = conclusion.fragile;
    let released = json!({
        "verdict": "too-little-data", "fragile": fragile, "summary": summary,
        "adjusted": {
            "gap": null, "low": null, "high": null, "agent_commits": 0, "human_commits": 0,
            "verdict": "too-little-data", "agent_loss": null, "human_loss": null,
            "agent_matched": null, "human_matched": null, "clustered_by": null,
        },
    });
    assert_keeps(&json!(conclusion), &released);
}

/// Fields may have been added, at any depth.
#[track_caller]
fn assert_keeps(today: &Value, released: &Value) {
    let Some(fields) = released.as_object() else {
        return assert_eq!(today, released);
    };
    for (name, value) in fields {
        assert_keeps(today.get(name).expect(name), value);
    }
}
