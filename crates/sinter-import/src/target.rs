//! The table that the rows are for, and the settings of the server that it is on.

use sinter_catalog::{Column, ColumnDefault, Index, Subject, Table, Visibility};
use sinter_store::transfer::Destination;
use sinter_types::{Context, SqlMode, TimeZone};

use crate::failure::Result;
use crate::names::find_name;

pub struct Target {
    pub name: String,
    /// `None` until it is created.
    pub table: Option<Table>,
    /// Those that it has or is to have.
    pub columns: Vec<Column>,
    pub is_cluster: bool,
    sql_mode: SqlMode,
    pub time_zone: TimeZone,
    now: sinter_types::DateTime,
}

impl Target {
    pub fn new(name: &Subject, destination: Destination) -> Result<Self> {
        let Destination { table, time_zone, sql_mode, is_cluster } = destination;
        Ok(Self {
            name: name.table.clone().unwrap_or_default(),
            columns: table.as_ref().map(|table| table.columns.clone()).unwrap_or_default(),
            table,
            is_cluster,
            sql_mode: SqlMode::parse(&sql_mode)?,
            time_zone: TimeZone::parse(&time_zone)?,
            now: sinter_types::DateTime::now_utc(),
        })
    }

    /// One in which a value that does not fit is an error.
    pub fn context(&self) -> Context {
        let (sql_mode, time_zone) = (self.sql_mode, self.time_zone.clone());
        Context { sql_mode, time_zone, now: self.now, strict: true, ..Context::default() }
    }

    pub fn position_of(&self, field: &str) -> Option<usize> {
        let names =
            self.columns.iter().map(|it| if it.is_declared() { it.name.as_str() } else { "" });
        find_name(field, names).filter(|&position| self.columns[position].is_declared())
    }

    /// What a row gives when nothing names its fields.
    pub fn listed_columns(&self) -> impl Iterator<Item = &Column> {
        self.columns
            .iter()
            .filter(|it| it.visibility == Visibility::Visible && it.generated.is_none())
    }

    /// Whether the column would hold the same in every row, unless a field gave it.
    pub fn awaits_field(&self, column: &Column) -> bool {
        let is_body = self.table.as_ref().is_some_and(|it| it.properties == Some(column.id));
        let is_computed = column.auto_increment || column.generated.is_some() || is_body;
        !is_computed && matches!(column.default, ColumnDefault::None | ColumnDefault::Value(_))
    }

    /// Whether each column that awaits a field has one of these.
    pub fn has_fields_among(&self, names: &[String]) -> bool {
        let given: Vec<_> = names.iter().filter_map(|name| self.position_of(name)).collect();
        let mut columns = self.columns.iter().enumerate();
        !given.is_empty()
            && columns.all(|(position, it)| given.contains(&position) || !self.awaits_field(it))
    }

    pub fn has_properties(&self) -> bool {
        self.table.as_ref().is_some_and(|table| table.properties.is_some())
    }

    /// The first unique key whose columns are all given.
    pub fn key_among(&self, is_given: impl Fn(usize) -> bool) -> Option<&Index> {
        let table = self.table.as_ref()?;
        table.ordinary_indexes().filter(|index| index.unique).find(|index| {
            index.parts.iter().all(|part| table.position(part.column).is_some_and(&is_given))
        })
    }
}
