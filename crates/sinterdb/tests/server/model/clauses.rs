//! Random clauses of ALTER TABLE, each with what it makes of the definition.
//!
//! No two clauses of a statement touch the same column or index, so their order decides nothing.
//! Names come from small pools, and sometimes clash.

use rand::prelude::*;

use super::definition::*;
use super::statements::Generator;

const MAX_COLUMNS: usize = 7;
const MAX_INDEXES: usize = 5;

const fn varchar(length: usize, ignores_case: bool) -> Type {
    Type::Varchar { length, ignores_case }
}

/// The numbers, and the texts of each collation, from the narrowest.
const TYPES: [Type; 8] = [
    Type::TinyInt,
    Type::Int,
    Type::BigInt,
    Type::Decimal,
    varchar(3, true),
    varchar(12, true),
    varchar(3, false),
    varchar(12, false),
];

/// A clause's kind and text.
type Clause = (&'static str, String);

pub struct Alteration<'a> {
    pub generator: &'a mut Generator,
    pub definition: Definition,
    touched: Vec<Identity>,
}

impl<'a> Alteration<'a> {
    pub fn new(generator: &'a mut Generator, definition: Definition) -> Self {
        Self { generator, definition, touched: Vec::new() }
    }

    pub fn any_clause(&mut self) -> Option<Clause> {
        match self.random().random_range(0..26) {
            0..4 => self.add_column(),
            4..7 => self.drop_column(),
            7 => self.rename_column(),
            8 => self.move_column(),
            9 => self.set_default(),
            10..14 => self.retype(),
            14 => self.toggle_null(),
            15..19 => self.add_index(),
            19..22 => self.edit_index(),
            22 => self.replace_primary_key(),
            23 => self.add_check(),
            24 => self.add_foreign_key(),
            _ => self.drop_constraint(),
        }
    }

    pub fn add_column(&mut self) -> Option<Clause> {
        let name = self.name('c', |it| it.columns.iter().map(|it| it.name.clone()).collect());
        let (identity, nullable) = (self.generator.identity(), self.random().random());
        let mut data_type = *[TYPES.choose(self.random())?, &Type::Int][self.generator.below(2)];
        let source = match self.generator.below(8) {
            0 => Source::Expression,
            1 => Source::Generated,
            2..5 => Source::Nothing,
            _ => Source::Constant(data_type.take(&Value::Number(3)).ok()?),
        };
        if matches!(source, Source::Expression | Source::Generated) {
            data_type = Type::BigInt;
        }
        let column = Column { identity, name, data_type, nullable, source };
        (self.definition.columns.len() < MAX_COLUMNS).then_some(())?;
        self.touched.push(identity);
        let kind = if column.is_computed() { "add a computed column" } else { "add a column" };
        Some((kind, format!("ADD {}{}", column.sql(), self.place(column))))
    }

    fn drop_column(&mut self) -> Option<Clause> {
        let uses = |index: &Index, column| index.parts.iter().any(|part| part.column == column);
        let Column { identity, name, .. } = self.take_column(|it| it.identity != ID)?;
        let definition = &mut self.definition;
        let users = definition.indexes.iter().filter(|index| uses(index, identity));
        self.touched.extend(users.map(|index| index.identity));
        definition.columns.retain(|column| column.identity != identity);
        for index in &mut definition.indexes {
            index.parts.retain(|part| part.column != identity);
        }
        definition.indexes.retain(|index| !index.parts.is_empty());
        definition.constraints.retain(|it| it.column != identity || it.rule == Rule::HasParent);
        Some(("drop a column", format!("DROP {name}")))
    }

    fn rename_column(&mut self) -> Option<Clause> {
        let mut column = self.take_column(|column| column.identity != ID)?;
        let is_checked =
            |it: &Constraint| it.column == column.identity && it.rule != Rule::HasParent;
        (!self.definition.constraints.iter().any(is_checked)).then_some(())?;
        let name = self.name('c', |it| it.columns.iter().map(|it| it.name.clone()).collect());
        let sql = format!("RENAME COLUMN {} TO {name}", column.name);
        column.name = name;
        self.put(column);
        Some(("rename a column", sql))
    }

    fn move_column(&mut self) -> Option<Clause> {
        let column = self.take_column(|_| true)?;
        Some(("move a column", format!("MODIFY {}{}", column.sql(), self.place(column))))
    }

    fn set_default(&mut self) -> Option<Clause> {
        let column = self.take_column(|column| column.identity != ID && !column.is_computed())?;
        let value = column.data_type.take(&Value::Number(self.random().random_range(0..9))).ok()?;
        let sql = format!("ALTER {} SET DEFAULT {value}", column.name);
        self.put(Column { source: Source::Constant(value), ..column });
        Some(("set a default", sql))
    }

    fn retype(&mut self) -> Option<Clause> {
        let mut column = self.take_column(|column| !column.is_computed())?;
        let choices = if column.identity == ID { &TYPES[1..4] } else { &TYPES[..] };
        let (from, to) = (column.data_type, *choices.choose(self.random())?);
        let rank = |data_type| TYPES.iter().position(|it| *it == data_type);
        let kind = match (from.collation(), to.collation()) {
            (Some(from), Some(to)) if from != to => "change a collation",
            (old, new) if old == new && rank(from) < rank(to) => "widen a type",
            (old, new) if old == new && rank(from) > rank(to) => "narrow a type",
            // The model does not read or write '7.00'.
            _ if from == to || from == Type::Decimal || to == Type::Decimal => return None,
            _ => "convert a type",
        };
        column.data_type = to;
        if let Source::Constant(value) = &column.source {
            column.source = Source::Constant(to.take(value).ok()?);
        }
        for part in self.definition.indexes.iter_mut().flat_map(|index| &mut index.parts) {
            part.prefix.take_if(|_| part.column == column.identity && !to.is_text());
        }
        Some((kind, self.modify(column)))
    }

    fn toggle_null(&mut self) -> Option<Clause> {
        let column = self.take_column(|column| column.identity != ID && !column.is_computed())?;
        let kind = if column.nullable { "forbid NULL" } else { "allow NULL" };
        Some((kind, self.modify(Column { nullable: !column.nullable, ..column })))
    }

    pub fn add_index(&mut self) -> Option<Clause> {
        (self.definition.indexes.len() < MAX_INDEXES).then_some(())?;
        let name = self.name('i', |it| it.indexes.iter().map(|it| it.name.clone()).collect());
        let parts: Vec<_> = (0..=self.generator.below(2)).filter_map(|_| self.part()).collect();
        (!parts.is_empty()).then_some(())?;
        let unique = self.random().random_ratio(2, 5);
        let sql = format!("ADD {} {name}", if unique { "UNIQUE" } else { "INDEX" });
        let kind = if unique { "add a unique key" } else { "add an index" };
        Some((kind, format!("{sql} ({})", self.push_index(name, parts, unique))))
    }

    fn edit_index(&mut self) -> Option<Clause> {
        let position = self.take_index(|index| index.name != PRIMARY)?;
        let name = self.name('i', |it| it.indexes.iter().map(|it| it.name.clone()).collect());
        let index = &mut self.definition.indexes[position];
        Some(match self.generator.below(4) {
            0 => {
                let old = std::mem::replace(&mut index.name, name);
                ("rename an index", format!("RENAME INDEX {old} TO {}", index.name))
            }
            // A unique key may stand in for the primary key, which cannot be hidden.
            1 if !index.unique => {
                index.visible = !index.visible;
                let visibility = if index.visible { "VISIBLE" } else { "INVISIBLE" };
                ("hide an index", format!("ALTER INDEX {} {visibility}", index.name))
            }
            _ => {
                let index = self.definition.indexes.remove(position);
                ("drop an index", format!("DROP INDEX {}", index.name))
            }
        })
    }

    fn replace_primary_key(&mut self) -> Option<Clause> {
        let mut clauses = Vec::new();
        let mut old = None;
        if self.definition.primary_key().is_some() {
            let position = self.take_index(|index| index.name == PRIMARY)?;
            old = Some(self.definition.indexes.remove(position).parts);
            clauses.push("DROP PRIMARY KEY".to_owned());
            if self.random().random_ratio(1, 4) {
                return Some(("drop the primary key", clauses.concat()));
            }
        }
        let first = self.take_column(|column| column.identity != ID && !column.is_computed());
        let first = first.filter(|_| self.random().random());
        let columns = first.iter().map(|column| column.identity).chain([ID]);
        let part = |column| Part { column, prefix: None, descending: self.random().random() };
        let mut parts: Vec<_> = columns.map(part).collect();
        parts[0].descending ^= old.as_ref() == Some(&parts);
        first.into_iter().for_each(|column| self.put(Column { nullable: false, ..column }));
        clauses.push(format!("ADD PRIMARY KEY ({})", self.push_index(PRIMARY.into(), parts, true)));
        Some(("replace the primary key", clauses.join(", ")))
    }

    fn add_check(&mut self) -> Option<Clause> {
        let column = self.take_column(|column| column.identity != ID)?;
        let limit = self.random().random_range(3..8);
        let start = self.constrain(&column, Rule::ShorterThan(limit));
        Some(("add a check", format!("{start} CHECK (CHAR_LENGTH({}) < {limit})", column.name)))
    }

    fn add_foreign_key(&mut self) -> Option<Clause> {
        let definition = self.definition.clone();
        let column =
            self.take_column(|it| it.identity != ID && definition.can_refer_by(it.identity))?;
        let serving = definition.indexes.iter().filter(|it| it.parts[0].column == column.identity);
        // For a descending one, MySQL adds an index of its own.
        serving.clone().find(|index| !index.parts[0].descending)?;
        self.touched.extend(serving.map(|index| index.identity));
        let start = self.constrain(&column, Rule::HasParent);
        let sql = format!("{start} FOREIGN KEY ({}) REFERENCES parent (id)", column.name);
        Some(("add a foreign key", sql))
    }

    fn drop_constraint(&mut self) -> Option<Clause> {
        let constraints = self.definition.constraints.iter();
        let position = constraints.into_iter().position(|it| !self.touched.contains(&it.column))?;
        let Constraint { name, column, rule } = self.definition.constraints.remove(position);
        self.touched.push(column);
        let what = if rule == Rule::HasParent { "FOREIGN KEY" } else { "CHECK" };
        Some(("drop a constraint", format!("DROP {what} {name}")))
    }

    fn random(&mut self) -> &mut StdRng {
        &mut self.generator.random
    }

    /// One that is free, most of the time.
    fn name(&mut self, letter: char, taken: fn(&Definition) -> Vec<String>) -> String {
        let (taken, may_clash) = (taken(&self.definition), self.random().random_ratio(1, 12));
        loop {
            let name = format!("{letter}{}", self.generator.below(10));
            if may_clash || !taken.contains(&name) {
                return name;
            }
        }
    }

    fn take_column(&mut self, suits: impl Fn(&Column) -> bool) -> Option<Column> {
        let free = self.definition.columns.iter().filter(|it| !self.touched.contains(&it.identity));
        let column = free.filter(|it| suits(it)).choose(&mut self.generator.random)?.clone();
        self.touched.push(column.identity);
        Some(column)
    }

    /// Returns its position.
    fn take_index(&mut self, suits: impl Fn(&Index) -> bool) -> Option<usize> {
        let indexes = self.definition.indexes.iter().enumerate();
        let free = indexes.filter(|(_, it)| !self.touched.contains(&it.identity) && suits(it));
        let (position, index) = free.choose(&mut self.generator.random)?;
        self.touched.push(index.identity);
        self.touched.extend(index.parts.iter().map(|part| part.column));
        Some(position)
    }

    fn put(&mut self, column: Column) {
        let position = self.definition.position(column.identity).unwrap();
        self.definition.columns[position] = column;
    }

    fn modify(&mut self, column: Column) -> String {
        let sql = format!("MODIFY {}", column.sql());
        self.put(column);
        sql
    }

    /// Puts the column first or after another, and returns the words for that.
    fn place(&mut self, column: Column) -> String {
        self.definition.columns.retain(|it| it.identity != column.identity);
        let previous = self.take_column(|_| true).filter(|_| self.random().random_ratio(3, 4));
        let position = previous.as_ref().and_then(|it| self.definition.position(it.identity));
        self.definition.columns.insert(position.map_or(0, |position| position + 1), column);
        previous.map_or(" FIRST".to_owned(), |previous| format!(" AFTER {}", previous.name))
    }

    fn part(&mut self) -> Option<Part> {
        let column = self.take_column(|_| true)?;
        let prefix = (column.data_type.is_text() && self.random().random_ratio(1, 3)).then_some(2);
        Some(Part { column: column.identity, prefix, descending: self.random().random_ratio(1, 4) })
    }

    /// Returns the text of its parts.
    fn push_index(&mut self, name: String, parts: Vec<Part>, unique: bool) -> String {
        let index =
            Index { identity: self.generator.identity(), name, parts, unique, visible: true };
        let sql = self.definition.parts_sql(&index);
        self.touched.push(index.identity);
        self.definition.indexes.push(index);
        sql
    }

    /// Returns the start of the clause.
    fn constrain(&mut self, column: &Column, rule: Rule) -> String {
        let name = format!("k{:05}", self.generator.identity());
        let sql = format!("ADD CONSTRAINT {name}");
        self.definition.constraints.push(Constraint { name, column: column.identity, rule });
        sql
    }
}
