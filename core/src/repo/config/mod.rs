//! `.git-rework.toml`. It is data: nothing in it names a program to run or a host to call.

pub mod audit;
mod file;
mod fix_words;
mod list;
pub mod prices;
pub mod rules;
mod source;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use toml::Spanned;

use self::audit::AuditRules;
use self::file::ConfigFile;
pub use self::fix_words::FixWords;
use self::prices::Price;
use self::rules::Rules;
use self::source::ConfigText;
use crate::model::{Error, Name, ObjectId, Result, limits};
use crate::repo::git::Repository;
use crate::repo::paths::PathRules;
use crate::repo::typed_file;
use crate::whole_file;

pub const FILE_NAME: &str = ".git-rework.toml";
const STARTER: &str = include_str!("starter.toml");

/// A config, checked and ready for use.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub window: Option<u32>,
    pub lookback: Option<u32>,
    pub paths: PathRules,
    pub fix_words: FixWords,
    pub rules: Rules,
    pub audit: AuditRules,
    /// By model.
    pub prices: BTreeMap<Name, Price>,
    /// A hash of its text.
    pub(crate) digest: u128,
}

impl Config {
    /// The `explicit` file, else the work tree's, else the one in `tip_tree`, else the defaults.
    ///
    /// `None` if there is one that cannot be read.
    pub fn load(
        explicit: Option<&Path>,
        repo: &Repository,
        tip_tree: ObjectId,
    ) -> Result<Option<Self>> {
        if let Some(path) = explicit {
            return Self::read(path).map(Some);
        }
        if let Some(root) = repo.work_tree()
            && let path = root.join(FILE_NAME)
            && path.symlink_metadata().is_ok()
        {
            // A link out of the repository could make an error message quote any file.
            return is_file_in(root, &path)
                .then(|| Self::read(&path))
                .transpose();
        }
        match repo.file(tip_tree, FILE_NAME) {
            Ok(Some(bytes)) => {
                Self::parse(Path::new(FILE_NAME), &typed_file::decode(&bytes)).map(Some)
            }
            Ok(None) => Ok(Some(Self::default())),
            Err(_) => Ok(None),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &typed_file::read(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        typed_file::check_size(path, text.len(), limits::CONFIG_BYTES)?;
        let source = ConfigText { path, text };
        let file = ConfigFile::parse(&source)?;
        Ok(Self {
            paths: file.path_rules(&source)?,
            rules: Rules::new(&file.rules, file.disabled_agents.as_ref(), &source)?,
            window: days("window", file.window, &source)?,
            lookback: days("lookback", file.lookback, &source)?,
            fix_words: FixWords::new(file.fix_words.map(|list| list.0), file.extra_fix_words.0),
            prices: prices::checked(&file.prices, &source)?,
            audit: AuditRules::new(&file.audit, &source)?,
            digest: xxhash_rust::xxh3::xxh3_128(text.as_bytes()),
        })
    }
}

/// Whether `path`, with its links followed, is a file of the work tree at `root`.
fn is_file_in(root: &Path, path: &Path) -> bool {
    let Ok(root) = dunce::canonicalize(root) else {
        return false;
    };
    dunce::canonicalize(path).is_ok_and(|file| {
        file.starts_with(&root) && !file.starts_with(root.join(".git")) && file.is_file()
    })
}

fn days(key: &str, value: Option<Spanned<u32>>, source: &ConfigText<'_>) -> Result<Option<u32>> {
    let Some(days) = value else { return Ok(None) };
    if !(1..=limits::DAYS).contains(days.get_ref()) {
        let remedy = format!("Give 1 to {} days.", limits::DAYS);
        return Err(source.error(&days, format!("{key} is out of range"), &remedy));
    }
    Ok(Some(days.into_inner()))
}

/// Writes a commented config at the top of the work tree that holds `path`, unless there is one.
pub fn write_starter_config(path: &Path) -> Result<PathBuf> {
    let repo = Repository::discover(path)?;
    let Some(root) = repo.work_tree() else {
        let cause = format!("{} has no work tree", repo.root().display());
        return Err(Error::repository(cause, "Run this in a checkout."));
    };
    let file = root.join(FILE_NAME);
    match whole_file::create(&file, |out| out.write_all(STARTER.as_bytes())) {
        Ok(()) => Ok(file),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Error::input(
            format!("{} exists already", file.display()),
            "Edit it, or move it away first.",
        )),
        Err(error) => Err(Error::writing(&file, error)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PathClass;

    fn parse(text: &str) -> Result<Config> {
        Config::parse(Path::new("c.toml"), &typed_file::decode(text.as_bytes()))
    }

    #[test]
    fn the_starter_changes_nothing_and_its_examples_are_valid() {
        assert_eq!(parse(STARTER).unwrap().window, None);
        let examples: Vec<_> = STARTER
            .lines()
            .filter_map(|line| line.strip_prefix('#').filter(|line| !line.starts_with(' ')))
            .collect();
        let config = parse(&examples.join("\n")).unwrap();
        assert_eq!((config.window, config.rules.own.len()), (Some(30), 3));
    }

    #[test]
    fn the_first_format_still_opens() {
        let config = parse(include_str!("../../../tests/fixtures/config-v1.toml")).unwrap();
        assert_eq!((config.window, config.lookback), (Some(14), Some(365)));
        assert_eq!(config.paths.class("qa/run.py"), PathClass::Tests);
        assert_eq!(
            config.paths.area("src/billing/tax/vat.py").as_deref(),
            Some("tax")
        );
        assert!(
            config.paths.exclude.matches("src/schema.gen.ts")
                && config.paths.include.matches("src/a")
        );
        assert!(config.fix_words.is_in("Oops, repaired") && !config.fix_words.is_in("Fix"));
        assert_eq!(
            (config.rules.own.len(), &config.rules.disabled[..]),
            (4, &["amp".to_owned()][..])
        );
    }

    #[test]
    fn mistakes_are_named_with_their_line() {
        for (text, expected) in [
            (
                "\u{feff}window = 3\r\nlokback = 9\r\n",
                "line 2: unknown key `lokback`. The nearest valid one is `lookback`.",
            ),
            (
                "Window = 3",
                "line 1: unknown key `Window`. The nearest valid one is `window`.",
            ),
            (
                "[classes]\ntest = 'qa/'",
                "line 2: unknown key `test`. The nearest valid one is `tests`.",
            ),
            (
                "[[rules]]\ntrailor = 'X'",
                "line 2: unknown key `trailor`. The nearest valid one is `trailer`.",
            ),
            (
                "[[rules]]\nauthor = 'x'",
                "line 1: this rule does not say what it yields",
            ),
            ("\nwindow = 0", "line 2: window is out of range"),
            ("exclude = [\"src\\billing\"]", "Separate folders with `/`."),
            ("disabled_agents = ['Copilit']", "`copilot`"),
            ("version = 2\nnew_key = 1", "newer git-rework"),
            (&"#\n".repeat(1 << 20), "over the limit of 1 MiB"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
