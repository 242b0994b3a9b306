//! The engine's side of the binary log, which `sinter-binlog` derives: who reads it, how long it is
//! kept, and the definitions of feeds. What a schema change puts there is in `ddl::sequel`.

mod errors;
mod keeper;

pub mod feeds;
pub mod readers;
pub mod show;

use std::sync::Arc;

use sinter_binlog::{Binlog, FileNumber, LogFile, Point};
use sinter_catalog::{CatalogEdit, Policy};
use sinter_store::{Sequel, Store};
use sinter_types::{Interrupt, Result, clock};

pub use self::errors::no_checksums;
pub use self::keeper::Keeper;
use crate::state::State;
use crate::{Engine, VERSION};

/// The first node to start draws the server's UUID.
pub fn open(store: &Arc<dyn Store>) -> Result<Binlog> {
    store.amend_catalog(&mut |edit| {
        if edit.base().policy().server_uuid.is_nil() {
            draw_uuid(edit);
        }
        Ok(())
    })?;
    Ok(Binlog::new(Arc::clone(store), VERSION))
}

fn draw_uuid(edit: &mut CatalogEdit) {
    edit.put_policy(Policy { server_uuid: clock::new_uuid(), ..edit.base().policy().clone() });
}

impl Engine {
    /// For a store that may have lost commits. Followers may have those, so none must go on.
    pub fn begin_new_binlog(&self) -> Result<()> {
        self.store.amend_catalog(&mut |edit| {
            draw_uuid(edit);
            Ok(())
        })?;
        rotate(&*self.store)?;
        self.binlog.purge_before(self.binlog.head(&Interrupt::default())?.file)
    }
}

pub fn rotate(store: &dyn Store) -> Result<()> {
    store.change_catalog(store.catalog().edit(), vec![Sequel::Rotate]).map(drop)
}

pub fn head(state: &State) -> Result<Point> {
    state.engine.binlog.head(&state.process.interrupt)
}

pub fn purge_to(name: &str, state: &State) -> Result<()> {
    let files = state.engine.binlog.files(&head(state)?)?;
    let first = files.iter().find(|file| file.start.file.to_string() == name);
    purge_before(first.ok_or_else(errors::unknown_file)?, state)
}

/// `time` is in microseconds since the Unix epoch.
pub fn purge_ended_before(time: i64, state: &State) -> Result<()> {
    let files = state.engine.binlog.files(&head(state)?)?;
    let first = files.iter().find(|file| file.end_time() as i64 >= time).or(files.last());
    first.map_or(Ok(()), |first| purge_before(first, state))
}

fn purge_before(first: &LogFile, state: &State) -> Result<()> {
    let (engine, asked) = (state.engine, first.start.file);
    let wanted = oldest_wanted(engine, &state.process.interrupt)?.filter(|&file| file < asked);
    if let Some(file) = wanted {
        state.context.warn(errors::still_read(file));
    }
    engine.binlog.purge_before(wanted.unwrap_or(asked))?;
    keeper::trim_unless_read(engine).map(drop)
}

/// The oldest file that a feed or a connected reader has yet to finish.
fn oldest_wanted(engine: &Engine, interrupt: &Interrupt) -> Result<Option<FileNumber>> {
    let read = readers::on_all_nodes(engine, interrupt)?.into_iter().filter_map(|it| it.file);
    Ok(read.chain(feeds::oldest_wanted(engine)?).min())
}
