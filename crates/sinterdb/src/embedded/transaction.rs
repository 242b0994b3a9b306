//! Transactions that roll back unless they are committed.

use std::ops::{Deref, DerefMut};

use sinter_types::Result;

use super::{Connection, errors};

/// An open transaction, with all the methods of its [`Connection`]. Dropping it rolls it back.
///
/// After a deadlock (error 1213) it refuses every statement, and the caller starts another.
#[must_use = "a transaction is rolled back when it is dropped"]
pub struct Transaction<'c, 'a>(&'c mut Connection<'a>);

impl<'a> Connection<'a> {
    /// Begins a transaction. They do not nest.
    pub fn transaction(&mut self) -> Result<Transaction<'_, 'a>> {
        if self.session.status().in_transaction {
            return Err(errors::transaction_is_open());
        }
        self.execute("BEGIN", ())?;
        self.expects_transaction = true;
        Ok(Transaction(self))
    }
}

impl Transaction<'_, '_> {
    /// Returns once the writes are on disk.
    pub fn commit(self) -> Result<()> {
        self.0.execute("COMMIT", ()).map(drop)
    }
}

impl Drop for Transaction<'_, '_> {
    fn drop(&mut self) {
        if self.0.session.status().in_transaction {
            // Only a killed session refuses, and its transaction ends with the connection.
            let _ = self.0.execute("ROLLBACK", ());
        }
        self.0.expects_transaction = false;
    }
}

impl<'a> Deref for Transaction<'_, 'a> {
    type Target = Connection<'a>;

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

impl DerefMut for Transaction<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.0
    }
}
