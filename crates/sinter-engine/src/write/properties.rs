//! Setting the properties of a schemaless table's row, and moving one into a new column.

use std::sync::Arc;

use sinter_catalog::{Column, ColumnDefault, Table, same_name};
use sinter_types::{Context, Json, JsonObject, Property, Result, Row, Value};

use super::TableRules;
use super::rules::Occasion;

sinter_types::mysql_errors! {
    body_is_no_object(property, column, kind) = 9070 "22032"
        "Cannot set property '{property}': column '{column}' holds a JSON {kind}, not an object";
    body_too_large(column, limit) = 9071 "22001"
        "The properties in column '{column}' would be larger than max_allowed_packet ({limit})";
    property_hidden(column, property) = 9072 "HY000"
        "Column '{column}' would hide the property '{property}', which a row has";
}

impl TableRules {
    /// NULL removes the property.
    pub(super) fn set_property(&self, row: &mut [Value], name: &str, value: Value) -> Result<()> {
        let Some((position, column)) = self.table().body() else { return Ok(()) };
        let body = &mut row[position];
        if !value.is_null() {
            fill_if_empty(body);
        }
        let Value::Json(document) = body else { return Ok(()) };
        match (Arc::make_mut(document), value) {
            (Json::Object(members), Value::Property(property)) => {
                property.json().check_depth(1)?;
                property.json().check_keys()?;
                members.insert(name, Json::clone(property.json()));
            }
            (Json::Object(members), _) => _ = members.remove(name),
            (_, Value::Null) => {}
            (other, _) => return Err(body_is_no_object(name, &column.name, other.type_name())),
        }
        Ok(())
    }

    /// Moves the values that follow a new row's columns into its body, given or default.
    pub(super) fn take_properties(
        &self,
        names: &[String],
        row: &mut Row,
        defaulted: &mut Vec<usize>,
        occasion: Occasion,
    ) -> Result<()> {
        let Some((position, column)) = self.table().body().filter(|_| !names.is_empty()) else {
            return Ok(());
        };
        let values = row.split_off(self.table().columns.len());
        if defaulted.contains(&position) && column.default != ColumnDefault::None {
            self.set_defaults([position].into_iter(), row, occasion)?;
        }
        defaulted.retain(|other| *other != position);
        fill_if_empty(&mut row[position]);
        names
            .iter()
            .zip(values)
            .try_for_each(|(name, value)| self.set_property(row, name, value))?;
        self.check_body_size(row, occasion.env.context)
    }

    /// A body that no client could send back would make a dump that cannot be restored.
    pub(super) fn check_body_size(&self, row: &[Value], context: &Context) -> Result<()> {
        let (limit, body) = (context.max_allowed_packet, self.table().body());
        match body.map(|(position, column)| (&row[position], column)) {
            Some((Value::Json(document), column)) if document.approximate_bytes() > limit => {
                Err(body_too_large(&column.name, limit))
            }
            _ => Ok(()),
        }
    }
}

fn fill_if_empty(body: &mut Value) {
    if body.is_null() || matches!(body, Value::Json(document) if **document == Json::Null) {
        *body = Json::Object(JsonObject::default()).into();
    }
}

/// The property that `column` is about to hide in a row of `table`. Only a new column that
/// statements can set has room for the value, so for any other it is an error.
pub(super) fn hidden_by(column: &Column, table: &Table, row: &[Value]) -> Result<Option<Property>> {
    let Some(Value::Json(document)) = table.body().map(|(position, _)| &row[position]) else {
        return Ok(None);
    };
    let Json::Object(members) = &**document else { return Ok(None) };
    let mut hidden = members
        .iter()
        .filter(|(name, value)| same_name(name, &column.name) && **value != Json::Null);
    match (hidden.next(), hidden.next()) {
        (None, _) => Ok(None),
        (Some((_, value)), None) if table.is_adopted_by(column) => Ok(Property::new(value.clone())),
        (Some((name, _)), None) | (_, Some((name, _))) => Err(property_hidden(&column.name, name)),
    }
}
