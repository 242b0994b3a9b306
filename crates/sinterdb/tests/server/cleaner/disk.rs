//! Looking into a stopped server's RocksDB, and damaging it.

use std::collections::BTreeMap;

use mysql::Conn;
use rocksdb::{DB, IteratorMode, Options};
use rustix::process::Signal;

use crate::support::Server;

/// Each row of a table under test holds this, in a column that no index has.
pub const ROW_MARK: &str = "<a row>";
const COMMIT_RECORD: u8 = 1;

pub type Pairs = BTreeMap<Vec<u8>, Vec<u8>>;

pub struct Disk(DB);

/// Stops the server for the time of `work`. Returns a new connection too.
pub fn with_disk<T>(server: &mut Server, work: impl FnOnce(&Disk) -> T) -> (T, Conn) {
    assert!(server.stop(Signal::TERM).success());
    let mut options = Options::default();
    options.set_disable_auto_compactions(true);
    let path = server.directory().join("rocksdb");
    let families = [("default", options.clone()), ("changes", options.clone())];
    let outcome = work(&Disk(DB::open_cf_with_opts(&options, path, families).unwrap()));
    server.restart();
    (outcome, server.connect())
}

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|window| window == text.as_bytes())
}

impl Disk {
    /// The entries of all secondary indexes.
    pub fn entries(&self) -> Pairs {
        self.data().filter(|(_, value)| !holds(value, ROW_MARK)).collect()
    }

    /// Leaves the rows as they are, and gives the indexes these entries instead of their own.
    pub fn set_entries(&self, entries: &Pairs) {
        self.entries().into_keys().for_each(|key| self.0.delete(key).unwrap());
        entries.iter().for_each(|(key, value)| self.0.put(key, value).unwrap());
    }

    /// Replaces the values of the rows or entries that hold `text`.
    pub fn garble(&self, text: &str) {
        for (key, _) in self.data().filter(|(_, value)| holds(value, text)) {
            self.0.put(key, [0xFF; 3]).unwrap();
        }
    }

    pub fn count_holding(&self, text: &str) -> usize {
        self.data().filter(|(_, value)| holds(value, text)).count()
    }

    pub fn count_commits(&self) -> usize {
        let parts = self.0.iterator_cf(self.0.cf_handle("changes").unwrap(), IteratorMode::Start);
        let first_parts = parts.map(Result::unwrap).filter(|(key, _)| key.ends_with(&[0; 4]));
        first_parts.filter(|(_, record)| record[0] == COMMIT_RECORD).count()
    }

    /// Of the files with rows and entries.
    pub fn data_bytes(&self) -> u64 {
        self.0.property_int_value("rocksdb.live-sst-files-size").unwrap().unwrap()
    }

    /// Without the catalog and the counters, whose keys start with zero.
    fn data(&self) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
        let pairs = self.0.iterator(IteratorMode::Start).map(Result::unwrap);
        pairs.filter(|(key, _)| key[0] != 0).map(|(key, value)| (key.into(), value.into()))
    }
}
