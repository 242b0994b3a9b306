//! The FROM clause.

use std::mem;

use sinter_catalog::{Visibility, same_name};
use sinter_expr::{Comparison, Expr};
use sinter_sql::ast::{self, JoinCondition, JoinKind};
use sinter_types::limits::MAX_JOINED_TABLES;
use sinter_types::{Result, ResultColumn};

use super::level::{Ambiguous, Clause, Namespace, Shape};
use super::{Binder, hints};
use crate::logical::{Join, Member, Select, Source, SourceKind};
use crate::{errors, system_database};

/// Part of a FROM clause, and the names that it brings.
pub type Joined = (Join, Namespace);

impl Binder<'_> {
    /// Leaves the names of all the tables visible.
    pub(super) fn from(&mut self, references: &[ast::TableRef]) -> Result<Join> {
        let mut all = Join::default();
        for reference in references {
            let (join, names) = self.table_reference(reference)?;
            self.level.block.visible.extend(&names);
            all.absorb(join);
        }
        Ok(all)
    }

    /// While this runs, what is visible is what LATERAL may read.
    fn table_reference(&mut self, reference: &ast::TableRef) -> Result<Joined> {
        match reference {
            ast::TableRef::Table(named) => self.named_table(named),
            ast::TableRef::Derived(derived) => {
                let bind = |binder: &mut Self| binder.query(&derived.query);
                self.derived_table(&derived.alias, &derived.columns, derived.lateral, bind)
            }
            ast::TableRef::JsonTable(table) => self.json_table(table),
            ast::TableRef::Join(join) => self.join(join),
        }
    }

    fn named_table(&mut self, named: &ast::NamedTable) -> Result<Joined> {
        let alias = named.alias.as_deref().unwrap_or(&named.name.name);
        if let Some(common) = self.common_table(&named.name, alias)? {
            return Ok(common);
        }
        self.permit_source(&named.name)?;
        let database = self.session.database_of(&named.name)?;
        if let Some(database) = system_database::named(database) {
            let table =
                self.session.engine.system_tables.find(database, &named.name.name).ok_or_else(
                    || errors::unknown_table_in(named.name.name.to_uppercase(), database),
                )?;
            let shape = Shape::Columns(table.columns());
            return self.add_source(alias, Some(database), shape, SourceKind::System(table));
        }
        if let Some(view) = self.find_view(&named.name)? {
            return self.view(&view, named, alias);
        }
        let table = self.table(&named.name)?;
        self.claim(&table, alias, false)?;
        let is_subquery = !self.enclosing.is_empty();
        let is_shielded = self.enclosing.iter().chain([&self.level]).any(|level| level.is_derived);
        let is_target = self.targets.iter().any(|target| target.id == table.id)
            || (self.inserts_values_into == Some(table.id) && alias == table.name);
        if is_subquery && !is_shielded && is_target {
            return Err(errors::target_in_subquery(&table.name));
        }
        let source = hints::table_source(table.clone(), &named.hints, alias)?;
        self.add_source(alias, Some(database), Shape::Table(table), SourceKind::Table(source))
    }

    pub(super) fn derived_table(
        &mut self,
        alias: &str,
        names: &[String],
        is_lateral: bool,
        bind: impl FnOnce(&mut Self) -> Result<Select>,
    ) -> Result<Joined> {
        let hidden = (!is_lateral).then(|| mem::take(&mut self.level.block.visible));
        let (query, arguments) = self.nested(|binder| {
            binder.level.is_derived = true;
            bind(binder)
        })?;
        if let Some(visible) = hidden {
            self.level.block.visible = visible;
        }
        let shape = Shape::Columns(renamed(&query.columns, names)?);
        self.add_source(
            alias,
            None,
            shape,
            SourceKind::Derived { query: Box::new(query), arguments },
        )
    }

    pub(super) fn add_source(
        &mut self,
        alias: &str,
        database: Option<&str>,
        shape: Shape,
        kind: SourceKind,
    ) -> Result<Joined> {
        let block = &mut self.level.block;
        if block.relations.iter().any(|relation| relation.is_named(database, alias)) {
            return Err(errors::duplicate_alias(alias));
        }
        if block.relations.len() - block.joined_properties.len() >= MAX_JOINED_TABLES {
            return Err(errors::too_many_tables(MAX_JOINED_TABLES));
        }
        let (slots, names) = block.add_relation(alias, database, shape);
        if let Some(relation) = block.relations.last_mut() {
            relation.coercibilities = kind.coercibilities();
        }
        Ok((Join::of(Source { alias: alias.to_owned(), slots, kind }), names))
    }

    /// An outer join makes slots NULL, which the expressions of a merged view might not follow.
    fn join_side(&mut self, side: &ast::TableRef, is_optional: bool) -> Result<Joined> {
        let merges_views = self.level.merges_views;
        self.level.merges_views &= !is_optional;
        let joined = self.table_reference(side);
        self.level.merges_views = merges_views;
        joined
    }

    fn join(&mut self, join: &ast::Join) -> Result<Joined> {
        let mut left = self.join_side(&join.left, join.kind == JoinKind::Right)?;
        let before = self.level.block.visible.clone();
        if join.kind != JoinKind::Right {
            self.level.block.visible.extend(&left.1);
        }
        let mut right = self.join_side(&join.right, join.kind == JoinKind::Left)?;
        let mut names = left.1.clone();
        names.extend(&right.1);
        if join.kind == JoinKind::Right {
            mem::swap(&mut left, &mut right);
        }
        let ((mut kept, mut kept_names), (mut other, mut other_names)) = (left, right);
        match &join.condition {
            JoinCondition::None => {}
            JoinCondition::On(condition) => {
                self.level.block.visible = names.clone();
                self.filter(condition, Clause::On, &mut other)?;
            }
            JoinCondition::Using(columns) => {
                for side in [&mut kept_names, &mut other_names] {
                    columns
                        .iter()
                        .try_for_each(|name| self.level.block.name_property(side, name))?;
                }
                names.columns =
                    self.equate(Some(columns), &kept_names, &other_names, &mut other)?;
            }
            JoinCondition::Natural => {
                names.columns = self.equate(None, &kept_names, &other_names, &mut other)?;
            }
        }
        let block = &mut self.level.block;
        block.visible = before;
        if matches!(join.kind, JoinKind::Left | JoinKind::Right) {
            other_names
                .relations
                .iter()
                .for_each(|&place| block.relations[place].is_optional = true);
            kept.members.push(Member::Optional(other));
        } else {
            kept.keeps_order |= join.kind == JoinKind::Straight;
            kept.absorb(other);
        }
        Ok((kept, names))
    }

    /// USING, or without `columns` NATURAL. Returns the join's columns, the shared ones first.
    fn equate(
        &mut self,
        columns: Option<&[String]>,
        kept: &Namespace,
        other: &Namespace,
        join: &mut Join,
    ) -> Result<Vec<usize>> {
        let block = &self.level.block;
        let find = |names: &Namespace, name: &str| {
            let found = block.only_named(names.columns.iter().copied(), name);
            found.map_err(|Ambiguous| errors::ambiguous_column(name, "from clause"))
        };
        for name in columns.unwrap_or_default() {
            find(kept, name)?
                .and(find(other, name)?)
                .ok_or_else(|| errors::unknown_column(name, "from clause"))?;
        }
        let (mut shared, mut dropped) = (Vec::new(), Vec::new());
        for &slot in &kept.columns {
            let name = block.column_name(slot);
            let is_joined = |slot| match columns {
                Some(columns) => columns.iter().any(|column| same_name(column, name)),
                None => block.visibility(slot) == Visibility::Visible,
            };
            if is_joined(slot)
                && let Some(twin) = find(other, name)?.filter(|&twin| is_joined(twin))
            {
                find(kept, name)?;
                let (left, right) = (block.column(slot), block.column(twin));
                join.add_condition(Expr::compare(
                    Comparison::Equal,
                    left,
                    right,
                    &self.session.context,
                )?);
                shared.push(slot);
                dropped.extend([slot, twin]);
            }
        }
        shared.extend(
            kept.columns.iter().chain(&other.columns).filter(|slot| !dropped.contains(slot)),
        );
        Ok(shared)
    }
}

/// A derived table's columns, under the names of its column list if it has one.
pub fn renamed(columns: &[ResultColumn], names: &[String]) -> Result<Vec<ResultColumn>> {
    if !names.is_empty() && names.len() != columns.len() {
        return Err(errors::column_list_mismatch());
    }
    let mut columns = columns.to_vec();
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(name));
    let mut seen = foldhash::HashSet::default();
    match columns.iter().find(|column| !seen.insert(column.name.to_lowercase())) {
        Some(repeated) => Err(errors::duplicate_column(&repeated.name)),
        None => Ok(columns),
    }
}
