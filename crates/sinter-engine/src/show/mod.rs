//! SHOW and DESCRIBE.
//!
//! Most forms are a query over a system table under other column names, which gives them LIKE and
//! WHERE. The query is built as a tree, so a name or a pattern is never read as SQL.

mod headings;
mod selection;

use std::sync::Arc;

use sinter_catalog::{Database, Privileges, View};
use sinter_sql::ast::{self, RowCount, ShowFilter, ShowSubject, VariableScope};
use sinter_types::errors::unsupported;
use sinter_types::{Collation, DataType, IntSize, Level, Result, Value};

use self::selection::Selection;
use crate::ddl::show_create;
use crate::errors::{self, wrong_kind};
use crate::report::Report;
use crate::state::State;
use crate::system::{ListedTable, Listing};
use crate::system_database::PERFORMANCE_SCHEMA;
use crate::system_table::Only;
use crate::{accounts, replication};

/// Without FULL, the process list shows this many characters of a statement.
const SHORT_SQL_CHARACTERS: u64 = 100;

pub enum Answer<'a> {
    Report(Report),
    /// Those of the binary log, which may be too many to gather. An empty name means the first file.
    Events {
        file: &'a str,
        offset: u64,
        limit: Option<ast::Limit>,
    },
    Query(Box<ast::Query>),
}

pub fn answer<'a>(show: &'a ast::Show, state: &State) -> Result<Answer<'a>> {
    if let Some(ShowFilter::Like(pattern)) = &show.filter {
        state.shown_pattern.replace(Some(pattern.clone()));
    }
    match &show.subject {
        ShowSubject::CreateDatabase { name, if_not_exists } => {
            create_database(name, *if_not_exists, state).map(Answer::Report)
        }
        ShowSubject::CreateTable(name) => create_table(name, state).map(Answer::Report),
        ShowSubject::CreateSequence(name) => create_sequence(name, state).map(Answer::Report),
        ShowSubject::CreateUser(account) => {
            accounts::show::create_user(account, state).map(Answer::Report)
        }
        ShowSubject::Grants(account) => accounts::show::grants(account, state).map(Answer::Report),
        ShowSubject::Privileges => Ok(Answer::Report(accounts::show::privileges())),
        ShowSubject::CreateView(name) => with_table(name, state, |table, listing| {
            let refusal =
                || wrong_kind(format_args!("{}.{}", table.database(), table.name()), "VIEW");
            create_view(table.view().ok_or_else(refusal)?, listing, state).map(Answer::Report)
        }),
        ShowSubject::Warnings { errors_only, limit } => {
            warnings(*errors_only, *limit, state).map(Answer::Report)
        }
        ShowSubject::WarningCount { errors_only } => {
            Ok(Answer::Report(warning_count(*errors_only, state)))
        }
        ShowSubject::BinaryLogs => replication::show::files(state).map(Answer::Report),
        ShowSubject::BinaryLogStatus => replication::show::status(state).map(Answer::Report),
        ShowSubject::BinlogEvents { file, position, limit } => Ok(Answer::Events {
            file: file.as_deref().unwrap_or_default(),
            offset: position.unwrap_or_default(),
            limit: *limit,
        }),
        ShowSubject::Replicas => replication::show::replicas(state).map(Answer::Report),
        ShowSubject::ReplicaStatus => Ok(Answer::Report(replication::show::replica_status())),
        ShowSubject::Feeds => replication::show::feeds(state).map(Answer::Report),
        ShowSubject::SchemaChanges { limit } => {
            let changes = Selection::of("SCHEMA_CHANGES", headings::SCHEMA_CHANGES);
            let query = changes.matching("STATEMENT").into_query(show.filter.as_ref());
            Ok(Answer::Query(Box::new(ast::Query { limit: *limit, ..query })))
        }
        _ => Ok(Answer::Query(Box::new(select(show, state)?.into_query(show.filter.as_ref())))),
    }
}

fn select(show: &ast::Show, state: &State) -> Result<Selection> {
    let with_pattern = |heading: String| match &show.filter {
        Some(ShowFilter::Like(pattern)) => format!("{heading} ({pattern})"),
        _ => heading,
    };
    let database_name = |name: &Option<String>| {
        let name = state.database_or_current(name.as_deref())?;
        find_database(name, state).map(|database| database.name)
    };
    let about_table = |selection: Selection, name| {
        with_table(name, state, |table, listing| {
            table.view().map(|view| listing.view_columns(view)).transpose()?;
            Ok(selection.only("TABLE_SCHEMA", table.database()).only("TABLE_NAME", table.name()))
        })
    };
    Ok(match &show.subject {
        ShowSubject::Databases => {
            Selection::of("SCHEMATA", &[("SCHEMA_NAME", &with_pattern("Database".to_owned()))])
        }
        ShowSubject::Tables { full, database } => {
            let database = database_name(database)?;
            let heading = with_pattern(format!("Tables_in_{database}"));
            let columns = [("TABLE_NAME", heading.as_str()), ("TABLE_TYPE", "Table_type")];
            Selection::of("TABLES", &columns[..=usize::from(*full)]).only("TABLE_SCHEMA", &database)
        }
        ShowSubject::TableStatus { database } => Selection::of("TABLES", headings::TABLE_STATUS)
            .only("TABLE_SCHEMA", &database_name(database)?),
        ShowSubject::Triggers { database } => Selection::of("TRIGGERS", headings::TRIGGERS)
            .only("TRIGGER_SCHEMA", &database_name(database)?)
            .matching("EVENT_OBJECT_TABLE"),
        ShowSubject::Events { database } => Selection::of("EVENTS", headings::EVENTS)
            .only("EVENT_SCHEMA", &database_name(database)?)
            .matching("EVENT_NAME"),
        ShowSubject::Columns { full, table } => {
            let columns = if *full { headings::FULL_COLUMNS } else { headings::COLUMNS };
            about_table(Selection::of("COLUMNS", columns), table)?
        }
        ShowSubject::Indexes { table } => {
            about_table(Selection::of("STATISTICS", headings::INDEXES), table)?
        }
        ShowSubject::Variables(VariableScope::Global) => variables("global_variables"),
        ShowSubject::Variables(VariableScope::Session) => variables("session_variables"),
        ShowSubject::Status(VariableScope::Global) => variables("global_status"),
        ShowSubject::Status(VariableScope::Session) => variables("session_status"),
        ShowSubject::ProcessList { full } => Selection::of("PROCESSLIST", headings::PROCESSES)
            .with_start_of("INFO", "Info", (!full).then_some(SHORT_SQL_CHARACTERS)),
        ShowSubject::CharacterSets => Selection::of("CHARACTER_SETS", headings::CHARACTER_SETS),
        ShowSubject::Collations => Selection::of("COLLATIONS", headings::COLLATIONS),
        ShowSubject::Engines => Selection::of("ENGINES", headings::ENGINES),
        ShowSubject::Plugins => Selection::of("PLUGINS", headings::PLUGINS),
        ShowSubject::RoutineStatus => {
            Selection::of("ROUTINES", headings::ROUTINES).matching("ROUTINE_NAME")
        }
        _ => return Err(unsupported("SHOW OPEN TABLES")),
    })
}

fn variables(table: &'static str) -> Selection {
    Selection::of(table, headings::VARIABLES).in_database(PERFORMANCE_SCHEMA)
}

fn find_database(name: &str, state: &State) -> Result<Database> {
    let only = Only { database: Some(name.to_owned()), table: None };
    Listing::new(state, &only).databases().pop().ok_or_else(|| errors::unknown_database(name))
}

fn with_table<T>(
    name: &ast::TableName,
    state: &State,
    describe: impl FnOnce(ListedTable, &Listing) -> Result<T>,
) -> Result<T> {
    let database = find_database(state.database_of(name)?, state)?.name;
    let only = Only { database: Some(database.clone()), table: Some(name.name.clone()) };
    state.describes_table.set(true);
    let listing = Listing::new(state, &only);
    describe(
        listing.tables().pop().ok_or_else(|| errors::unknown_table(database, &name.name))?,
        &listing,
    )
}

fn create_database(name: &str, if_not_exists: bool, state: &State) -> Result<Report> {
    let database = find_database(name, state)?;
    let statement = show_create::database(&database, if_not_exists, state);
    let row = vec![database.name.into(), statement.into()];
    Ok(Report::of_text(&["Database", "Create Database"], vec![row]))
}

fn create_table(name: &ast::TableName, state: &State) -> Result<Report> {
    with_table(name, state, |table, listing| {
        if let Some(view) = table.view() {
            return create_view(view, listing, state);
        }
        let table = table.stored().ok_or_else(|| unsupported("SHOW CREATE of a system table"))?;
        let row = vec![table.name.as_str().into(), show_create::table(table, state).into()];
        Ok(Report::of_text(&["Table", "Create Table"], vec![row]))
    })
}

fn create_sequence(name: &ast::TableName, state: &State) -> Result<Report> {
    with_table(name, state, |listed, _| {
        let refusal =
            || wrong_kind(format_args!("{}.{}", listed.database(), listed.name()), "SEQUENCE");
        let found = listed.stored().and_then(|table| Some((table, table.sequence?)));
        let (table, sequence) = found.ok_or_else(refusal)?;
        let row = [&table.name, &show_create::sequence(table, &sequence, state)]
            .map(|it| it.as_str().into());
        Ok(Report::of_text(&["Table", "Create Table"], vec![row.into()]))
    })
}

fn create_view(view: &Arc<View>, listing: &Listing, state: &State) -> Result<Report> {
    let catalog = state.engine.store.catalog();
    // SHOW CREATE TABLE comes here too, and has asked for less.
    let wanted = Privileges::SELECT | Privileges::SHOW_VIEW;
    state.identity.rights(&catalog).require_on_table(wanted, &view.database, &view.name)?;
    if let Err(error) = listing.view_columns(view) {
        state.context.warn(error);
    }
    let statement = show_create::view(view, state);
    let row =
        [&view.name, &statement, &view.client_charset, view.collation.name()].map(Value::from);
    let headings = ["View", "Create View", "character_set_client", "collation_connection"];
    Ok(Report::of_text(&headings, vec![row.into()]))
}

/// How many rows a LIMIT passes over, and how many it then wants.
pub fn skip_and_take(limit: Option<ast::Limit>) -> Result<(usize, usize)> {
    let number = |count: Option<RowCount>, absent: usize| match count {
        Some(RowCount::Literal(count)) => Ok(count.try_into().unwrap_or(usize::MAX)),
        Some(RowCount::Parameter(_)) => Err(unsupported("a parameter in the LIMIT of this SHOW")),
        None => Ok(absent),
    };
    Ok((number(limit.and_then(|it| it.offset), 0)?, number(limit.map(|it| it.count), usize::MAX)?))
}

fn warnings(errors_only: bool, limit: Option<ast::Limit>, state: &State) -> Result<Report> {
    let (skipped, wanted) = skip_and_take(limit)?;
    let rows = (state.context.warnings.list().into_iter())
        .filter(|(level, _)| !errors_only || *level == Level::Error)
        .skip(skipped)
        .take(wanted)
        .map(|(level, condition)| {
            let code = u64::from(condition.code());
            vec![level.to_string().into(), code.into(), condition.message().into()]
        });
    let columns = [
        ("Level", DataType::varchar(7, Collation::default())),
        ("Code", DataType::integer(IntSize::Regular, true)),
        ("Message", DataType::varchar(512, Collation::default())),
    ];
    Ok(Report::new(columns, rows.collect()))
}

fn warning_count(errors_only: bool, state: &State) -> Report {
    let warnings = &state.context.warnings;
    let (name, count): (_, Value) = if errors_only {
        let errors = warnings.list().into_iter().filter(|(level, _)| *level == Level::Error);
        ("@@session.error_count", errors.count().into())
    } else {
        ("@@session.warning_count", warnings.count().into())
    };
    Report::new([(name, DataType::BIGINT_UNSIGNED)], vec![vec![count]])
}
