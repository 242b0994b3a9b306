//! JSON_TABLE, whose document may come from the tables before it.

use sinter_expr::JsonTable;
use sinter_sql::ast;
use sinter_types::Result;

use super::Binder;
use super::from::{Joined, renamed};
use super::level::{Clause, Shape};
use crate::column_type;
use crate::logical::SourceKind;

impl Binder<'_> {
    pub(super) fn json_table(&mut self, written: &ast::JsonTable) -> Result<Joined> {
        let document = self.expression(&written.document, Clause::TableFunction)?;
        let (session, collation) = (self.session, self.session.settings().connection_collation);
        let data_type = |declared: &ast::ColumnType, name: &str| {
            column_type::resolve(declared, name, collation, session)
        };
        let table = JsonTable::bind(written, document, &data_type, &session.context)?;
        let shape = Shape::Columns(renamed(&table.columns, &[])?);
        self.add_source(&written.alias, None, shape, SourceKind::Json(Box::new(table)))
    }
}
