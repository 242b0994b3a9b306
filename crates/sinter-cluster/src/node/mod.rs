//! What makes many stateless nodes one server. All that they share for it is in the first partition.
//!
//! | Key | Value |
//! |---|---|
//! | `0 'C' 'h'` | The catalog's *head*: its version, and the fence that is due |
//! | `0 'C' 's'`, version | A *step*: the objects that the version changed |
//! | `0 'C' 'o'`, object | The object, as the steps that are *folded* left it |
//! | `0 'C' 'f'` | The last version that is folded |
//! | `0 'C' 'c'` | The last id of a schema change |
//! | `0 'm'`, name | A [note](sinter_store::Notes) |
//! | `0 'N' 't'` | The position up to which the log is trimmed |
//! | `0 'N' 'i'` | The last id of a node |
//! | `0 'N' 'l'`, node | Its *lease*, which also tells how far it has come, and its answers |
//! | `0 'N' 'n'`, topic, id | A notice or a summons |
//! | `0 'N' 'b'` | The *bell*, which is rewritten whenever the summonses change |
//!
//! 1. A node polls the head and the bell, and renews its lease when it has news, or else each second.
//! 2. Whoever waits for other nodes reads the leases after it has written what it asks. A node
//!    reads that after it has written its lease. So a node that joins is waited for, or knows.
//! 3. A node whose lease stays the same through ten of another's beats is expelled, by a catalog
//!    version. Its lease and its notices go once every partition is fenced at that version.
//! 4. A node takes up no version without reading its lease afterwards. So one that is expelled
//!    learns of it, or stays below the fence.

mod bases;
mod board;
mod catalog;
mod drain;
mod errors;
mod lease;
mod listing;
mod notes;
mod publish;
mod recalls;
mod records;
mod recovery;
mod roster;
mod tidy;
mod writers;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use sinter_store::lock::LockTable;
use sinter_types::Result;

pub use self::bases::Base;
use self::bases::Bases;
use self::board::Board;
use self::catalog::Loaded;
use self::lease::Membership;
pub use self::listing::NodeSummary;
use self::roster::Roster;
use crate::Link;
use crate::commit::Commits;
use crate::read::{Estimates, Watches};
use crate::written::Written;

/// How often a node that waits for others reads their leases.
const WAIT_INTERVAL: Duration = Duration::from_millis(5);

pub struct Node {
    pub link: Link,
    pub locks: Arc<LockTable>,
    pub commits: Commits,
    pub(crate) written: Written,
    pub(crate) watches: Watches,
    pub(crate) estimates: Estimates,
    scratch: PathBuf,
    address: OnceLock<String>,
    run: OnceLock<String>,
    loaded: RwLock<Loaded>,
    /// Every partition is known to be fenced at this version.
    fenced: AtomicU64,
    fence_tried: AtomicU64,
    membership: RwLock<Membership>,
    roster: Mutex<Roster>,
    board: Mutex<Board>,
    bases: Arc<Mutex<Bases>>,
}

impl Node {
    /// How often [`keep_lease`](Self::keep_lease) should be called.
    pub const POLL_INTERVAL: Duration = Duration::from_millis(25);

    pub fn start(link: Link, scratch: PathBuf) -> Result<Self> {
        let (locks, loaded, fenced, membership, roster, board, bases) = Default::default();
        let (commits, written, watches, estimates, address, run) = Default::default();
        let node = Self {
            link,
            locks,
            commits,
            written,
            watches,
            estimates,
            scratch,
            address,
            run,
            loaded,
            fenced,
            fence_tried: AtomicU64::default(),
            membership,
            roster,
            board,
            bases,
        };
        node.join().map(|()| node)
    }

    pub fn scratch_directory(&self) -> &Path {
        &self.scratch
    }

    /// One poll. It needs only the first partition, and one thread at a time calls it.
    pub fn keep_lease(&self) -> Result<()> {
        self.polling(|| self.read_summonses())?;
        self.serve_drains();
        self.beat_if_due()?;
        if self.has_news() { self.renew() } else { Ok(()) }
    }
}
