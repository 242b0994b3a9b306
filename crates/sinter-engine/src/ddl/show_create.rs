//! The statements that SHOW CREATE prints. Clients parse them, so the layout is MySQL's exactly.

use sinter_catalog::{
    Catalog, Check, Column, ColumnDefault, ConstraintState, Database, Index, IndexMethod,
    IndexState, Sequence, StoredExpr, Table, TextParser, View, Visibility,
};
use sinter_sql::ast::{Expr, Literal};
use sinter_sql::{parse_expression, quote_identifier, quote_string};
use sinter_types::{Charset, Collation, DataType, SqlMode, StringForm, Value, text_of};

use super::functional::element_cast;
use super::index::{PRIMARY, ROW_ID_KEY};
use crate::foreign_key_text;
use crate::sequence::next_id;
use crate::state::State;

pub fn database(database: &Database, if_not_exists: bool, state: &State) -> String {
    let guard = if if_not_exists { "/*!32312 IF NOT EXISTS*/ " } else { "" };
    let (name, charset) = (quoted(&database.name, state), database.collation.charset());
    let collation = default_collation(" COLLATE ", database.collation);
    format!(
        "CREATE DATABASE {guard}{name} /*!40100 DEFAULT CHARACTER SET {charset}{collation} */ \
         /*!80016 DEFAULT ENCRYPTION='N' */"
    )
}

pub fn table(table: &Table, state: &State) -> String {
    table_in(&state.engine.store.catalog(), table, state)
}

pub(super) fn table_in(catalog: &Catalog, table: &Table, state: &State) -> String {
    let columns = table.columns.iter().filter(|column| column.is_declared());
    let indexes = table.indexes.iter();
    let indexes = indexes.filter(|it| it.state == IndexState::Ready && it.name != ROW_ID_KEY);
    let (own, plain): (Vec<_>, Vec<_>) = indexes.partition(|it| table.is_beyond_mysql(it));
    let mut columns: Vec<_> = columns.map(|column| column_line(column, table, state)).collect();
    // On lines of their own, clients could not parse these.
    if let Some(last) = columns.last_mut() {
        for index in own {
            *last += &sinter_only(&format!(", {}", sharded_index_line(index, table, state)));
        }
    }
    let plain_line = |index: &Index| {
        let shard_key = shard_by(index, table, state).filter(|_| index.name != PRIMARY);
        index_line(index, table, state) + &shard_key.as_deref().map(sinter_only).unwrap_or_default()
    };
    let lines: Vec<_> = (columns.into_iter())
        .chain(plain.into_iter().map(plain_line))
        .chain(foreign_key_lines(table, catalog, state))
        .chain(table.checks.iter().map(|check| check_line(check, state)))
        .collect();
    let next_id = next_id(table, &*state.engine.store);
    let sequence =
        table.sequence.map(|it| sinter_only(&format!("SEQUENCE {}", sequence_clauses(&it))));
    let body =
        table.body().map(|(_, it)| sinter_only(&format!("PROPERTIES={}", quoted(&it.name, state))));
    let shard_key = table.index_named(PRIMARY).and_then(|it| shard_by(it, table, state));
    let shard_key = shard_key.as_deref().map(sinter_only);
    let kind = if table.is_private() { "TEMPORARY TABLE" } else { "TABLE" };
    format!(
        "CREATE {kind} {} (\n  {}\n) ENGINE=InnoDB{} DEFAULT CHARSET={}{}{}{}",
        quoted(&table.name, state),
        lines.join(",\n  "),
        next_id.filter(|&id| id > 1).map(|id| format!(" AUTO_INCREMENT={id}")).unwrap_or_default(),
        table.collation.charset(),
        default_collation(" COLLATE=", table.collation),
        comment(" COMMENT=", &table.comment),
        sequence.into_iter().chain(body).chain(shard_key).collect::<String>(),
    )
}

pub(super) fn sharded_index_line(index: &Index, table: &Table, state: &State) -> String {
    let shard_key = shard_by(index, table, state).map(|it| format!(" {it}"));
    index_line(index, table, state) + &shard_key.unwrap_or_default()
}

fn shard_by(index: &Index, table: &Table, state: &State) -> Option<String> {
    let columns =
        index.parts.iter().take(index.shard_parts).filter_map(|it| table.column(it.column));
    let names: Vec<_> = columns.map(|(_, column)| quoted(&column.name, state)).collect();
    (!names.is_empty()).then(|| format!("SHARD BY ({})", names.join(",")))
}

pub fn sequence(table: &Table, sequence: &Sequence, state: &State) -> String {
    let (name, clauses) = (quoted(&table.name, state), sequence_clauses(sequence));
    format!("CREATE SEQUENCE {name} {clauses} NOCYCLE{}", comment(" COMMENT=", &table.comment))
}

/// A clause that MySQL passes over. One that would end its own comment stays bare, so that MySQL
/// refuses it rather than runs a part of it.
fn sinter_only(clause: &str) -> String {
    if clause.contains("*/") { format!(" {clause}") } else { format!(" /*S! {clause} */") }
}

fn quoted(name: &str, state: &State) -> String {
    if state.context.sql_mode.contains(SqlMode::ANSI_QUOTES) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        quote_identifier(name).to_string()
    }
}

fn comment(keyword: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{keyword}{}", quote_string(text)) }
}

/// That of utf8mb4 is always named, because versions of MySQL differ on its default.
fn default_collation(keyword: &str, collation: Collation) -> String {
    let charset = collation.charset();
    let implied = charset != Charset::Utf8mb4 && charset.default_collation() == collation;
    if implied { String::new() } else { format!("{keyword}{collation}") }
}

pub(super) fn column_line(column: &Column, table: &Table, state: &State) -> String {
    let mut line = format!("{} {}", quoted(&column.name, state), column.data_type);
    line += &encoding(column, table.collation);
    if let Some(generated) = &column.generated {
        let kind = if generated.stored { "STORED" } else { "VIRTUAL" };
        line += &format!(" GENERATED ALWAYS AS ({}) {kind}", expression(&generated.expression));
    }
    if !column.nullable {
        line += " NOT NULL";
    } else if matches!(column.data_type, DataType::Timestamp { .. }) {
        line += " NULL";
    }
    if let Some(default) = default_beyond_mysql(column, table) {
        line += &sinter_only(&format!("DEFAULT ({default:#})"));
    } else if let Some(default) = default(column, state) {
        line += &format!(" DEFAULT {default}");
    }
    if column.on_update_now {
        line += &format!(" ON UPDATE {}", current_timestamp(column));
    }
    if column.auto_increment {
        line += " AUTO_INCREMENT";
    }
    if column.visibility == Visibility::Invisible {
        line += " /*!80023 INVISIBLE */";
    }
    line + &comment(" COMMENT ", &column.comment)
}

fn encoding(column: &Column, inherited: Collation) -> String {
    let collation = column.data_type.collation();
    let has_members = matches!(column.data_type, DataType::Enum { .. } | DataType::Set { .. });
    if collation == Collation::Binary && !has_members {
        String::new()
    } else if column.names_collation || collation != inherited {
        format!(" CHARACTER SET {} COLLATE {collation}", collation.charset())
    } else if collation != collation.charset().default_collation() {
        format!(" COLLATE {collation}")
    } else {
        String::new()
    }
}

/// Strings are marked with their character set, so that any client reads them the same way.
pub fn expression(stored: &StoredExpr) -> String {
    parse_expression(&stored.sql).map_or_else(|_| stored.sql.clone(), |expr| format!("{expr:#}"))
}

/// The expression that a hidden column holds for an index.
pub fn indexed_expression(column: &Column) -> Option<String> {
    let generated = column
        .generated
        .as_ref()
        .filter(|_| column.is_index_expression() && !column.is_property())?;
    let text = expression(&generated.expression);
    Some(match column.is_array {
        true => {
            let element_type = element_cast(&column.data_type).to_string().replace(',', ", ");
            format!("cast({text} as {element_type} array)")
        }
        false => text,
    })
}

/// An expression as `information_schema` has it.
pub fn escaped(expression: &str) -> String {
    expression.replace('\\', "\\\\").replace('\'', "\\'")
}

pub fn current_timestamp(column: &Column) -> String {
    match column.data_type.scale() {
        0 => "CURRENT_TIMESTAMP".to_owned(),
        digits => format!("CURRENT_TIMESTAMP({digits})"),
    }
}

/// Sequences of the table's own database go without it, so that a dump can be restored elsewhere.
pub(super) fn default_beyond_mysql(column: &Column, table: &Table) -> Option<Expr> {
    let ColumnDefault::Expression(stored) = &column.default else { return None };
    let mut default = parse_expression(&stored.sql).ok()?;
    default.rename_sequences(&|name| drop(name.database.take_if(|it| *it == table.database)));
    let is_beyond = default.any(&mut |node| match node {
        Expr::Call(call) => call.name == "uuid_v7",
        other => matches!(other, Expr::SequenceCall(_)),
    });
    is_beyond.then_some(default)
}

fn default(column: &Column, state: &State) -> Option<String> {
    if column.generated.is_some() || column.auto_increment {
        return None;
    }
    Some(match (&column.default, &column.data_type) {
        (ColumnDefault::None, _)
        | (ColumnDefault::Value(_), DataType::String { form: StringForm::Large, .. }) => {
            return None;
        }
        (ColumnDefault::Now, _) => current_timestamp(column),
        (ColumnDefault::Expression(stored), _) => format!("({})", expression(stored)),
        (ColumnDefault::Value(Value::Null), _) => "NULL".to_owned(),
        (ColumnDefault::Value(Value::Int(bits)), DataType::Bit { .. }) => format!("b'{bits:b}'"),
        (ColumnDefault::Value(value), data_type) => {
            let bytes = text_of(value, data_type, &state.context.time_zone);
            match Charset::Utf8mb3.decode(&bytes) {
                Ok(text) => quote_string(&text).to_string(),
                Err(_) => Literal::Hex(bytes.to_vec()).to_string(),
            }
        }
    })
}

pub(super) fn index_line(index: &Index, table: &Table, state: &State) -> String {
    let heading = match (index.name.as_str(), index.unique) {
        (PRIMARY, _) => "PRIMARY KEY".to_owned(),
        (name, true) => format!("UNIQUE KEY {}", quoted(name, state)),
        (name, false) if index.is_ordered() => format!("KEY {}", quoted(name, state)),
        (name, false) => format!("{} KEY {}", index.method.name(), quoted(name, state)),
    };
    let parts = index.parts.iter().filter_map(|part| {
        let (_, column) = table.column(part.column)?;
        let column = match indexed_expression(column) {
            Some(expression) => format!("({expression})"),
            None => quoted(&column.name, state),
        };
        let prefix = part.prefix.map(|length| format!("({length})")).unwrap_or_default();
        Some(format!("{column}{prefix}{}", if part.descending { " DESC" } else { "" }))
    });
    // Comments do not nest.
    let is_in_comment = table.is_beyond_mysql(index);
    let option = match (index.method, index.method.parser(), is_in_comment) {
        (IndexMethod::Async, ..) => " ASYNC",
        (_, Some(TextParser::Ngram), true) => " WITH PARSER ngram",
        (_, Some(TextParser::Ngram), false) => " /*!50100 WITH PARSER `ngram` */ ",
        _ => "",
    };
    let invisibility = match (index.visible, is_in_comment) {
        (true, _) => "",
        (false, true) => " INVISIBLE",
        (false, false) => " /*!80000 INVISIBLE */",
    };
    format!(
        "{heading} ({}){}{invisibility}{option}",
        parts.collect::<Vec<_>>().join(","),
        comment(" COMMENT ", &index.comment),
    )
}

fn foreign_key_lines(table: &Table, catalog: &Catalog, state: &State) -> Vec<String> {
    // The keys and the names of their parents must come from one version.
    let table = catalog.table_by_id(table.id).map_or(table, AsRef::as_ref);
    let keys = table.foreign_keys.iter().filter(|key| key.state == ConstraintState::Ready);
    keys.map(|key| foreign_key_text::describe(table, key, catalog, |name| quoted(name, state)))
        .collect()
}

pub(super) fn check_line(check: &Check, state: &State) -> String {
    let (name, condition) = (quoted(&check.name, state), expression(&check.condition));
    let enforcement = if check.enforced { "" } else { " /*!80016 NOT ENFORCED */" };
    format!("CONSTRAINT {name} CHECK ({condition}){enforcement}")
}

/// The clauses that define the sequence.
pub fn sequence_clauses(sequence: &Sequence) -> String {
    let Sequence { start, increment, min, max, cache, .. } = sequence;
    format!(
        "START WITH {start} MINVALUE {min} MAXVALUE {max} INCREMENT BY {increment} CACHE {cache}"
    )
}

/// The statement that SHOW CREATE VIEW gives.
pub fn view(view: &View, state: &State) -> String {
    let is_at_home = state.database.as_ref() == Some(&view.database);
    let mut name = quote_identifier(&view.name).to_string();
    if !is_at_home {
        name = format!("{}.{name}", quote_identifier(&view.database));
    }
    if !view.column_names.is_empty() {
        let columns: Vec<_> =
            view.column_names.iter().map(|it| quote_identifier(it).to_string()).collect();
        name = format!("{name} ({})", columns.join(","));
    }
    let query = view.local_query.as_ref().filter(|_| is_at_home).unwrap_or(&view.query);
    let check = view.check_option.map(|option| format!(" WITH {} CHECK OPTION", option.name()));
    format!(
        "CREATE ALGORITHM={} DEFINER={}@{} SQL SECURITY {} VIEW {name} AS {query}{}",
        view.algorithm.name(),
        quote_identifier(&view.definer.user),
        quote_identifier(&view.definer.host),
        view.security(),
        check.unwrap_or_default(),
    )
}
