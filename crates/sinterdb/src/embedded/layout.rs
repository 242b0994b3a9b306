//! How entities lie in a table. A field that has the name of a declared column is in that column, and
//! every other field is a property.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use sinter_catalog::{Column, IndexPart, Table};
use sinter_sql::quote_identifier;
use sinter_types::{DataType, Json, Parameter, Property, Result};

use super::decode::Decoder;
use super::{encode, errors};

pub struct Layout {
    pub table: Arc<Table>,
    /// The position of the column that holds the properties.
    body: usize,
}

impl Layout {
    pub fn of(table: Arc<Table>) -> Result<Self> {
        if table.row_id().is_some() {
            return Err(errors::no_primary_key(&table.name));
        }
        let body = table.body().map(|(position, _)| position);
        Ok(Self { body: body.ok_or_else(|| errors::not_schemaless(&table.name))?, table })
    }

    pub fn quoted_name(&self) -> String {
        quote_identifier(&self.table.name).to_string()
    }

    /// A name that no alias can hide.
    pub fn qualified(&self, column: &Column) -> String {
        format!("{}.{}", self.quoted_name(), quote_identifier(&column.name))
    }

    pub fn body(&self) -> &Column {
        &self.table.columns[self.body]
    }

    /// The declared columns but the body.
    pub fn fields(&self) -> impl Iterator<Item = &Column> {
        self.table.columns.iter().filter(|it| it.is_declared() && it.id != self.body().id)
    }

    pub fn column_of(&self, part: &IndexPart) -> Option<&Column> {
        self.table.column(part.column).map(|(_, column)| column)
    }

    pub fn key(&self) -> impl Iterator<Item = &Column> {
        self.table.primary_key().parts.iter().filter_map(|part| self.column_of(part))
    }

    /// Has one parameter for each column of the key.
    pub fn key_condition(&self) -> String {
        let terms = self.key().map(|column| format!("{} = ?", self.qualified(column)));
        terms.collect::<Vec<_>>().join(" AND ")
    }

    /// From one value, or a list of one for each column.
    pub fn key_parameters(&self, key: Json) -> Result<Vec<Parameter>> {
        let mut values = key.into_elements().into_iter();
        let parameter = |column| match values.next().filter(|value| *value != Json::Null) {
            Some(value) => self.sought(column, value),
            None => Err(errors::wrong_key(&self.table.name, &column.name)),
        };
        let parameters: Vec<_> = self.key().map(parameter).collect::<Result<_>>()?;
        match values.next() {
            Some(_) => Err(errors::too_many_values("PRIMARY", parameters.len())),
            None => Ok(parameters),
        }
    }

    /// A value to compare with a column or a property. SQL would compare a number and a string as
    /// numbers, by which 0 equals nearly every string.
    pub fn sought(&self, column: &Column, value: Json) -> Result<Parameter> {
        if column.is_property() {
            return Ok(encode::typed(Property::new(value).into()));
        }
        let is_number = matches!(value, Json::Bool(_) | Json::Int(_) | Json::Double(_));
        let suits = match column.data_type {
            _ if value == Json::Null => true,
            DataType::Int { .. } => is_number,
            DataType::String { .. } => matches!(value, Json::String(_) | Json::Opaque { .. }),
            _ => true,
        };
        match suits {
            true => encode::parameter(value),
            false => Err(errors::wrong_key(&self.table.name, &column.name)),
        }
    }

    /// The select list that [`entity`](Self::entity) reads.
    pub fn select_list(&self) -> String {
        let columns = [self.body()].into_iter().chain(self.fields());
        columns.map(|column| self.qualified(column)).collect::<Vec<_>>().join(", ")
    }

    pub fn entity<T: DeserializeOwned>(&self, row: Vec<(String, Json)>) -> Result<T> {
        let mut values = row.into_iter().map(|(_, value)| value);
        let properties = match values.next() {
            Some(Json::Object(properties)) => Some(properties),
            Some(Json::Null) | None => None,
            Some(_) => return Err(errors::unreadable("its body is no JSON object")),
        };
        let fields = self.fields().map(|column| column.name.clone()).zip(values);
        let entity = Json::Object(properties.into_iter().flatten().chain(fields).collect());
        T::deserialize(Decoder::new(entity)).map_err(errors::unreadable)
    }
}
