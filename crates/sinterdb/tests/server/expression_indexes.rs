//! Functional and multi-valued indexes, against a table that has none.

use rand::prelude::*;

use crate::support::{Server, Sql};

/// Conditions, each with the index that must serve it. `#` is a small number.
const SEARCHES: &[(&str, &str)] = &[
    ("sum", "a + b = #"),
    ("sum", "a + b BETWEEN # AND 7.5"),
    ("sum", "a + b IS NULL"),
    ("sum", "a + b = '#'"),
    ("third", "ROUND(a / 3, 2) > #.33"),
    ("third", "ROUND(a / 3, 2) = #.67 AND a / 3 < #.6667"),
    ("lower", "LOWER(s) = 'x#'"),
    ("lower", "LOWER(s) LIKE 'X#%'"),
    ("name", "j->>'$.name' = 'n#'"),
    ("product", "a * b > # + 70"),
    ("numbers", "# MEMBER OF (j->'$.n')"),
    ("numbers", "#.5 MEMBER OF (j->'$.n')"),
    ("numbers", "'#' MEMBER OF (j->'$.n')"),
    ("numbers", "# MEMBER OF (j->'$.n') AND 3 MEMBER OF (j->'$.n')"),
    ("numbers", "JSON_CONTAINS(j->'$.n', '[#.0, 2]')"),
    ("numbers", "JSON_CONTAINS(j->'$.n', '[]')"),
    ("numbers", "JSON_OVERLAPS('[#, 4, -1, null, [1]]', j->'$.n')"),
    ("words", "b = 2 AND JSON_OVERLAPS(j->'$.w', '[\"#\", \"w1\", \"too long\"]')"),
    ("words", "b = 2 AND #.0 MEMBER OF (j->'$.w')"),
];

fn random_row(id: u32, random: &mut StdRng) -> String {
    let [a, b, c, d, e, f] = [(); 6].map(|()| random.random_range(0..10));
    let numbers = match c {
        0 => "[]".to_owned(),
        1 => d.to_string(),
        _ => format!("[{d}, {e}, {f}.5, \"{a}\", {d}]"),
    };
    let document = format!(r#"{{"name": "n{e}", "n": {numbers}, "w": ["w{c}", {d}, "{f}"]}}"#);
    format!("({id}, NULLIF({a}, 0), {b}, 'X{c}{d}', IF({e} = 0, NULL, '{document}'))")
}

#[test]
fn indexes_on_expressions_are_used_and_change_no_answer() {
    let server = Server::start();
    let (mut client, mut random) = (server.connect(), StdRng::seed_from_u64(1));
    client.run("CREATE TABLE plain (id INT PRIMARY KEY, a INT, b INT, s VARCHAR(9), j JSON)");
    client.run(
        "CREATE TABLE indexed (id INT PRIMARY KEY, a INT, b INT, s VARCHAR(9), j JSON, \
         p INT AS (a * b) INVISIBLE, KEY product (p), KEY sum ((a + b) DESC), KEY third ((ROUND(a / 3, 2)), (a / 3)), \
         KEY lower ((LOWER(s))), KEY name ((CAST(j->>'$.name' AS CHAR(9)) COLLATE utf8mb4_bin)), \
         KEY numbers ((CAST(j->'$.n' AS UNSIGNED ARRAY))))",
    );
    for round in 0..8 {
        if round == 1 {
            client.run("CREATE INDEX words ON indexed (b, (CAST(j->'$.w' AS CHAR(3) ARRAY)))");
        }
        client.run("BEGIN");
        let rows =
            [(); 60].map(|()| random_row(random.random_range(0..200), &mut random)).join(",");
        let changed = format!("JSON_OVERLAPS(j->'$.n', '[{round}, 8]')");
        let [expected, counted] = ["plain", "indexed"].map(|table| {
            client.run(&format!("REPLACE INTO {table} VALUES {rows}"));
            client.run(&format!("UPDATE {table} SET id = id + 1000, b = (b + 1) % 10 WHERE {changed} AND id < 200 AND id % 8 = {round}"))
        });
        assert_eq!(counted, expected);
        for (index, condition) in
            SEARCHES.iter().filter(|(index, _)| round > 0 || *index != "words")
        {
            let condition = condition.replace('#', &random.random_range(0..4).to_string());
            let [expected, found] = ["plain".to_owned(), format!("indexed FORCE INDEX ({index})")]
                .map(|table| {
                    client.rows(&format!("SELECT * FROM {table} WHERE {condition} ORDER BY id"))
                });
            assert_eq!(found, expected, "{condition}");
        }
        client.run("COMMIT");
    }
    assert!(client.row("CHECK TABLE indexed").ends_with("OK"));
    let ordered = ("sum", "TRUE ORDER BY a + b LIMIT 3");
    for (index, condition) in SEARCHES.iter().chain([&ordered]) {
        let condition = condition.replace('#', "1");
        let plan = client
            .row(&format!("EXPLAIN SELECT * FROM indexed FORCE INDEX ({index}) WHERE {condition}"));
        let plan: Vec<_> = plan.split('|').collect();
        let is_narrowed = plan[5] == *index;
        assert!(
            plan[6] == *index && (is_narrowed || !plan[11].contains("filesort")),
            "{condition}: {plan:?}"
        );
        assert_eq!(is_narrowed, condition != ordered.1, "{condition}: {plan:?}");
    }
}
