//! `.git-rework.toml`. It is data: nothing in it names a program to run or a host to call.

pub mod audit;
mod file;
mod fix_words;
pub mod rules;

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use toml::Spanned;

use self::audit::AuditRules;
use self::file::{ConfigFile, List, RuleEntry, RuleRole};
pub use self::fix_words::FixWords;
use crate::model::{Error, ObjectId, Result, agents, limits};
use crate::repo::config::rules::{Matcher, Outcome, Rules};
use crate::repo::git::Repository;
use crate::repo::paths::{Globs, PathRules};
use crate::repo::typed_file;

pub const FILE_NAME: &str = ".git-rework.toml";
const STARTER: &str = include_str!("starter.toml");
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub window: Option<u32>,
    pub lookback: Option<u32>,
    pub paths: PathRules,
    pub fix_words: FixWords,
    pub rules: Rules,
    pub audit: AuditRules,
}

impl Config {
    /// The `explicit` file, else the work tree's, else the one committed in `tip_tree`, else the defaults.
    /// `None` if there is one that cannot be read.
    pub fn load(
        explicit: Option<&Path>,
        repo: &Repository,
        tip_tree: ObjectId,
    ) -> Result<Option<Self>> {
        let in_work_tree = repo
            .work_tree()
            .map(|root| root.join(FILE_NAME))
            .filter(|path| path.symlink_metadata().is_ok());
        // A link out of the repository could make an error message quote any file.
        let is_inside = |path: &Path| {
            let ends = dunce::canonicalize(path)
                .ok()
                .zip(dunce::canonicalize(repo.root()).ok());
            ends.is_some_and(|(file, root)| {
                file.starts_with(&root) && !file.starts_with(root.join(".git")) && file.is_file()
            })
        };
        match (explicit, in_work_tree, repo.file(tip_tree, FILE_NAME)) {
            (Some(path), ..) => Self::read(path).map(Some),
            (_, Some(path), _) => is_inside(&path).then(|| Self::read(&path)).transpose(),
            (.., Ok(Some(bytes))) => {
                Self::parse(Path::new(FILE_NAME), &typed_file::decode(&bytes)).map(Some)
            }
            (.., Ok(None)) => Ok(Some(Self::default())),
            (.., Err(_)) => Ok(None),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &typed_file::read(path)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let source = Source { path, text };
        let file = ConfigFile::parse(&source)?;
        let days = |key: &str, value: &Option<Spanned<u32>>| match value {
            Some(days) if !(1..=limits::DAYS).contains(days.get_ref()) => Err(source.error(
                days.span().start,
                format!("{key} is out of range"),
                &format!("Give 1 to {} days.", limits::DAYS),
            )),
            _ => Ok(value.as_ref().map(|days| *days.get_ref())),
        };
        let optional_globs = |list: &Option<Spanned<List>>| {
            list.as_ref()
                .map_or(Ok(Globs::default()), |list| source.globs(list))
        };
        let mut areas: Vec<_> = file.areas.iter().collect();
        areas.sort_by_key(|(_, patterns)| patterns.span().start);
        let paths = PathRules {
            include: optional_globs(&file.include)?,
            exclude: optional_globs(&file.exclude)?,
            classes: file
                .classes
                .iter()
                .map(|(&class, list)| Ok((class, source.globs(list)?)))
                .collect::<Result<_>>()?,
            areas: areas
                .into_iter()
                .map(|(name, list)| Ok((name.as_str().into(), source.globs(list)?)))
                .collect::<Result<_>>()?,
        };
        let rules = Rules {
            own: file
                .rules
                .iter()
                .map(|rule| source.rule(rule))
                .collect::<Result<_>>()?,
            disabled: file
                .disabled_agents
                .as_ref()
                .map_or(Ok(Vec::new()), |list| source.agent_ids(list))?,
        };
        Ok(Self {
            window: days("window", &file.window)?,
            lookback: days("lookback", &file.lookback)?,
            fix_words: FixWords::new(file.fix_words.map(|list| list.0), file.extra_fix_words.0),
            paths,
            rules,
            audit: AuditRules::new(&file.audit, &source)?,
        })
    }
}

/// Writes a commented config at the top of the work tree that holds `path`, unless there is one.
pub fn write_starter_config(path: &Path) -> Result<PathBuf> {
    let repo = Repository::discover(path)?;
    let no_work_tree = || {
        Error::input(
            format!("{} has no work tree", repo.root().display()),
            "Run this in a checkout.",
        )
    };
    let file = repo.work_tree().ok_or_else(no_work_tree)?.join(FILE_NAME);
    match File::create_new(&file).and_then(|mut new| new.write_all(STARTER.as_bytes())) {
        Ok(()) => Ok(file),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Error::input(
            format!("{} exists already", file.display()),
            "Edit it, or move it away first.",
        )),
        Err(error) => Err(Error::writing(&file, error)),
    }
}

/// The file's text, for errors that name a line.
struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn error(&self, offset: usize, cause: String, remedy: &str) -> Error {
        let line = 1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
        typed_file::error_at(self.path, line as u64, cause, remedy)
    }

    fn globs(&self, list: &Spanned<List>) -> Result<Globs> {
        let patterns = &list.get_ref().0;
        if let Some(pattern) = patterns
            .iter()
            .find(|pattern| pattern.contains(char::is_control))
        {
            let cause = format!("a backslash in {pattern:?} was read as an escape");
            return Err(self.error(list.span().start, cause, "Separate folders with `/`."));
        }
        Globs::new(patterns).map_err(|error| {
            self.error(list.span().start, error.cause().to_owned(), error.remedy())
        })
    }

    fn agent_ids(&self, list: &Spanned<List>) -> Result<Vec<String>> {
        let ids: Vec<_> = list
            .get_ref()
            .0
            .iter()
            .map(|id| typed_file::keyword(id))
            .collect();
        match ids
            .iter()
            .find(|id| *id != "other" && !agents::ids().any(|known| known == *id))
        {
            Some(id) => Err(self.error(
                list.span().start,
                format!("`{id}` is no built-in agent"),
                &suggest(id, agents::ids()),
            )),
            None => Ok(ids),
        }
    }

    fn rule(&self, entry: &Spanned<RuleEntry>) -> Result<(Matcher, Outcome)> {
        let complain =
            |cause: &str, remedy| self.error(entry.span().start, cause.to_owned(), remedy);
        let glob = |pattern: &String| {
            name_glob(pattern)
                .map_err(|error| complain(&error.to_string(), "Use only `*` and `?`."))
        };
        let identity = |pattern, as_author, as_co_author| {
            Ok(Matcher::Identity {
                glob: glob(pattern)?,
                as_author,
                as_co_author,
            })
        };
        let rule = entry.get_ref();
        let matcher = match (
            &rule.identity,
            &rule.author,
            &rule.co_author,
            &rule.trailer,
            &rule.value,
        ) {
            (Some(pattern), None, None, None, None) => identity(pattern, true, true),
            (None, Some(pattern), None, None, None) => identity(pattern, true, false),
            (None, None, Some(pattern), None, None) => identity(pattern, false, true),
            (None, None, None, Some(key), value) => Ok(Matcher::Trailer {
                key: key.trim().trim_end_matches(':').to_ascii_lowercase(),
                value: value.as_ref().map(glob).transpose()?,
            }),
            _ => Err(complain(
                "this rule does not say what it matches",
                "Give one of `identity`, `author`, `co_author` and `trailer`. Only `trailer` takes a `value`.",
            )),
        }?;
        let outcome = match (rule.agent.as_deref().map(str::trim), rule.role) {
            (Some(agent), None) if !agent.is_empty() => {
                Outcome::Agent(agent.to_lowercase().as_str().into())
            }
            (None, Some(RuleRole::Bot)) => Outcome::Bot,
            (None, Some(RuleRole::Person)) => Outcome::Person,
            _ => {
                return Err(complain(
                    "this rule does not say what it yields",
                    "Give either `agent` or `role`.",
                ));
            }
        };
        Ok((matcher, outcome))
    }
}

/// A pattern for lower-case text in which only `*` and `?` are special, so that `x[bot]` means itself.
fn name_glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    let escaped = globset::escape(&pattern.trim().to_lowercase())
        .replace("[*]", "*")
        .replace("[?]", "?");
    Ok(GlobBuilder::new(&escaped)
        .backslash_escape(false)
        .build()?
        .compile_matcher())
}

fn suggest<'a>(typed: &str, valid: impl Iterator<Item = &'a str>) -> String {
    let typed = typed.to_lowercase();
    let nearest = valid
        .max_by(|a, b| strsim::jaro_winkler(&typed, a).total_cmp(&strsim::jaro_winkler(&typed, b)));
    format!(
        "The nearest valid one is `{}`.",
        nearest.unwrap_or_default()
    )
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
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
