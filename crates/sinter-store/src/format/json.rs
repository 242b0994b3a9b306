//! Records that are read too seldom to need a format of their own.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sinter_types::Result;
use sinter_types::errors::internal;

use crate::errors::damaged;

pub fn write(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(internal)
}

/// `what` names the record in the error.
pub fn read<T: DeserializeOwned>(what: &str, json: impl AsRef<[u8]>) -> Result<T> {
    serde_json::from_slice(json.as_ref()).map_err(|error| damaged(format_args!("{what}: {error}")))
}
