//! Random statements that suit the model's present state, or nearly.

use rand::prelude::*;

use super::clauses::Alteration;
use super::database::{Action, Database};
use super::definition::*;
use super::table::{Filter, Table, Write};

const TABLE_NAMES: [&str; 3] = ["t1", "t2", "t3"];
const ODD_TEXTS: [&str; 7] = ["a", "A", "ab", "AB", "abcdef", "07", "007"];
const ODD_NUMBERS: [i64; 4] = [-3, 149, 300, 5_000_000_000];

#[derive(Clone, Debug)]
pub struct Statement {
    pub sql: String,
    pub action: Action,
    /// What it counts as, in the test of what has been tried.
    pub kinds: Vec<&'static str>,
}

pub struct Generator {
    pub random: StdRng,
    last_identity: Identity,
    /// Ids are below this, and a new table gets about a third of them.
    id_limit: i64,
}

impl Generator {
    pub fn new(seed: u64, id_limit: i64) -> Self {
        Self { random: StdRng::seed_from_u64(seed), last_identity: ID, id_limit }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    pub fn identity(&mut self) -> Identity {
        self.last_identity += 1;
        self.last_identity
    }

    pub fn table<'d>(&mut self, database: &'d Database) -> Option<(Identity, &'d Table)> {
        database.tables.iter().choose(&mut self.random).map(|(identity, table)| (*identity, table))
    }

    pub fn schema_change(&mut self, database: &Database) -> Option<Statement> {
        let (identity, table) = match self.table(database) {
            Some(found)
                if !self.random.random_ratio(1, 8 * database.tables.len().pow(2) as u32) =>
            {
                found
            }
            _ => return Some(self.creation()),
        };
        let name = &table.definition.name;
        let (kind, sql, action) = match self.below(100) {
            0..55 => return self.alteration(identity, table),
            55..84 => return self.on_history(database, false),
            84..90 => return self.on_history(database, true),
            90..93 => ("drop a table", format!("DROP TABLE {name}"), Action::Drop(identity)),
            93..97 => ("truncate", format!("TRUNCATE {name}"), Action::Truncate(identity)),
            _ => {
                let new =
                    TABLE_NAMES.into_iter().filter(|it| it != name).choose(&mut self.random)?;
                let definition = Definition { name: new.into(), ..table.definition.clone() };
                let sql = format!("RENAME TABLE {name} TO {new}");
                ("rename a table", sql, Action::Alter(identity, definition))
            }
        };
        Some(Statement { sql, action, kinds: vec![kind] })
    }

    /// A small one touches the rows of one id.
    pub fn write(&mut self, table: &Table, is_small: bool) -> Statement {
        let known = table.rows.choose(&mut self.random).map(|row| row.id());
        let filter = match known {
            Some(id) if is_small || self.random.random() => Filter::Id(id),
            _ if is_small => Filter::Id(0),
            _ => Filter::MultipleOf(*[1, 1, 2, 5].choose(&mut self.random).unwrap()),
        };
        let lacks_rows = (table.rows.len() as i64) < self.id_limit / 8 && !is_small;
        let (kind, write) = match self.below(10) {
            _ if lacks_rows => ("insert", self.insertion(table, self.id_limit as usize / 5)),
            0..3 => ("insert", self.insertion(table, if is_small { 1 } else { 2 })),
            3 | 4 if matches!(filter, Filter::Id(_) | Filter::MultipleOf(5)) => {
                ("delete", Write::Delete(filter))
            }
            _ => ("update", self.update(table, filter)),
        };
        let name = table.definition.name.clone();
        Statement { sql: write.sql(&name), action: Action::Write(name, write), kinds: vec![kind] }
    }

    fn creation(&mut self) -> Statement {
        let name = TABLE_NAMES[self.below(TABLE_NAMES.len())].to_owned();
        let column = |identity, name: &str, data_type| Column {
            identity,
            name: name.to_owned(),
            data_type,
            nullable: identity != ID,
            source: Source::Nothing,
        };
        let text = Type::Varchar { length: 12, ignores_case: true };
        let columns = vec![
            column(ID, "id", Type::Int),
            column(self.identity(), "c1", Type::Int),
            column(self.identity(), "c2", text),
        ];
        let mut index = |name: &str, column| Index {
            identity: self.identity(),
            name: name.to_owned(),
            parts: vec![Part { column, prefix: None, descending: false }],
            unique: name == PRIMARY,
            visible: true,
        };
        let indexes = vec![index(PRIMARY, ID), index("i1", columns[1].identity)];
        let list = columns.iter().map(Column::sql).collect::<Vec<_>>().join(", ");
        let sql = format!("CREATE TABLE {name} ({list}, PRIMARY KEY (id), INDEX i1 (c1))");
        let definition = Definition { name, columns, indexes, constraints: Vec::new() };
        let action = Action::Create(self.identity(), definition);
        Statement { sql, action, kinds: vec!["create a table"] }
    }

    fn alteration(&mut self, identity: Identity, table: &Table) -> Option<Statement> {
        let count = [1, 1, 1, 2, 3, 4][self.below(6)];
        let mut alteration = Alteration::new(self, table.definition.clone());
        let (mut kinds, clauses): (Vec<_>, Vec<_>) =
            (0..count).filter_map(|_| alteration.any_clause()).unzip();
        let definition = Some(alteration.definition).filter(|it| *it != table.definition)?;
        // An index that is dropped and added again counts as unchanged, or as renamed.
        let is_replaced = |old: &Index| {
            let mut others = definition.indexes.iter().filter(|it| it.identity != old.identity);
            !definition.indexes.contains(old) && others.any(|new| new.parts == old.parts)
        };
        if table.definition.indexes.iter().any(is_replaced) {
            return None;
        }
        kinds.extend((clauses.len() > 1).then_some("several clauses"));
        let sql = format!("ALTER TABLE {} {}", definition.name, clauses.join(", "));
        Some(Statement { sql, action: Action::Alter(identity, definition), kinds })
    }

    /// Mostly of a recent change. The runner adds the change's id to the text.
    fn on_history(&mut self, database: &Database, purges: bool) -> Option<Statement> {
        let reach = [1, 3, 6, 20][self.below(4)];
        let age = self.below(reach);
        let number = database.history.len().checked_sub(age + 1)?;
        let change = &database.history[number];
        if purges {
            let sql = "PURGE SCHEMA CHANGE".to_owned();
            return Some(Statement { sql, action: Action::Purge(number), kinds: vec!["purge"] });
        }
        let mut kinds = vec![change.kind_of_undo()];
        kinds.extend((age > 2).then_some("undo an old change"));
        kinds.extend(change.is_undo.then_some("undo an undo"));
        Some(Statement { sql: "UNDO SCHEMA CHANGE".into(), action: Action::Undo(number), kinds })
    }

    fn insertion(&mut self, table: &Table, count: usize) -> Write {
        let mut columns = table.definition.columns.clone();
        let is_plain = count > 2;
        columns.retain(|column| {
            let is_needed = is_plain || column.default_for(0).is_none();
            let is_given = self.random.random_ratio(if is_needed { 49 } else { 30 }, 50);
            column.identity == ID || (is_given && column.source != Source::Generated)
        });
        let may_repeat = !is_plain && self.random.random_ratio(1, 10);
        let is_free = |id: &i64| may_repeat || table.rows.iter().all(|row| row.id() != *id);
        let mut ids = (1..self.id_limit).filter(is_free).choose_multiple(&mut self.random, count);
        ids.extend(ids.is_empty().then_some(0));
        let row = |id| {
            let value = |column: &Column| match column.identity == ID || is_plain {
                true => Value::Number(id),
                false => self.value(column, id),
            };
            columns.iter().map(value).collect()
        };
        let rows = ids.into_iter().map(row).collect();
        Write::Insert { columns: columns.into_iter().map(|column| column.name).collect(), rows }
    }

    fn update(&mut self, table: &Table, filter: Filter) -> Write {
        let column = table.definition.columns.choose(&mut self.random).unwrap();
        let value = match filter {
            Filter::Id(_) if column.identity == ID => {
                Some(Value::Number(self.random.random_range(1..self.id_limit)))
            }
            Filter::Id(id) => Some(self.value(column, id)),
            Filter::MultipleOf(5) if column.identity != ID => Some(self.value(column, 0)),
            // This makes a column fit for most changes again.
            Filter::MultipleOf(_) => None,
        };
        Write::Update { filter, column: column.name.clone(), value }
    }

    fn value(&mut self, column: &Column, id: i64) -> Value {
        match self.below(10) {
            0 => Value::Null,
            1 | 2 if column.data_type.is_text() => Value::Text(format!("0{id}")),
            3 | 4 if column.data_type.is_text() => {
                Value::Text(ODD_TEXTS[self.below(ODD_TEXTS.len())].into())
            }
            3 => Value::Number(ODD_NUMBERS[self.below(ODD_NUMBERS.len())]),
            5 => Value::Number(id),
            _ => Value::Number(self.random.random_range(0..self.id_limit)),
        }
    }
}
