//! When the log gets a statement as the user wrote it.

use sinter_catalog::CatalogEdit;
use sinter_store::{LoggedStatement, Sequel, Verb};
use sinter_types::Charset;

use super::{Script, lenient, permanent};
use crate::ddl::change::Change;
use crate::table_name::subject;

/// They start clauses that MySQL lacks or heeds where Sinter need not, or calls that a replica distrusts.
/// It might refuse the statement, or keep the table elsewhere. As a name, one only costs the user's spelling.
const DELICATE_WORDS: &[&str] = &[
    "ALGORITHM",
    "ASYNC",
    "AUTOEXTEND_SIZE",
    "COMPRESSION",
    "CONVERT",
    "DIRECTORY",
    "KEY_BLOCK_SIZE",
    "LOCK",
    "PROPERTIES",
    "RAND",
    "ROW_FORMAT",
    "SEARCH",
    "SEQUENCE",
    "SHARD",
    "SYSDATE",
    "TABLESPACE",
    "UUID",
    "UUID_SHORT",
    "VALIDATION",
];

/// The one statement that can stand for the whole of `script`.
pub fn statement(asked: &CatalogEdit, script: &Script, change: &Change) -> Option<Sequel> {
    let (state, underway) = (change.state, &change.state.schema_change);
    let rests_on_more =
        underway.is_undo() || underway.has_query() || underway.rests_on_session.get();
    // A literal may name the character set that its bytes are in.
    let is_utf8 =
        change.sql.is_ascii() || matches!(underway.charset, Charset::Utf8mb4 | Charset::Utf8mb3);
    let sql = str::from_utf8(change.sql).ok().filter(|sql| is_utf8 && is_plain(sql))?;
    if rests_on_more || script.is_delicate {
        return None;
    }
    let parts: Vec<_> = (script.sequels.iter())
        .filter_map(|it| if let Sequel::Run(statement) = it { Some(statement) } else { None })
        .collect();
    let mut effects: Vec<_> = parts.iter().flat_map(|it| it.effects.iter().cloned()).collect();
    effects.dedup();
    let named =
        effects.iter().find(|(_, it)| it.table.is_none()).map(|(_, it)| it.database.clone());
    if effects.is_empty() {
        // It may have set the next id, which is no part of a definition.
        let table = asked.tables().keys().find_map(|&id| permanent(script.after, id));
        let sets_next_id = words(sql).any(|word| word.eq_ignore_ascii_case("AUTO_INCREMENT"));
        effects.push((Verb::Alter, subject(table.filter(|_| sets_next_id)?)));
    }
    Some(Sequel::Run(LoggedStatement {
        sql: sql.to_owned(),
        effects,
        database: named.or_else(|| state.database.clone()),
        sql_mode: lenient(state.context.sql_mode).bits(),
        time_zone: parts.iter().find_map(|it| it.time_zone.clone()),
        now: state.context.now.unix_microseconds() as u64,
        connection_collation: state.settings().connection_collation,
        server_collation: state.settings().server_collation,
    }))
}

/// A statement may begin or end inside a comment that is run.
fn is_plain(sql: &str) -> bool {
    let is = |word: &str, wanted: &str| word.eq_ignore_ascii_case(wanted);
    let mut pairs = words(sql).zip(words(sql).skip(1));
    !sql.contains("/*!")
        && !sql.contains("/*S!")
        && sql.matches("/*").count() == sql.matches("*/").count()
        && words(sql).all(|word| !DELICATE_WORDS.iter().any(|it| is(word, it)))
        && pairs.all(|(first, second)| !is(first, "ENGINE") || is(second, "InnoDB"))
}

fn words(sql: &str) -> impl Iterator<Item = &str> {
    sql.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}
