//! LOAD DATA, which is an INSERT whose rows come from a file.

use sinter_catalog::Privileges;
use sinter_expr::Host;
use sinter_sql::ast::{self, Duplicates};
use sinter_types::errors::internal;
use sinter_types::{Result, Value};

use super::Binder;
use super::insert::InsertTarget;
use super::property::Place;
use crate::load::{check_format, errors};
use crate::logical::Select;
use crate::write::{Destination, Insert, Load, NewRows, OnConflict};

impl Binder<'_> {
    pub fn load(&mut self, load: &ast::LoadData) -> Result<Insert<Select>> {
        if !load.local {
            return Err(errors::server_file());
        }
        check_format(&load.format)?;
        let replaces = load.duplicates == Duplicates::Replace;
        let mut wanted = Privileges::INSERT;
        wanted.set(Privileges::DELETE, replaces);
        let InsertTarget { table, starred, rules, .. } = self.insert_target(&load.table, wanted)?;
        let database =
            self.catalog.database(self.session.database.as_ref().unwrap_or(&table.database));
        let charset =
            load.charset.unwrap_or(database.map_or(table.collation, |it| it.collation).charset());
        let mut fields = Vec::new();
        for target in &load.targets {
            fields.push(match target {
                ast::Expr::Column(name) => {
                    let place = self.own_place(name)?;
                    Destination::Column(self.level.block.given_position(place)?)
                }
                ast::Expr::UserVariable(name) => {
                    // SET is bound by the types that its variables have now.
                    self.session.set_user_variable(name, Value::Null, Load::field_type(charset));
                    Destination::Variable(name.clone())
                }
                _ => return Err(internal("a field goes to neither a column nor a variable")),
            });
        }
        if fields.is_empty() {
            for place in starred {
                fields.push(Destination::Column(self.level.block.given_position(place)?));
            }
        }
        let mut assignments = Vec::new();
        for written in load.assignments.chunks(1) {
            for mut assignment in self.conflict_assignments(written, &table)? {
                let place =
                    Place { slot: assignment.position, property: assignment.property.take() };
                assignment.position = self.level.block.given_position(place)?;
                assignments.push(assignment);
            }
        }
        let properties = std::mem::take(&mut self.level.block.given_properties);
        let loaded = fields.iter().filter_map(|field| match field {
            Destination::Column(position) => Some(*position),
            Destination::Variable(_) => None,
        });
        let positions = loaded.chain(assignments.iter().map(|it| it.position)).collect();
        let (format, ignored_lines) = (load.format.clone(), load.ignore_lines);
        let rows =
            NewRows::Loaded(Box::new(Load { format, charset, ignored_lines, fields, assignments }));
        let on_conflict = if replaces { OnConflict::Replace } else { OnConflict::Fail };
        Ok(Insert { rules, positions, properties, rows, on_conflict, ignore: !replaces })
    }
}
