//! What routing and administration ask of one server.

use sinter_types::Result;

use super::{Backend, Partition, ServerUrl};

/// Makes the client of a server. It does not connect yet, so it works while the server is down.
pub type Connector = dyn Fn(&ServerUrl) -> Result<Box<dyn Server>> + Send + Sync;

/// A [`Backend`] over the partitions that one server holds.
///
/// For any other partition a read fails with [`moved`](crate::errors::moved), and a batch ends as
/// `Failed` with that error. A broken or silent connection gives
/// [`server_unavailable`](crate::errors::server_unavailable), and no call waits without end.
pub trait Server: Backend {
    /// Fails, naming the setting, if the server could lose or tear what it has acknowledged.
    fn check_settings(&self) -> Result<()>;

    /// Cheap, and also works on a server that Sinter has never used.
    fn survey(&self) -> Result<Survey>;

    /// Readies the server to keep a label and to take partitions, and creates those of `partitions`
    /// that it lacks. `all` are the cluster's servers, with this one. Safe to repeat.
    fn prepare(&self, partitions: &[Partition], all: &[ServerUrl]) -> Result<()>;

    /// Durably replaces the label if it is still `old`, and tells whether it was.
    fn replace_label(&self, old: Option<&str>, new: &str) -> Result<bool>;

    /// Moves a partition while it is in use, with its versions, stamps and marks. It is never
    /// served by both servers, and by neither only for a moment.
    ///
    /// A call that was cut short at any point is finished by the same call, which does nothing once
    /// all is done. A call is refused while another one runs. `progress` is given the number of
    /// keys copied so far.
    fn hand_over(
        &self,
        partition: Partition,
        to: &ServerUrl,
        all: &[ServerUrl],
        progress: &mut dyn FnMut(u64),
    ) -> Result<()>;

    /// Puts each held partition's later versions above any that a lost primary can have given.
    fn start_epoch(&self) -> Result<()>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// Outlasts a restart, and differs between a primary and its replicas.
    pub instance: String,
    /// A text that belongs to the server and to none of its partitions. Replicas have it too.
    pub label: Option<String>,
    /// Those that it serves now.
    pub partitions: Vec<Partition>,
}
