//! What is done to a cluster after a replica has been promoted, before nodes may use it.
//!
//! It runs on a node of its own. It mends what can be worked out from the rows, and changes no row.

use sinter_catalog::{Catalog, ColumnId, ForeignKey, Parent, Table};
use sinter_cluster::Node;
use sinter_cluster::backend::Partition;
use sinter_cluster::servers::Cluster;
use sinter_cluster::torn::{self, TornRow};
use sinter_sql::quote_identifier;
use sinter_store::{Remedy, Upkeep};
use sinter_types::{DateTime, Result, errors};
use tempfile::TempDir;

use crate::storage::Storage;
use crate::{Connection, Database, StartError};

/// Gives `report` each thing that was mended, or that only the operator can mend.
pub fn repair(cluster: &Cluster, report: &mut dyn FnMut(String)) -> Result<(), StartError> {
    let (link, loss) = cluster.link_for_repair().map_err(StartError::Repair)?;
    let is_first_lost = loss.partitions.contains(&Partition::FIRST);
    if is_first_lost {
        Node::skip_lost_ids(&link).map_err(StartError::Repair)?;
    }
    let directory = TempDir::new().map_err(|error| StartError::Repair(errors::internal(error)))?;
    let (storage, store) = Storage::join(link, directory.path())?;
    let mut examine = || {
        if is_first_lost && store.node().outrun_lost_catalog()? > 0 {
            report("Schema changes were lost: compare the tables with what they should be".into());
        }
        store.ids().advance_past(&loss.partitions)?;
        torn::find(store.node(), &loss)?.iter().map(describe_torn).for_each(&mut *report);
        Ok(())
    };
    examine().map_err(StartError::Repair)?;
    let database = Database::over(storage)?;
    database.engine().begin_new_binlog().map_err(StartError::Repair)?;
    let catalog = store.node().catalog();
    let mut tables = catalog.permanent_tables().filter(|table| table.sequence.is_none());
    let mended = tables.try_for_each(|table| {
        let connection = &mut database.connect(&table.database)?;
        repair_table(connection, store.node(), table, &catalog, report)
    });
    mended.and_then(|()| database.close()).map_err(StartError::Repair)
}

fn describe_torn(TornRow { committed, table, row, has_its_change }: &TornRow) -> String {
    let Table { database, name, .. } = &**table;
    let time = i64::try_from(committed.0).ok().and_then(DateTime::from_unix_microseconds);
    let time = time.map_or_else(|| committed.0.to_string(), |time| format!("{time} UTC"));
    let state =
        if *has_its_change { "has its change, but the rest is lost" } else { "lost its change" };
    format!("{database}.{name}: torn transaction of {time}: {row} {state}")
}

fn repair_table(
    connection: &mut Connection<'_>,
    node: &Node,
    table: &Table,
    catalog: &Catalog,
    report: &mut dyn FnMut(String),
) -> Result<()> {
    let lines: Vec<(String, String, String, String)> =
        connection.query(&format!("REPAIR TABLE {}", full_name(table)), ())?;
    let is_sound = lines.iter().any(|(.., kind, text)| kind == "status" && text == "OK");
    for (name, _, _, text) in lines.into_iter().filter(|(.., kind, _)| kind != "status") {
        report(format!("{name}: {text}"));
    }
    // The statement tells of an outage just as it tells of duplicates, and only those may remain.
    if !is_sound {
        mend_indexes(node, table)?;
    }
    for key in &table.foreign_keys {
        let Some(orphans) = orphans(table, key, catalog) else { continue };
        let count: u64 = connection.query_one(&format!("SELECT COUNT(*) FROM {orphans}"), ())?;
        if count > 0 {
            let (Table { database, name, .. }, key) = (table, &key.name);
            report(format!(
                "{database}.{name}: rows that break foreign key {key}: {count}. \
                 List them with: SELECT * FROM {orphans}"
            ));
        }
    }
    Ok(())
}

/// Fails unless it has been through all of them.
fn mend_indexes(node: &Node, table: &Table) -> Result<()> {
    for index in table.ordinary_indexes() {
        let mut rest = node.verify(table.id, index.id, None, Remedy::Mend)?.rest;
        while let Some(from) = rest {
            rest = node.verify(table.id, index.id, Some(&from), Remedy::Mend)?.rest;
        }
    }
    Ok(())
}

/// What follows FROM in a query of the rows that lack their parent.
fn orphans(table: &Table, key: &ForeignKey, catalog: &Catalog) -> Option<String> {
    let Parent::Present { table: parent, columns } = &key.parent else { return None };
    let parent = catalog.table_by_id(*parent)?;
    let name =
        |table: &Table, id: ColumnId| Some(quote_identifier(&table.column(id)?.1.name).to_string());
    let (mut present, mut equal) = (Vec::new(), Vec::new());
    for (&own, &referenced) in key.columns.iter().zip(columns) {
        let (own, referenced) = (name(table, own)?, name(parent, referenced)?);
        present.push(format!("c.{own} IS NOT NULL"));
        equal.push(format!("p.{referenced} = c.{own}"));
    }
    Some(format!(
        "{} c WHERE {} AND NOT EXISTS (SELECT 1 FROM {} p WHERE {})",
        full_name(table),
        present.join(" AND "),
        full_name(parent),
        equal.join(" AND "),
    ))
}

fn full_name(table: &Table) -> String {
    format!("{}.{}", quote_identifier(&table.database), quote_identifier(&table.name))
}
