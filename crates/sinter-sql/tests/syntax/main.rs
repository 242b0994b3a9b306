//! The parser and the printer, against the cases in the files beside this one.

mod limits;
mod mutation;

use sinter_sql::ast::{Expr, InsertSource, Literal, Statement};
use sinter_sql::{Dialect, Parser, parse_expression};
use sinter_types::{Charset, Result, SqlMode};

const STATEMENTS: &str = include_str!("statements.txt");

fn cases(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn parse_in(dialect: Dialect, sql: &[u8]) -> Result<Statement> {
    let mut parser = Parser::new(sql, dialect);
    let parsed = parser.next_statement()?;
    parser.expect_end()?;
    Ok(parsed.statement)
}

fn parse(sql: &str) -> Result<Statement> {
    parse_in(Dialect::default(), sql.as_bytes())
}

#[track_caller]
fn assert_round_trip(statement: &Statement) {
    if let Statement::Query(query) = statement {
        let printed = query.to_string();
        assert_eq!(parse(&printed).as_ref(), Ok(statement), "{printed}");
    }
}

#[test]
fn statements_parse_and_queries_print_back() {
    for sql in cases(STATEMENTS) {
        assert_round_trip(&parse(sql).unwrap_or_else(|error| panic!("{sql}: {error}")));
    }
}

#[test]
fn expressions_group_as_in_mysql() {
    let mut dialect = Dialect::default();
    for case in cases(include_str!("expressions.txt")) {
        let Some((sql, expected)) = case.split_once(" => ") else {
            dialect.sql_mode = SqlMode::parse(case.trim_matches(['[', ']'])).unwrap();
            continue;
        };
        let parsed = parse_in(dialect, format!("DO {sql}").as_bytes());
        let Ok(Statement::Do(values)) = parsed else { panic!("{sql}: {parsed:?}") };
        assert_eq!(values[0].to_string(), expected, "{sql}");
        assert_eq!(parse_expression(expected).as_ref(), Ok(&values[0]), "{sql}");
    }
}

#[test]
fn bad_statements_get_their_error() {
    for case in cases(include_str!("errors.txt")) {
        let (sql, expected) = case.split_once(" => ").unwrap();
        let (code, part) = expected.split_once(' ').unwrap();
        let error = parse(sql).expect_err(sql);
        assert!(
            error.code().to_string() == code && error.message().contains(part),
            "{sql}: {error}"
        );
    }
}

#[test]
fn each_statement_is_read_in_the_dialect_of_its_time() {
    let sql = "DO ?, ?;\n DO '\\' ; DO\n\n1 1";
    let dialect = Dialect { allow_parameters: true, ..Dialect::default() };
    let mut parser = Parser::new(sql.as_bytes(), dialect);
    assert_eq!(parser.next_statement().unwrap().parameter_count, 2);
    parser.set_dialect(Dialect { sql_mode: SqlMode::NO_BACKSLASH_ESCAPES, ..dialect });
    let second = parser.next_statement().unwrap();
    assert_eq!(second.statement, Statement::Do(vec![Expr::text("\\")]));
    assert_eq!((&sql[second.span], second.parameter_count), ("DO '\\' ", 0));
    assert!(parser.has_more());
    assert!(parser.next_statement().unwrap_err().message().ends_with("near '1' at line 3"));
}

#[test]
fn strings_keep_their_bytes() {
    let row = |charset| {
        let sql = b"INSERT t VALUES ('\xE9\\0', _binary'\xE9')";
        let parsed = parse_in(Dialect { charset, ..Dialect::default() }, sql);
        let Ok(Statement::Insert(insert)) = parsed else { panic!("{parsed:?}") };
        insert.source
    };
    let with_binary = |first| {
        let binary = Literal::Introduced { charset: Charset::Binary, bytes: [0xE9].into() };
        InsertSource::Values(vec![vec![Expr::Literal(first), Expr::Literal(binary)]])
    };
    assert_eq!(row(Charset::Utf8mb4), with_binary(Literal::Bytes(vec![0xE9, 0])));
    assert_eq!(row(Charset::Latin1), with_binary(Literal::Text("é\0".into())));
}
