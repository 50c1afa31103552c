//! What leads from a figure to the changes or defects behind it.

use std::cell::RefCell;
use std::collections::HashMap;

use git_rework_audit::Audit;
use git_rework_core::model::words::number;

use super::parts::with_commas;
use crate::render::{Style, Text};

/// How much a format has room for. JSON has everything.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Room {
    Screen,
    Document,
    /// Each figure links to a list of its own.
    Page,
}

/// What the ids of a selection stand for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Members {
    Changes,
    Defects,
}

/// The changes or defects behind one figure.
pub(super) struct Selection {
    /// Its place on the page.
    pub anchor: String,
    pub title: Text,
    pub members: Members,
    pub ids: Vec<String>,
}

/// A figure's link to its selection. One that counts nothing has none.
pub(super) struct Lead(Option<String>);

impl Lead {
    pub fn on(&self, figure: impl Into<Text>) -> Text {
        figure.into().linked(self.0.clone())
    }
}

pub(super) struct Lists<'a> {
    urls: HashMap<&'a str, &'a String>,
    room: Room,
    selections: RefCell<Vec<Selection>>,
}

impl<'a> Lists<'a> {
    pub fn new(audit: &'a Audit, room: Room) -> Self {
        let records = audit.records.iter();
        let urls = records.filter_map(|record| Some((&*record.change_id, record.url.as_ref()?)));
        Self {
            urls: urls.collect(),
            room,
            selections: RefCell::default(),
        }
    }

    /// After how many entries a list is cut.
    pub fn most(&self) -> usize {
        match self.room {
            Room::Screen | Room::Page => 3,
            Room::Document => 25,
        }
    }

    pub fn to_changes(&self, title: Text, ids: &[String]) -> Lead {
        self.select(title, Members::Changes, ids)
    }

    pub fn to_defects(&self, title: Text, ids: &[String]) -> Lead {
        self.select(title, Members::Defects, ids)
    }

    fn select(&self, title: Text, members: Members, ids: &[String]) -> Lead {
        if self.room != Room::Page || ids.is_empty() {
            return Lead(None);
        }
        let mut selections = self.selections.borrow_mut();
        let anchor = format!("s{}", selections.len());
        let link = format!("#{anchor}");
        selections.push(Selection {
            anchor,
            title,
            members,
            ids: ids.to_vec(),
        });
        Lead(Some(link))
    }

    /// Those that the figures so far link to.
    pub fn take_selections(&self) -> Vec<Selection> {
        self.selections.take()
    }

    /// It links to its page on the forge.
    pub fn change(&self, id: &str) -> Text {
        let url = self.urls.get(id).map(|&url| url.clone());
        Style::Code.of(format!("#{id}")).linked(url)
    }

    pub fn changes(&self, ids: &[String]) -> Text {
        self.some(ids.iter().map(|id| self.change(id)))
    }

    pub fn some(&self, items: impl ExactSizeIterator<Item = Text>) -> Text {
        let hidden = items.len().saturating_sub(self.most());
        let more = (hidden > 0).then(|| Text::from(format!("+{}", number(hidden))));
        with_commas(items.take(self.most()).chain(more))
    }
}
