//! Wide statements stay flat, and deep ones are refused before they exhaust the stack.

use crate::parse;

const STACK_BYTES: usize = 8 << 20;

/// The start of a statement, what repeats before the core, the core, and what repeats after it.
type Shape = [&'static str; 4];

const DEEP: &[Shape] = &[
    ["SELECT ", "(", "1", ")"],
    ["SELECT ", "", "1", " + 1"],
    ["SELECT ", "(", "1", " + 1 + 1 + 1)"],
    ["SELECT ", "", "1", " XOR 1"],
    ["SELECT ", "", "1", " IS NULL"],
    ["SELECT ", "", "1", " COLLATE binary"],
    ["SELECT ", "NOT ", "1", ""],
    ["SELECT ", "- ", "1", ""],
    ["SELECT ", "@a := ", "1", ""],
    ["SELECT ", "1 BETWEEN 1 AND ", "1", ""],
    ["SELECT ", "1 OR 1 AND 1 = 1 | 1 + (", "1", ")"],
    ["SELECT ", "1 IN (", "1", ")"],
    ["SELECT ", "INTERVAL (", "1", ") DAY + 1"],
    ["SELECT ", "CAST(", "1", " AS JSON)"],
    ["SELECT ", "CASE WHEN ", "1", " THEN 1 END"],
    ["SELECT ", "SUM(1) OVER (ORDER BY ", "1", ")"],
    ["SELECT ", "(SELECT ", "1", ")"],
    ["SELECT ", "(", "(SELECT 1)", " LIMIT 1)"],
    ["", "(", "SELECT 1", " UNION SELECT 1)"],
    ["", "WITH c AS (", "SELECT 1", ") TABLE c"],
    ["SELECT * FROM ", "(", "t", ")"],
    ["SELECT * FROM ", "", "t", " JOIN t"],
    ["SELECT * FROM ", "(", "t", ", t, t)"],
    ["SELECT * FROM ", "{ OJ ", "t", " }"],
    ["SELECT * FROM ", "(SELECT * FROM ", "t", ") d"],
];

const WIDE: &[Shape] = &[
    ["SELECT ", "", "a = 1", " OR a = 1 AND b"],
    ["SELECT ", "", "a", " AND (b)"],
    ["SELECT ", "", "1", " UNION SELECT 1"],
    ["SELECT ", "", "1", ", 1 + 1"],
    ["INSERT t VALUES ", "", "(1)", ", ('a')"],
];

/// Parses, copies, compares, prints and drops the statement. Returns the error's code, if any.
fn exercise([start, before, core, after]: Shape, count: usize) -> Option<u16> {
    let sql = [start, &before.repeat(count), core, &after.repeat(count)].concat();
    let statement = match parse(&sql) {
        Ok(statement) => statement,
        Err(error) => return Some(error.code()),
    };
    assert!(statement.clone() == statement);
    if let sinter_sql::ast::Statement::Query(query) = statement {
        assert!(!query.to_string().is_empty());
    }
    None
}

fn on_bounded_stack(test: fn()) {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test);
    assert!(thread.is_ok_and(|thread| thread.join().is_ok()));
}

#[test]
fn depth_is_limited() {
    on_bounded_stack(|| {
        let counts: Vec<usize> = (0..1000).collect();
        for &shape in DEEP {
            let first_refused = counts.partition_point(|&count| exercise(shape, count).is_none());
            assert!((30..1000).contains(&first_refused), "{shape:?}: {first_refused}");
            for count in [first_refused, 100_000] {
                assert!(matches!(exercise(shape, count), Some(1116 | 1436 | 1473)), "{shape:?}");
            }
        }
    });
}

#[test]
fn width_is_not() {
    on_bounded_stack(|| {
        for &shape in WIDE {
            assert_eq!(exercise(shape, 50_000), None, "{shape:?}");
        }
    });
}
