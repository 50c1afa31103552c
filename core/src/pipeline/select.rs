//! Every filter on commits, lines and corrections. No other step drops any.

use std::sync::Arc;

use bstr::ByteSlice;
use regex::Regex;

use super::annotate::Annotated;
use crate::engine::history::NodeIndex;
use crate::model::words::shell_word;
use crate::model::{AuthorKey, Error, Name, ObjectId, Result, Role, Row};
use crate::repo::git::Commit;
use crate::repo::paths::Globs;
use crate::repo::project::Project;

/// Which commits to take. The default takes all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Takes commits whose author's name or address holds one of these, in any case.
    pub authors: Vec<String>,
    /// Takes the user's own commits.
    pub me: bool,
    /// Takes commits whose whole message matches.
    pub grep: Option<Regex>,
    /// Takes commits that have one of these roles.
    pub roles: Vec<Role>,
}

impl Selection {
    /// Keeps the saved rows that have one of its roles. No other filter can judge a saved row.
    pub fn apply_to_saved(&self, rows: &mut Vec<Row>) {
        if self.roles.is_empty() {
            return;
        }
        rows.retain(|row| self.roles.contains(&row.role));
        let flags: Vec<Name> = self
            .flags()
            .iter()
            .map(|flag| flag.as_str().into())
            .collect();
        for row in rows {
            let filters = &mut Arc::make_mut(&mut row.run).filters;
            filters.retain(|flag| !flags.contains(flag));
            filters.extend_from_slice(&flags);
        }
    }

    /// The filters as a report may quote them, which names no person.
    pub(super) fn flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if !self.authors.is_empty() {
            flags.push("--author NAME".to_owned());
        }
        if self.me {
            flags.push("--me".to_owned());
        }
        if let Some(pattern) = &self.grep {
            flags.push(format!("--grep {}", shell_word(pattern.as_str())));
        }
        if !self.roles.is_empty() {
            let mut roles = self.roles.clone();
            roles.sort();
            roles.dedup();
            let names: Vec<_> = roles.iter().map(Role::to_string).collect();
            flags.push(format!("--role {}", names.join(",")));
        }
        flags
    }

    pub(super) fn takes_all(&self) -> bool {
        self.authors.is_empty() && !self.me && self.grep.is_none() && self.roles.is_empty()
    }
}

/// A selection and a project's paths, made ready for one history.
pub(super) struct Selector<'a> {
    annotated: &'a Annotated<'a>,
    selection: &'a Selection,
    paths: Globs,
    /// In lower case.
    authors: Vec<String>,
    me: Option<AuthorKey>,
}

impl<'a> Selector<'a> {
    pub fn new(annotated: &'a Annotated<'a>, selection: &'a Selection) -> Result<Self> {
        let project = annotated.project;
        let me = selection.me.then(|| own_key(project)).transpose()?;
        let patterns: Vec<_> = project
            .paths
            .iter()
            .map(|path| as_pattern(annotated, path))
            .collect();
        Ok(Self {
            annotated,
            selection,
            paths: Globs::rooted(&patterns)?,
            authors: selection
                .authors
                .iter()
                .map(|author| author.to_lowercase())
                .collect(),
            me,
        })
    }

    pub fn takes_commit(&self, node: NodeIndex) -> bool {
        self.changes_a_path(node) && self.fits(node)
    }

    /// Whether the lines of a file count.
    pub fn takes_file(&self, path: &str) -> bool {
        self.paths.is_empty() || self.paths.matches(path)
    }

    /// A revert or a fix is taken for what it corrects, whoever made it.
    pub fn takes_correction(&self, commit: ObjectId, originals: &[ObjectId]) -> bool {
        let history = &self.annotated.history;
        history
            .find(commit)
            .is_some_and(|node| self.changes_a_path(node))
            && originals
                .iter()
                .any(|&original| self.takes_original(original))
    }

    /// Nothing is known of a commit from before the lookback, so no filter takes it.
    fn takes_original(&self, id: ObjectId) -> bool {
        match self.annotated.history.find(id) {
            Some(node) => self.fits(node),
            None => self.selection.takes_all(),
        }
    }

    fn changes_a_path(&self, node: NodeIndex) -> bool {
        let change = &self.annotated.replayed().changes[node].net;
        self.paths.is_empty()
            || change.unknown.is_some()
            || change
                .sides()
                .any(|side| self.paths.matches(&side.path.to_str_lossy()))
    }

    /// Whether a commit has the wanted author, message and role.
    fn fits(&self, node: NodeIndex) -> bool {
        let Selection { grep, roles, .. } = self.selection;
        let commit = &self.annotated.history.nodes[node].commit;
        (roles.is_empty() || roles.contains(&self.annotated.credits[node].role))
            && grep
                .as_ref()
                .is_none_or(|pattern| pattern.is_match(&commit.message))
            && self.has_wanted_author(commit)
    }

    fn has_wanted_author(&self, commit: &Commit) -> bool {
        if self.me.is_none() && self.authors.is_empty() {
            return true;
        }
        let project = self.annotated.project;
        let (name, address) = project
            .mailmap
            .resolve(&commit.author_name, &commit.author_address);
        let as_written = format!("{} <{}>", commit.author_name, commit.author_address);
        let identities = format!("{name} <{address}>\n{as_written}").to_lowercase();
        self.me == Some(AuthorKey::of(&name, &address))
            || self
                .authors
                .iter()
                .any(|author| identities.contains(author))
    }
}

fn own_key(project: &Project) -> Result<AuthorKey> {
    let Some((name, address)) = project.repo.user() else {
        return Err(Error::input(
            "--me needs your address, and git has no user.email",
            "Set it with `git config user.email`, or use --author.",
        ));
    };
    let (name, address) = project.mailmap.resolve(&name, &address);
    Ok(AuthorKey::of(&name, &address))
}

/// A path that exists, such as `app/[id]`, means itself. Any other may be a pattern.
fn as_pattern(annotated: &Annotated<'_>, typed: &str) -> String {
    let literal = globset::escape(typed);
    if literal != typed && has_existed(annotated, typed) {
        literal
    } else {
        typed.to_owned()
    }
}

/// Whether the tip has a file or folder of this name, or a commit inside the lookback changes one.
fn has_existed(annotated: &Annotated<'_>, typed: &str) -> bool {
    let with_slashes = typed.trim().replace('\\', "/");
    let path = with_slashes.trim_start_matches("./").trim_matches('/');
    let changes = annotated.replayed().changes.iter();
    let mut changed = changes.flat_map(|change| change.net.sides());
    is_at_tip(annotated.project, path) || changed.any(|side| is_at_or_under(&side.path, path))
}

fn is_at_tip(project: &Project, path: &str) -> bool {
    project.repo.read(|reader| {
        let mut tree = project.tip.tree;
        let mut names = path.split('/').map(str::as_bytes).peekable();
        while let Some(name) = names.next() {
            match reader.subtree(tree, name) {
                Ok(Some(inner)) => tree = inner,
                _ => {
                    return names.peek().is_none()
                        && matches!(reader.find_file(tree, name), Ok(Some(_)));
                }
            }
        }
        true
    })
}

fn is_at_or_under(file: &[u8], path: &str) -> bool {
    file.strip_prefix(path.as_bytes())
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/"))
}
