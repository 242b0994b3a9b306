//! Setting `gtid_purged`.

use sinter_catalog::Policy;
use sinter_types::{GtidSet, Result, Value};

use super::errors;

/// A dump names the transactions that its data came from. A reader that lacks them cannot get them
/// here, and must be told so.
pub fn import(policy: &mut Policy, offered: &Value) -> Result<()> {
    let text = offered.as_text().unwrap_or_default().trim_start();
    let added: GtidSet = text.strip_prefix('+').unwrap_or(text).parse()?;
    if !added.numbers_of(policy.server_uuid).is_empty() {
        return Err(errors::own_gtids());
    }
    policy.imported_gtids = added.union(&policy.imported_gtids.parse()?).to_string();
    Ok(())
}
