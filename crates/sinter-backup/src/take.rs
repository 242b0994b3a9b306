//! Taking a backup from a running server.

use std::path::{Path, PathBuf};

use sinter_catalog::{Catalog, ColumnWork, Table, Tenure};
use sinter_store::errors::LOG_TRIMMED;
use sinter_store::format::json;
use sinter_store::transfer::{Channel, Snapshot};
use sinter_store::{Change, ChangeRecord};
use sinter_types::Result;

use crate::archive::{self, Backup, Base, Draft, Log, Manifest, Rewrite};
use crate::chain::{self, Chain};
use crate::{Progress, errors, files};

pub struct Taken {
    pub number: u64,
    pub directory: PathBuf,
    pub time_microseconds: u64,
    /// It needs no other.
    pub is_full: bool,
    /// The server no longer had the log since the backup before.
    pub has_gap: bool,
    pub tables: usize,
    pub bytes: u64,
}

/// Unless it is to be `full`, it builds on the backups that are in `root`.
pub fn take(
    root: &Path,
    full: bool,
    server: &mut dyn Channel,
    progress: &Progress,
) -> Result<Taken> {
    let (draft, earlier) = (Draft::begin(root)?, Backup::all_in(root)?);
    let begin = |server: &mut dyn Channel| -> Result<_> {
        let snapshot: Snapshot = server.ask("BACKUP BEGIN", &())?;
        Ok(Manifest { snapshot, log: None, bases: Vec::new(), rewrites: Vec::new() })
    };
    let (mut manifest, mut has_gap) = (begin(server)?, false);
    if let Some(last) = earlier.last() {
        let uuid = |manifest: &Manifest| {
            manifest.snapshot.catalog.policy.as_ref().map(|it| it.server_uuid)
        };
        // A copy of a data directory has the same UUID, and may be behind.
        if uuid(&last.manifest) != uuid(&manifest)
            || last.manifest.snapshot.position > manifest.snapshot.position
        {
            return Err(errors::other_server(root.display()));
        }
        if !manifest.snapshot.is_cluster {
            match add_log(&mut manifest, last, &draft, server, progress) {
                Err(error) if error.code() == LOG_TRIMMED => {
                    (manifest, has_gap) = (begin(server)?, true)
                }
                outcome => outcome?,
            }
        }
    }
    let (catalog, position) =
        (archive::catalog_of(&manifest.snapshot)?, manifest.snapshot.position);
    let mut chain = Chain::default();
    if manifest.log.is_some() && !full {
        chain = Chain::of(chain::around(&earlier, earlier.len() - 1));
        chain.add(&manifest, &draft.directory);
    }
    let tables: Vec<_> = catalog.permanent_tables().map(|table| table.without_job()).collect();
    let wanted: Vec<_> =
        tables.iter().filter(|it| chain.base_for(it, position).is_none()).collect();
    let is_full = full || manifest.log.is_none();
    for table in wanted {
        let (name, id) = (table.full_name(), json::write(&table.id)?);
        let file = download(
            &draft,
            format!("table-{id}.zst"),
            |receive| server.call("BACKUP TABLE", id.as_bytes(), receive),
            &|bytes| progress(&name, bytes),
        )?;
        manifest.bases.push(Base { position, table: table.clone(), file: Some(file) });
    }
    let stamps = manifest.bases.iter().filter_map(|base| base.file.as_ref());
    let bytes = stamps.chain(manifest.log.as_ref().map(|log| &log.file)).map(|it| it.bytes).sum();
    let (number, time_microseconds) =
        (earlier.last().map_or(1, |last| last.number + 1), manifest.snapshot.time_microseconds);
    let directory = draft.finish(number, &manifest)?;
    Ok(Taken {
        number,
        directory,
        time_microseconds,
        is_full,
        has_gap,
        tables: tables.len(),
        bytes,
    })
}

fn download(
    draft: &Draft,
    name: String,
    call: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
    count: &dyn Fn(u64),
) -> Result<files::Stamp> {
    files::write(&draft.directory, name, |write| {
        call(&mut |piece| write(piece).map(|()| count(piece.len() as u64)))
    })
}

fn add_log(
    manifest: &mut Manifest,
    last: &Backup,
    draft: &Draft,
    server: &mut dyn Channel,
    progress: &Progress,
) -> Result<()> {
    let after = last.manifest.snapshot.position;
    let call = |receive: &mut dyn FnMut(&[u8]) -> Result<()>| {
        server.call("BACKUP LOG", after.to_string().as_bytes(), receive)
    };
    let file = download(draft, "log.zst".into(), call, &|bytes| progress("the log", bytes))?;
    let (log, mut catalog) = (Log { after, follows: last.checksum.clone(), file }, last.catalog()?);
    log.read(&draft.directory, |record| {
        note_change(&record, &catalog, manifest);
        catalog = archive::advance(std::mem::take(&mut catalog), &record)?;
        Ok(true)
    })?;
    manifest.log = Some(log);
    Ok(())
}

/// Notes the tables that the record creates, and the fields whose jobs it ends.
fn note_change(record: &ChangeRecord, before: &Catalog, manifest: &mut Manifest) {
    let (Change::Schema(change), position) = (&record.change, record.number) else { return };
    for (&id, new) in &change.difference.tables {
        let may_last = |table: &&Table| !matches!(table.tenure, Tenure::Temporary(_));
        if let Some(table) =
            new.as_deref().filter(may_last).filter(|_| before.keepers(id).next().is_none())
        {
            manifest.bases.push(Base { position, table: table.clone(), file: None });
        }
        let job = before.table_by_id(id).and_then(|old| old.job.as_ref());
        if let Some(job) = job.filter(|_| new.as_ref().is_none_or(|new| new.job.is_none())) {
            let rewritten = job.plan.columns.iter().filter(|(_, work)| *work != ColumnWork::Verify);
            let columns = rewritten.filter_map(|(column, _)| job.plan.target.column(*column));
            manifest.rewrites.extend(columns.map(|(_, it)| Rewrite {
                position,
                table: id,
                field: it.field,
            }));
        }
    }
}
