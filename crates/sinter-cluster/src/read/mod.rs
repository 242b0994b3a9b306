//! Reading rows.

mod found;

use std::sync::Arc;

use sinter_catalog::{Catalog, Index};
use sinter_store::{Scan, Visitor};
use sinter_types::Result;
use sinter_types::errors::unsupported;

pub use self::found::{Found, latest, resolve};
use crate::ClusterTransaction;

#[derive(Default)]
pub struct Reading {}

pub(crate) fn begin_statement(transaction: &mut ClusterTransaction<'_>) -> Arc<Catalog> {
    transaction.node.catalog()
}

pub(crate) fn start_snapshot(_: &ClusterTransaction<'_>) {}

pub(crate) fn can_read(_: &ClusterTransaction<'_>, _: &Index) -> bool {
    true
}

pub(crate) fn scan(_: &ClusterTransaction<'_>, _: &Scan<'_>, _: &mut Visitor<'_>) -> Result<()> {
    Err(unsupported("scans on a cluster"))
}
