//! Tables about the server itself: character sets, sessions, variables and counters.

use std::sync::Arc;

use sinter_sql::ast::VariableScope::{self, Global, Session};
use sinter_types::{Charset, Collation};

use super::declaration::*;
use super::{ENGINE, Listing};
use crate::process::{Activity, Process};
use crate::system_database::PERFORMANCE_SCHEMA;
use crate::variables;

system_table! {
    CHARACTER_SETS for charset in charsets {
        CHARACTER_SET_NAME: WORD => charset.name();
        DEFAULT_COLLATE_NAME: WORD => charset.default_collation().name();
        DESCRIPTION: varchar(2048) => charset.description();
        MAXLEN: INT_UNSIGNED => u64::from(charset.max_bytes_per_char());
    }
}

system_table! {
    COLLATIONS for collation in collations {
        COLLATION_NAME: WORD => collation.name();
        CHARACTER_SET_NAME: WORD => collation.charset().name();
        ID: BIGINT_UNSIGNED => u64::from(collation.id());
        IS_DEFAULT: varchar(3) =>
            if collation.charset().default_collation() == collation { "Yes" } else { "" };
        IS_COMPILED: varchar(3) => "Yes";
        SORTLEN: INT_UNSIGNED => sort_length(collation);
        PAD_ATTRIBUTE: one_of(&["PAD SPACE", "NO PAD"]) =>
            if collation.pads_space() { "PAD SPACE" } else { "NO PAD" };
    }
}

system_table! {
    COLLATION_CHARACTER_SET_APPLICABILITY for collation in collations {
        COLLATION_NAME: WORD => collation.name();
        CHARACTER_SET_NAME: WORD => collation.charset().name();
    }
}

system_table! {
    ENGINES for name in engines {
        ENGINE: WORD => name;
        SUPPORT: varchar(8) => "DEFAULT";
        COMMENT: varchar(80) => "Sinter's storage, with transactions and row-level locking";
        TRANSACTIONS: varchar(3).or_null() => "YES";
        XA: varchar(3).or_null() => "NO";
        SAVEPOINTS: varchar(3).or_null() => "YES";
    }
}

system_table! {
    KEYWORDS for (word, is_reserved) in (|_| sinter_sql::keywords()) {
        WORD: unicode(128).or_null() => word;
        RESERVED: INT.or_null() => is_reserved;
    }
}

system_table! {
    PROCESSLIST for (process, activity) in processes {
        ID: BIGINT_UNSIGNED => u64::from(process.id);
        USER: varchar(32) =>
            if activity.user.is_empty() { "unauthenticated user" } else { &activity.user };
        HOST: varchar(261) => process.peer.to_string();
        DB: WORD.or_null() => activity.database.as_deref();
        COMMAND: varchar(16) => match (activity.user.is_empty(), activity.sql.is_empty()) {
            (true, _) => "Connect",
            _ if activity.log_reader.is_some() => "Binlog Dump",
            (false, true) => "Sleep",
            (false, false) => "Query",
        };
        TIME: INT => activity.since.elapsed().as_secs();
        STATE: WORD.or_null() => match activity.stage {
            Some(stage) => stage.to_string(),
            None if activity.sql.is_empty() => String::new(),
            None => "executing".to_owned(),
        };
        INFO: varchar(65_535).or_null() => activity.shown_sql();
    }
}

/// Declares a table of `performance_schema` that has a name and a value in each row.
macro_rules! variable_table {
    ($table:ident, $name:literal, $list:ident, $scope:expr) => {
        system_table! {
            $table as PERFORMANCE_SCHEMA, $name,
            for (name, value) in (|listing| $list(listing, $scope)) {
                VARIABLE_NAME: unicode(64) => name;
                VARIABLE_VALUE: unicode(1024).or_null() => value;
            }
        }
    };
}

variable_table!(GLOBAL_STATUS, "global_status", status, Global);
variable_table!(GLOBAL_VARIABLES, "global_variables", system_variables, Global);
variable_table!(SESSION_STATUS, "session_status", status, Session);
variable_table!(SESSION_VARIABLES, "session_variables", system_variables, Session);

fn charsets(_: &Listing) -> impl Iterator<Item = Charset> {
    let mut charsets = Charset::ALL;
    charsets.sort_by_key(|charset| charset.name());
    charsets.into_iter()
}

fn collations(_: &Listing) -> impl Iterator<Item = Collation> {
    let mut collations = Collation::ALL;
    collations.sort_by_key(|collation| collation.name());
    collations.into_iter()
}

/// The factor by which MySQL expects a string to grow when it becomes a sort key.
fn sort_length(collation: Collation) -> u64 {
    match collation {
        Collation::Utf8mb4_0900AiCi => 0,
        Collation::Utf8mb4UnicodeCi
        | Collation::Utf8mb4Unicode520Ci
        | Collation::Utf8mb3UnicodeCi => 8,
        _ => 1,
    }
}

fn engines(_: &Listing) -> [&'static str; 1] {
    [ENGINE]
}

fn processes(listing: &Listing) -> Vec<(Arc<Process>, Activity)> {
    let with_activity = |process: Arc<Process>| {
        let activity = process.activity.lock().clone();
        (process, activity)
    };
    let all = listing.state.engine.processes.list().into_iter().map(with_activity);
    all.filter(|(_, activity)| listing.rights().sees_sessions_of(&activity.user)).collect()
}

fn system_variables(listing: &Listing, scope: VariableScope) -> Vec<(&'static str, String)> {
    variables::list(scope, listing.state)
}

fn status(listing: &Listing, scope: VariableScope) -> Vec<(&'static str, String)> {
    let engine = listing.state.engine;
    let processes = engine.processes.list();
    let running = processes.iter().filter(|process| process.is_in_statement());
    let questions = match scope {
        Global => engine.processes.questions(),
        Session => listing.state.process.activity.lock().questions,
    };
    let tls = listing.state.identity.tls;
    let mut status = vec![
        ("Queries", engine.processes.questions().to_string()),
        ("Questions", questions.to_string()),
        ("Ssl_cipher", tls.map_or("", |tls| tls.cipher).to_owned()),
        ("Ssl_version", tls.map_or("", |tls| tls.version).to_owned()),
        ("Threads_connected", processes.len().to_string()),
        ("Threads_running", running.count().to_string()),
        ("Uptime", engine.started.elapsed().as_secs().to_string()),
    ];
    status.extend(engine.cleaner.status().map(|(name, count)| (name, count.to_string())));
    if let Some(remote) = engine.store.remote() {
        let traffic = match scope {
            Global => remote.traffic(),
            Session => remote.traffic_of_thread(),
        };
        status.extend([
            ("Sinter_store_background_requests", traffic.background_requests.to_string()),
            ("Sinter_store_durable_round_trips", traffic.durable_round_trips.to_string()),
            ("Sinter_store_requests", traffic.requests.to_string()),
            ("Sinter_store_round_trips", traffic.round_trips.to_string()),
        ]);
    }
    status.sort();
    status
}
