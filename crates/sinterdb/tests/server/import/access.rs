//! Who may import, and what the server makes of a client that is not `sinter import`.

use mysql::prelude::Queryable;
use sinter_catalog::Subject;
use sinter_store::format::json;
use sinter_store::transfer::{Destination, ImportPlan, ImportedRow, OnDuplicate, Receipt};
use sinter_types::Value;

use super::Bench;
use crate::support::{Finish, Sql, error_code};

#[test]
fn it_takes_the_privileges_of_the_statements_that_it_stands_for() {
    let mut bench =
        Bench::new("CREATE TABLE t (id INT PRIMARY KEY); CREATE USER ann IDENTIFIED BY 'p@ss'");
    let url = format!("--url mysql://ann@{}", bench.server.address);
    let import = |bench: &Bench, flags: &str| {
        let mut import = bench.import_text("id\n1\n", &format!("{url} {flags}"));
        import.env("SINTER_PASSWORD", "p@ss");
        import
    };
    import(&bench, "").env("SINTER_PASSWORD", "wrong").fails_with("Access denied");
    import(&bench, "--dry-run").fails_with("INSERT command denied");
    bench.sql.run("GRANT INSERT ON t TO ann");
    import(&bench, "").succeeds();
    import(&bench, "--on-duplicate update").fails_with("UPDATE command denied");
    import(&bench, "--replace").fails_with("command denied");
    bench.sql.run("GRANT CREATE, DROP ON t TO ann");
    bench.sql.run("SET GLOBAL sinter_schema_approval = ON");
    import(&bench, "--replace").fails_with("SCHEMA_APPROVE");
    bench.sql.run("SET GLOBAL sinter_schema_approval = OFF");
    import(&bench, "--replace").succeeds();
}

#[test]
fn the_server_checks_each_value_again() {
    let mut bench = Bench::new(
        "CREATE TABLE t (id TINYINT PRIMARY KEY, name VARCHAR(2) NOT NULL, twice INT AS (id * 2))",
    );
    let call = |bench: &mut Bench, step: &str, argument: Vec<u8>| {
        bench
            .sql
            .exec::<Vec<u8>, _, _>(format!("IMPORT {step} ?"), (argument,))
            .map(|it| it.concat())
    };
    let table = Subject::table("test", "t");
    let described = call(&mut bench, "DESCRIBE", json::write(&table).unwrap().into()).unwrap();
    let plan = ImportPlan {
        table,
        columns: json::read::<Destination>("", described).unwrap().table.unwrap().columns,
        key: None,
        on_duplicate: OnDuplicate::Error,
        replaces: false,
        keeps_going: true,
        is_rehearsal: false,
        repeats: true,
    };
    let plan = json::write(&plan).unwrap().into_bytes();
    let batch = |rows: &[&[Value]]| {
        let mut batch = vec![0; 16];
        for (origin, row) in (0..).zip(rows) {
            let mut fields = Vec::new();
            row.iter()
                .enumerate()
                .for_each(|(at, it)| ImportedRow::write_field(at, it, &mut fields));
            ImportedRow { origin, fields: &fields }.write(&mut batch);
        }
        batch
    };
    let id = Value::Int;
    assert_eq!(error_code(call(&mut bench, "ROWS", batch(&[]))), 9400);
    for (argument, code) in [(batch(&[&[id(1), "a".into(), id(5)]]), 1210), (vec![0xFF; 40], 1030)]
    {
        call(&mut bench, "BEGIN", plan.clone()).unwrap();
        assert_eq!(error_code(call(&mut bench, "ROWS", argument)), code);
        assert_eq!(error_code(call(&mut bench, "COMMIT", Vec::new())), 9400);
    }
    call(&mut bench, "BEGIN", plan).unwrap();
    let rows: [&[Value]; 5] = [
        &[id(300), "a".into()],
        &[id(1), "abc".into()],
        &[id(2), Value::Null],
        &[id(3)],
        &["4".into(), id(7)],
    ];
    let receipt: Receipt = json::read("", call(&mut bench, "ROWS", batch(&rows)).unwrap()).unwrap();
    assert_eq!(Vec::from_iter(receipt.refusals.iter().map(|(origin, _)| *origin)), [0, 1, 2, 3]);
    call(&mut bench, "COMMIT", Vec::new()).unwrap();
    assert_eq!(bench.rows(), ["4|7|8"]);
}
