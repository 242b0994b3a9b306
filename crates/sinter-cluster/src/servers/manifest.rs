//! What a cluster is made of. Each server keeps it as JSON in its label, and the highest revision
//! counts. It has no user names or passwords.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sinter_types::Result;
use sinter_types::errors::internal;

use super::errors;
use crate::backend::{Partition, ServerUrl, Survey};
use crate::{Layout, Timestamp};

/// Covers the label and all that the partitions hold.
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// Drawn at random, to tell clusters apart.
    pub cluster: u64,
    pub revision: u64,
    pub layout: Layout,
    /// Every partition has been created. None is ever created again.
    pub is_complete: bool,
    pub members: Vec<Member>,
    /// Recorded before it starts, so that another command can finish it.
    pub moving: Option<Move>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub address: String,
    /// See [`Survey::instance`].
    pub instance: String,
    pub role: Role,
    pub is_draining: bool,
    /// Set from a promotion until its repair ends. No commit up to this time can have been lost.
    pub intact_until: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Rows,
    /// Global indexes, in a cluster that keeps them apart.
    Indexes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    pub partition: Partition,
    pub from: String,
    pub to: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    format: u32,
    /// By which the cluster knows the server that has this label, or knew it.
    pub address: String,
    pub manifest: Manifest,
}

impl Manifest {
    pub fn member(&self, address: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.address == address)
    }

    pub fn partitions_of(&self, role: Role) -> Range<u16> {
        let Layout { row_partitions, index_partitions } = self.layout;
        match role {
            Role::Rows => 0..row_partitions,
            Role::Indexes => row_partitions..row_partitions.saturating_add(index_partitions),
        }
    }

    pub(super) fn label_for(&self, address: &str) -> Result<String> {
        let label =
            Label { format: FORMAT_VERSION, address: address.to_owned(), manifest: self.clone() };
        serde_json::to_string(&label).map_err(internal)
    }

    /// Fails unless the server that answered at `url` is the member itself.
    pub(super) fn recognise(
        &self,
        member: &Member,
        url: &ServerUrl,
        survey: &Survey,
    ) -> Result<()> {
        match Label::read(url, survey)? {
            Some(label) if label.manifest.cluster == self.cluster => {
                let is_same = label.address == member.address && survey.instance == member.instance;
                if is_same { Ok(()) } else { Err(errors::not_the_primary(url, label.address)) }
            }
            _ => Err(errors::data_is_gone(url)),
        }
    }
}

impl Member {
    pub(super) fn new(url: &ServerUrl, survey: &Survey, role: Role) -> Self {
        let (address, instance) = (url.to_string(), survey.instance.clone());
        Self { address, instance, role, is_draining: false, intact_until: None }
    }

    pub fn require_repaired(&self) -> Result<()> {
        self.intact_until.map_or(Ok(()), |_| Err(errors::under_repair(&self.address)))
    }
}

impl Label {
    pub fn read(url: &ServerUrl, survey: &Survey) -> Result<Option<Self>> {
        let read = |text| {
            let label = serde_json::from_str::<Self>(text).ok();
            let label = label.filter(|label| label.format == FORMAT_VERSION);
            label.ok_or_else(|| errors::unreadable_label(url))
        };
        survey.label.as_deref().map(read).transpose()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Rows => "rows",
            Self::Indexes => "indexes",
        })
    }
}
