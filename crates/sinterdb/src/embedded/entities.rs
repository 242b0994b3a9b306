//! Entities: structs that serde puts into a schemaless table, and gets by their primary key.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sinter_catalog::Column;
use sinter_sql::quote_identifier;
use sinter_types::errors::DUPLICATE_ENTRY;
use sinter_types::{DataType, Error, Json, JsonObject, Parameter, Result};

use super::layout::Layout;
use super::{Connection, encode, errors};

/// How often a put may find its key missing and then taken, as others insert and delete it.
const MAX_RACES: usize = 100;

impl Connection<'_> {
    /// Stores the entity in a table of the current database, in place of the one with its key.
    ///
    /// A field that has the name of a declared column goes there, and those of the primary key must
    /// be present. The other fields replace all the properties. A unique index that the entity
    /// would break fails the call with error 1062, and costs no other entity its place.
    pub fn put<T: Serialize + ?Sized>(&mut self, table: &str, entity: &T) -> Result<()> {
        let layout = self.layout(table)?;
        let Json::Object(entity) = encode::to_json(entity)? else {
            return Err(errors::unwritable("an entity must be a struct or a map"));
        };
        let key = layout.key().map(|column| entity.get(&column.name).cloned().unwrap_or_default());
        let key = layout.key_parameters(Json::Array(key.collect()))?;
        let (assignments, values) = assignments(&layout, entity)?;
        let (name, condition) = (layout.quoted_name(), layout.key_condition());
        let update = format!("UPDATE {name} SET {assignments} WHERE {condition}");
        let insert = format!("INSERT INTO {name} SET {assignments}");
        // An upsert would also take the place of a row that shares only another unique key.
        let mut races = 0..MAX_RACES;
        while self.run(&update, [&values[..], &key].concat())?.outcome.affected_rows == 0 {
            match self.run(&insert, values.clone()) {
                Err(error) if is_duplicate_primary_key(&error) && races.next().is_some() => {}
                outcome => return outcome.map(drop),
            }
        }
        Ok(())
    }

    /// The entity with this primary key, which is a tuple if it has several columns.
    pub fn get<T: DeserializeOwned>(
        &mut self,
        table: &str,
        key: impl Serialize,
    ) -> Result<Option<T>> {
        let layout = self.layout(table)?;
        let (columns, name) = (layout.select_list(), layout.quoted_name());
        let query = format!("SELECT {columns} FROM {name} WHERE {}", layout.key_condition());
        let rows = self.run(&query, layout.key_parameters(encode::to_json(&key)?)?)?;
        rows.into_named().next().map(|row| layout.entity(row)).transpose()
    }

    /// Returns whether there was an entity with this primary key.
    pub fn delete(&mut self, table: &str, key: impl Serialize) -> Result<bool> {
        let layout = self.layout(table)?;
        let delete =
            format!("DELETE FROM {} WHERE {}", layout.quoted_name(), layout.key_condition());
        let rows = self.run(&delete, layout.key_parameters(encode::to_json(&key)?)?)?;
        Ok(rows.outcome.affected_rows > 0)
    }

    pub(super) fn layout(&self, table: &str) -> Result<Layout> {
        Layout::of(self.session.table(table)?)
    }
}

fn is_duplicate_primary_key(error: &Error) -> bool {
    error.code() == DUPLICATE_ENTRY && error.message().ends_with(".PRIMARY'")
}

/// A SET clause for the entity, with its parameters.
fn assignments(layout: &Layout, mut entity: JsonObject) -> Result<(String, Vec<Parameter>)> {
    let (mut terms, mut parameters) = (Vec::new(), Vec::new());
    let mut assign = |column: &Column, value: Json| {
        terms.push(format!("{} = ?", quote_identifier(&column.name)));
        parameters.push(match column.data_type {
            DataType::Json if value != Json::Null => encode::typed(value.into()),
            _ => encode::parameter(value)?,
        });
        Result::<()>::Ok(())
    };
    for column in layout.fields() {
        if let Some(value) = entity.remove(&column.name).filter(|_| column.generated.is_none()) {
            assign(column, value)?;
        }
    }
    assign(layout.body(), Json::Object(entity))?;
    Ok((terms.join(", "), parameters))
}
