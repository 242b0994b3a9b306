//! The names that one query can see, and the slots that they stand for.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use sinter_catalog::{ColumnDefault, Table, View, Visibility, same_name};
use sinter_expr::{Aggregate, Coercibility, Expr};
use sinter_sql::ast;
use sinter_types::{ColumnOrigin, DataType, Result, ResultColumn};

use super::permission::Undecided;
use crate::logical::{Extent, SortKey, Window};
use crate::{errors, system_database};

/// One query: a SELECT, or the SELECTs of a set operation in turn.
#[derive(Default)]
pub struct Level {
    /// What the query needs of the enclosing level, as expressions over that level's frame.
    pub arguments: Vec<Expr>,
    pub block: Block,
    /// A derived table, through which a subquery may read the table that its statement changes.
    pub is_derived: bool,
    /// The tables of a statement that changes them, so views among them are merged.
    pub merges_views: bool,
    pub undecided: Option<Undecided>,
}

/// One SELECT, while it is being bound.
#[derive(Default)]
pub struct Block {
    pub width: usize,
    /// In order of their slots.
    pub relations: Vec<Relation>,
    /// What a name can refer to at the place being bound.
    pub visible: Namespace,
    pub clause: Clause,
    /// The select list so far, with each item's name.
    pub items: Vec<(String, Expr)>,
    pub group_keys: Vec<Expr>,
    pub aggregates: Vec<(Aggregate, usize)>,
    pub inside_aggregate: bool,
    pub has_rollup: bool,
    pub grouping_calls: Vec<GroupingCall>,
    /// Only a SELECT does, and not inside the arguments of a window function.
    pub allows_windows: bool,
    pub named_windows: Vec<Definition>,
    pub windows: Vec<Window>,
    /// In ON DUPLICATE KEY UPDATE: where the row that was not inserted starts.
    pub inserted_row: Option<usize>,
    /// Inner ones before those that name them.
    pub merged_views: Vec<MergedView>,
    /// The slots that USING has made for properties, each with what it stands for.
    pub joined_properties: Vec<(usize, Expr)>,
    /// While the values of an INSERT are bound: the properties that it gives.
    pub given_properties: Vec<String>,
    pub assigned_property_count: usize,
}

#[derive(Clone, Default)]
pub struct Namespace {
    /// Positions among the block's relations.
    pub relations: Vec<usize>,
    /// The slots that a bare name can refer to, in the order of `*`. A USING column is here once.
    pub columns: Vec<usize>,
}

pub struct Relation {
    pub alias: String,
    pub database: Option<String>,
    pub first_slot: usize,
    pub shape: Shape,
    pub properties: Option<Properties>,
    /// An outer join may fill it with NULLs.
    pub is_optional: bool,
    /// By position, for the columns that a query computes.
    pub coercibilities: Vec<Coercibility>,
    /// The position of a column that some expression reads.
    pub column_read: Cell<Option<usize>>,
}

pub enum Shape {
    Table(Arc<Table>),
    Columns(Vec<ResultColumn>),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clause {
    #[default]
    Values,
    Select,
    TableFunction,
    On,
    Where,
    GroupBy,
    Having,
    WindowPartition,
    WindowOrder,
    OrderBy,
}

/// The properties that a relation has.
pub struct Properties {
    /// The position of the column that holds them.
    pub body: usize,
    /// For a relation that lists its columns: the only names that it has, each with its property.
    pub listed: Option<Vec<(String, String)>>,
}

/// A view that is written through.
pub struct MergedView {
    pub view: Arc<View>,
    pub alias: String,
    /// The slots of its tables. Those of its columns follow.
    pub tables: Range<usize>,
    pub columns: Vec<Expr>,
    pub is_join: bool,
    /// Its own ORDER BY, or else that of the view below it.
    pub order: Vec<SortKey>,
    /// What its CHECK OPTION tests, and what an enclosing view's tests.
    pub checked: Vec<Expr>,
}

/// A window's clauses, with those that it inherits.
#[derive(Clone, Default)]
pub struct Definition {
    pub name: String,
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub extent: Option<Extent>,
}

/// The arguments of a GROUPING(), and the slot for its result.
pub type GroupingCall = (Vec<Expr>, usize);

impl Clause {
    /// As error messages name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Values | Self::Select => "field list",
            Self::TableFunction => "a table function argument",
            Self::On => "on clause",
            Self::Where => "where clause",
            Self::GroupBy => "group statement",
            Self::Having => "having clause",
            Self::WindowPartition => "window partition by",
            Self::WindowOrder => "window order by",
            Self::OrderBy => "order clause",
        }
    }

    pub fn allows_aggregates(self) -> bool {
        use Clause::*;
        matches!(self, Select | GroupBy | Having | WindowPartition | WindowOrder | OrderBy)
    }
}

impl Level {
    /// Makes a value of the enclosing level available in this one.
    pub fn capture(&mut self, outer: Expr) -> Expr {
        let known = self.arguments.iter().position(|argument| *argument == outer);
        let inner = Expr::outer(known.unwrap_or(self.arguments.len()), &outer);
        if known.is_none() {
            self.arguments.push(outer);
        }
        inner
    }
}

impl Block {
    pub fn allocate(&mut self, count: usize) -> Range<usize> {
        self.width += count;
        self.width - count..self.width
    }

    /// Gives a relation its slots. Returns them, and the names that it brings.
    pub fn add_relation(
        &mut self,
        alias: &str,
        database: Option<&str>,
        shape: Shape,
    ) -> (Range<usize>, Namespace) {
        let slots = self.allocate(shape.width());
        let names =
            Namespace { relations: vec![self.relations.len()], columns: slots.clone().collect() };
        let body = if let Shape::Table(table) = &shape { table.body() } else { None };
        self.relations.push(Relation {
            properties: body.map(|(body, _)| Properties { body, listed: None }),
            alias: alias.to_owned(),
            database: database.map(str::to_owned),
            first_slot: slots.start,
            shape,
            is_optional: false,
            coercibilities: Vec::new(),
            column_read: Cell::new(None),
        });
        (slots, names)
    }

    /// The relation that has this slot, and the column's position in it.
    pub fn owner(&self, slot: usize) -> Option<(&Relation, usize)> {
        let after = self.relations.partition_point(|relation| relation.first_slot <= slot);
        let relation = self.relations[..after].last()?;
        relation.slots().contains(&slot).then(|| (relation, slot - relation.first_slot))
    }

    pub fn column_name(&self, slot: usize) -> &str {
        self.owner(slot).map_or("", |(relation, position)| relation.shape.name(position))
    }

    pub fn visibility(&self, slot: usize) -> Visibility {
        match self.owner(slot) {
            Some((Relation { shape: Shape::Table(table), .. }, position)) => {
                table.columns[position].visibility
            }
            _ => Visibility::Visible,
        }
    }

    pub fn column(&self, slot: usize) -> Expr {
        let Some((relation, position)) = self.owner(slot) else {
            return Expr::column(slot, DataType::Null, true);
        };
        relation.column_read.set(Some(position));
        if let Some(expr) = self.merged_column(slot) {
            return expr.clone();
        }
        let (data_type, nullable) = match &relation.shape {
            Shape::Table(table) => {
                (&table.columns[position].data_type, table.columns[position].nullable)
            }
            Shape::Columns(columns) => (&columns[position].data_type, columns[position].nullable),
        };
        let column = Expr::column(slot, data_type.clone(), nullable || relation.is_optional);
        let coercibility = relation.coercibilities.get(position).copied();
        Expr { coercibility: coercibility.unwrap_or(column.coercibility), ..column }
    }

    /// The visible relations that go by this name.
    pub fn relations_named<'a>(
        &'a self,
        database: Option<&'a str>,
        alias: &'a str,
    ) -> impl Iterator<Item = &'a Relation> {
        let visible = self.visible.relations.iter().map(|&place| &self.relations[place]);
        visible.filter(move |relation| relation.is_named(database, alias))
    }

    /// The slot of a visible column.
    pub fn find(&self, name: &ast::ColumnName) -> Result<Option<usize>> {
        let found = match &name.table {
            None => self.only_named(self.visible.columns.iter().copied(), &name.name),
            Some(table) => {
                let relations = self.relations_named(name.database.as_deref(), table);
                self.only_named(relations.flat_map(Relation::slots), &name.name)
            }
        };
        found.map_err(|Ambiguous| errors::ambiguous_column(written(name), self.clause.name()))
    }

    pub fn only_named(
        &self,
        slots: impl Iterator<Item = usize>,
        name: &str,
    ) -> Result<Option<usize>, Ambiguous> {
        let mut found = slots.filter(|&slot| {
            same_name(self.column_name(slot), name) && self.visibility(slot) != Visibility::Hidden
        });
        match (found.next(), found.next()) {
            (_, Some(_)) => Err(Ambiguous),
            (only, None) => Ok(only),
        }
    }

    /// The select-list item of this name.
    pub fn item(&self, name: &str) -> Result<Option<&Expr>> {
        let mut found =
            self.items.iter().filter(|(own, _)| same_name(own, name)).map(|(_, expr)| expr);
        let first = found.next();
        if found.any(|other| Some(other) != first) {
            return Err(errors::ambiguous_column(name, self.clause.name()));
        }
        Ok(first)
    }

    /// What clients are told of the column behind a slot.
    pub fn origin(&self, slot: usize) -> Option<ColumnOrigin> {
        let (relation, position) = self.owner(slot)?;
        let origin = match &relation.shape {
            Shape::Table(table) => table_origin(table, position),
            Shape::Columns(columns) => {
                let inner = columns[position].origin.clone().unwrap_or_default();
                ColumnOrigin { column: columns[position].name.clone(), ..inner }
            }
        };
        Some(ColumnOrigin { table_alias: relation.alias.clone(), ..origin })
    }
}

pub struct Ambiguous;

fn table_origin(table: &Table, position: usize) -> ColumnOrigin {
    let column = &table.columns[position];
    let has_column = |index: &sinter_catalog::Index| index.has_column(column.id);
    let led = || table.indexes[1..].iter().filter(|index| index.parts[0].column == column.id);
    let is_unique = |index: &sinter_catalog::Index| index.unique && index.parts.len() == 1;
    ColumnOrigin {
        database: table.database.clone(),
        table_alias: String::new(),
        table: table.name.clone(),
        column: column.name.clone(),
        primary_key: has_column(table.primary_key()),
        unique_key: led().any(is_unique),
        multiple_key: led().any(|index| !is_unique(index)),
        part_of_key: table.indexes.iter().any(has_column),
        auto_increment: column.auto_increment,
        no_default: column.default == ColumnDefault::None
            && !column.auto_increment
            && column.generated.is_none(),
        default_now: column.default == ColumnDefault::Now,
        on_update_now: column.on_update_now,
    }
}

impl Namespace {
    pub fn extend(&mut self, other: &Namespace) {
        self.relations.extend(&other.relations);
        self.columns.extend(&other.columns);
    }
}

impl Relation {
    pub fn slots(&self) -> Range<usize> {
        self.first_slot..self.first_slot + self.shape.width()
    }

    pub fn is_named(&self, database: Option<&str>, alias: &str) -> bool {
        // Only the names in information_schema ignore case.
        let is_system =
            self.database.as_deref().is_some_and(|own| system_database::named(own).is_some());
        let same =
            |own: &str, other: &str| own == other || (is_system && own.eq_ignore_ascii_case(other));
        same(&self.alias, alias)
            && database.is_none_or(|database| {
                self.database.as_deref().is_none_or(|own| same(own, database))
            })
    }
}

impl Shape {
    pub fn width(&self) -> usize {
        match self {
            Self::Table(table) => table.columns.len(),
            Self::Columns(columns) => columns.len(),
        }
    }

    pub fn name(&self, position: usize) -> &str {
        match self {
            Self::Table(table) => &table.columns[position].name,
            Self::Columns(columns) => &columns[position].name,
        }
    }
}

/// A column's name as the statement gave it.
pub fn written(name: &ast::ColumnName) -> String {
    let parts = name.database.iter().chain(&name.table).chain([&name.name]);
    parts.map(String::as_str).collect::<Vec<_>>().join(".")
}
