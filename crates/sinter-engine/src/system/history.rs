//! SCHEMA_CHANGES.

use std::time::{SystemTime, UNIX_EPOCH};

use sinter_catalog::{AccountName, Failure, SchemaChange};
use sinter_types::{Collation, DateTime, StringForm, Value, clock};

use super::Listing;
use super::declaration::*;
use crate::ddl;

const STATEMENT: Type = string(StringForm::Large, u32::MAX, Collation::Utf8mb4_0900AiCi);

system_table! {
    SCHEMA_CHANGES for (record, listing) in changes {
        ID: BIGINT_UNSIGNED => record.id.0;
        STATE: varchar(16) => record.state.name();
        PROGRESS: varchar(128).or_null() => ddl::progress(record, listing.state);
        STATEMENT: STATEMENT => record.origin.sql.as_str();
        ACCOUNT: exact(288).or_null() => shown(&record.account, record, listing);
        DB: NAME.or_null() => record.origin.database.as_deref();
        REQUESTED: TIMESTAMP => timestamp(record.requested_at);
        ENDED: TIMESTAMP.or_null() => record.ended_at.map(timestamp);
        ERROR_CODE: INT_UNSIGNED.or_null() => record.error.as_ref().map(|it| u64::from(it.code));
        ERROR: unicode(512).or_null() => message(record, listing);
        REVIEWER: exact(288).or_null() =>
            record.reviewer.as_ref().and_then(|reviewer| shown(reviewer, record, listing));
        UNDOES: BIGINT_UNSIGNED.or_null() => record.undoes.map(|id| id.0);
        UNDOABLE_UNTIL: TIMESTAMP.or_null() => undoable_until(record, listing).map(timestamp);
    }
}

/// Newest first.
fn changes<'a>(listing: &'a Listing) -> impl Iterator<Item = (&'a SchemaChange, &'a Listing<'a>)> {
    let rights = listing.rights();
    let records = listing.catalog.changes().rev().filter(move |it| rights.sees_change(it));
    records.map(move |record| (&**record, listing))
}

fn message<'a>(record: &'a SchemaChange, listing: &Listing) -> Option<&'a str> {
    let Failure { message, .. } = record.error.as_ref()?;
    listing.rights().sees_error_of(record).then_some(message)
}

fn undoable_until(record: &SchemaChange, listing: &Listing) -> Option<SystemTime> {
    let end = record.ended_at?.checked_add(listing.catalog.policy().undo_retention)?;
    (record.is_retained() && end > clock::wall()).then_some(end)
}

fn shown(account: &AccountName, record: &SchemaChange, listing: &Listing) -> Option<String> {
    listing.rights().sees_accounts_of(record).then(|| format!("{}@{}", account.user, account.host))
}

fn timestamp(time: SystemTime) -> Value {
    let microseconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    let moment = microseconds.try_into().ok().and_then(DateTime::from_unix_microseconds);
    moment.map(|moment| moment.truncate(0)).into()
}
