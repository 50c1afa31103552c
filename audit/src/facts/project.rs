//! The project that facts are about, and the replies that they were read from.

use git_rework_core::model::Time;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// A service that holds change requests.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ForgeKind {
    Github,
    Gitlab,
    /// Forgejo too.
    Gitea,
}

impl ForgeKind {
    /// What stands before a change's number in the address of its page.
    pub(crate) fn change_pages(self, site: &str, project: &str) -> String {
        let route = match self {
            Self::Github => "pull",
            Self::Gitlab => "-/merge_requests",
            Self::Gitea => "pulls",
        };
        format!("{site}/{project}/{route}/")
    }
}

/// Which project on which service.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ProjectIdentity {
    pub forge: ForgeKind,
    pub site: String,
    pub name: String,
    /// The service's own id, which survives a rename.
    pub id: String,
}

impl ProjectIdentity {
    /// It may have been renamed, or its site moved. One that was made again has another id.
    pub fn is_same_project(&self, other: &Self) -> bool {
        self.forge == other.forge
            && self.id == other.id
            && (self.site == other.site || self.name == other.name)
    }
}

/// A reply as the service sent it.
pub(crate) struct RawReply {
    pub at: Time,
    pub request: String,
    pub body: String,
}
