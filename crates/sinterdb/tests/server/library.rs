//! The database in process: SQL, transactions and entities.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Barrier;
use std::thread;

use rand::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};
use sinterdb::{Connection, Database, Lookup};
use tempfile::TempDir;
use uuid::Uuid;

const CACHE_BYTES: u64 = 64 << 20;

fn open(directory: &TempDir) -> Database {
    Database::open_with_cache(directory, CACHE_BYTES).unwrap()
}

fn with_database(schema: &str, test: impl FnOnce(&mut Connection, &Database)) {
    let directory = TempDir::new().unwrap();
    let database = open(&directory);
    let mut connection = database.connect("test").unwrap();
    connection.execute_script(schema).unwrap();
    test(&mut connection, &database);
}

#[track_caller]
fn code(outcome: sinterdb::Result<impl Debug>) -> u16 {
    outcome.unwrap_err().code()
}

#[test]
fn dropping_the_database_closes_it_cleanly() {
    let directory = TempDir::new().unwrap();
    let next_id = |database: &Database| {
        let mut connection = database.connect("odd`name").unwrap();
        connection.execute("CREATE SEQUENCE IF NOT EXISTS s", ()).unwrap();
        connection.query_one::<u64>("SELECT NEXTVAL(s)", ()).unwrap()
    };
    let database = open(&directory);
    assert_eq!(next_id(&database), 1);
    let refusal = Database::open(&directory).err().unwrap().to_string();
    assert!(refusal.contains("is in use"), "{refusal}");
    drop(database);
    assert_eq!(next_id(&open(&directory)), 2);
}

#[test]
fn rows_are_read_by_position_by_name_or_as_one_value() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Order {
        id: u64,
        note: Option<String>,
        fare: String,
        paid: bool,
        state: State,
        day: String,
        photo: Vec<u8>,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum State {
        Open,
        Taken,
    }
    let schema = "CREATE TABLE orders (id SERIAL, note TEXT, fare DECIMAL(30, 2), paid BOOL,
        state ENUM('Open', 'Taken'), day DATE, photo BLOB)";
    with_database(schema, |test, _| {
        let (insert, fare) =
            ("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?)", "1234567890123456789012.50");
        let values =
            (u64::MAX, None::<&str>, fare, true, State::Taken, "2024-02-29", Bytes::new(&[0, 255]));
        assert_eq!(test.execute(insert, &values).unwrap().affected_rows, 1);
        let (fare, day, photo) = (fare.into(), "2024-02-29".into(), vec![0, 255]);
        let order =
            Order { id: u64::MAX, note: None, fare, paid: true, state: State::Taken, day, photo };
        assert_eq!(test.query("SELECT * FROM orders", ()), Ok(vec![order]));
        let text = "'); DROP TABLE orders; -- \\ ? \0 é😀";
        assert_eq!(
            test.query_one("SELECT ?, ?", (text, i64::MIN)),
            Ok((text.to_owned(), i64::MIN))
        );
        assert_eq!(test.query_one("SELECT SUM(paid), 1 / 4 FROM orders", ()), Ok((1, 0.25)));
        assert_eq!(test.query_one("SELECT MAX(note) FROM orders", ()), Ok(None::<String>));

        assert_eq!(code(test.execute(insert, &values)), 1062);
        assert_eq!(code(test.execute("SELECT ?", ())), 1210);
        assert_eq!(code(test.execute("SELECT 1; SELECT 2", ())), 1064);
        assert_eq!(code(test.execute("SELECT ?", [vec![1_u8]])), 9060);
        assert_eq!(code(test.execute("SELECT ?", [f64::NAN])), 9060);
        assert_eq!(code(test.execute("SELECT ?", [i128::from(i64::MIN) - 1])), 9060);
        for lossy in ["SELECT id FROM orders", "SELECT 0.5", "SELECT NULL", "SELECT 1, 2", "DO 1"] {
            assert_eq!(code(test.query_one::<i64>(lossy, ())), 9061, "{lossy}");
        }
    });
}

#[test]
fn the_deepest_statements_need_no_large_thread() {
    with_database("DO 1", |_, database| {
        let nested = |depth| format!("SELECT {}1{}", "-(".repeat(depth), ")".repeat(depth));
        let work = || {
            let mut test = database.connect("test").unwrap();
            let refused =
                (1..).map(|it| it * 20).find(|it| test.execute(&nested(*it), ()).is_err());
            assert!(refused > Some(100));
            assert_eq!(code(test.execute(&nested(100_000), ())), 1436);
        };
        thread::scope(|scope| {
            thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, work).unwrap();
        });
    });
}

#[test]
fn a_transaction_commits_whole_or_not_at_all() {
    let schema = "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (0, 0), (1, 0)";
    with_database(schema, |test, database| {
        let add = "UPDATE t SET n = n + 1 WHERE id = ?";
        let mut dropped = test.transaction().unwrap();
        dropped.execute(add, [0]).unwrap();
        assert_eq!(dropped.transaction().err().unwrap().code(), 9064);
        drop(dropped);

        // Each takes one row and then wants the other's. The loser goes on regardless.
        let both_hold_a_row = Barrier::new(2);
        let cross = |first: i32| {
            let mut connection = database.connect("test").unwrap();
            let mut transaction = connection.transaction().unwrap();
            transaction.execute(add, [first]).unwrap();
            both_hold_a_row.wait();
            let second = transaction.execute(add, [1 - first]).map(drop);
            let third = transaction.execute(add, [first]).map(drop);
            [second, third, transaction.commit()].map(|step| step.err().map(|it| it.code()))
        };
        let mut outcomes = thread::scope(|scope| {
            [0, 1].map(|first| scope.spawn(move || cross(first))).map(|it| it.join().unwrap())
        });
        outcomes.sort();
        assert_eq!(outcomes, [[None; 3], [Some(1213), Some(9064), Some(9064)]]);
        assert_eq!(test.query("SELECT n FROM t ORDER BY n", ()), Ok(vec![1, 2]));
    });
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Point,
    Circle(f64),
    Line(i64, i64),
    Named { name: String },
}

#[test]
fn an_entity_comes_back_exactly() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Everything {
        id: Uuid,
        declared: Option<i8>,
        document: Vec<Shape>,
        body: String,
        extremes: (i64, u64, f32, f64, i128),
        owner: Uuid,
        raw: ByteBuf,
        #[serde(rename = "a`.b\" ?")]
        oddly_named: bool,
        by_number: BTreeMap<i32, Vec<Option<Shape>>>,
    }
    const TABLE: &str = "odd`; table";
    let schema = "CREATE TABLE `odd``; table` (id BINARY(16) PRIMARY KEY, declared TINYINT,
        document JSON, body JSON) PROPERTIES = body; CREATE INDEX `i``` ON `odd``; table` (owner, `a``.b\" ?`)";
    with_database(schema, |test, _| {
        let named = Shape::Named { name: "base64:type15:AA==".into() };
        let shapes = vec![Shape::Point, Shape::Circle(1.0), Shape::Line(-1, 1), named];
        let entity = Everything {
            id: Uuid::from_u128(1 << 100),
            declared: Some(-128),
            document: shapes.clone(),
            body: "'\"\\\0😀".into(),
            extremes: (i64::MIN, u64::MAX, 0.1, f64::MIN_POSITIVE, (1 << 53) + 1),
            owner: Uuid::max(),
            raw: ByteBuf::from(Vec::from_iter(0..=255)),
            oddly_named: true,
            by_number: [(-1, shapes.into_iter().map(Some).collect()), (7, vec![None])].into(),
        };
        test.put(TABLE, &entity).unwrap();
        assert_eq!(test.get(TABLE, entity.id), Ok(Some(entity.clone())));
        let lookup = Lookup::index("i`").equal(entity.owner).equal(true);
        assert_eq!(
            test.get_all::<Everything>(TABLE, &lookup).unwrap().entities,
            std::slice::from_ref(&entity)
        );
        let declared =
            "SELECT declared, JSON_CONTAINS_PATH(body, 'one', '$.declared') FROM `odd``; table`";
        assert_eq!(test.query_one(declared, ()), Ok((-128, false)));
        assert_eq!([(); 2].map(|()| test.delete(TABLE, entity.id)), [Ok(true), Ok(false)]);
        assert_eq!(test.get::<Everything>(TABLE, entity.id), Ok(None));
    });
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct User {
    site: u32,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    email: Option<String>,
}

fn user(name: &str, email: Option<&str>) -> User {
    User { site: 1, name: name.into(), email: email.map(String::from) }
}

const USERS: &str = "CREATE TABLE users (site INT, name VARCHAR(9), body JSON,
    PRIMARY KEY (site, name)) PROPERTIES = body; CREATE UNIQUE INDEX by_email ON users (email)";

#[test]
fn put_replaces_its_own_entity_and_no_other() {
    with_database(USERS, |test, _| {
        let users = [user("ann", None), user("bob", Some("b@example.com"))];
        test.put("users", &user("ann", Some("a@example.com"))).unwrap();
        users.iter().chain(&users).for_each(|it| test.put("users", it).unwrap());
        assert_eq!(code(test.put("users", &user("ann", Some("b@example.com")))), 1062);
        assert_eq!(code(test.put("users", &user("cat", Some("b@example.com")))), 1062);

        assert_eq!(code(test.delete("users", (1, 0))), 9063);
        assert_eq!(code(test.delete("users", 1)), 9063);
        assert_eq!(code(test.delete("users", (1, "ann", 1))), 9063);
        assert_eq!(code(test.put("users", &BTreeMap::from([("site", 1)]))), 9063);
        assert_eq!(code(test.put("users", &7)), 9060);
        assert_eq!(code(test.put("missing", &users[0])), 1146);
        assert_eq!(code(test.get_all::<User>("users", &Lookup::index("missing"))), 1176);
        let too_long = Lookup::index("by_email").equal(1).equal(2);
        assert_eq!(code(test.get_all::<User>("users", &too_long)), 9063);
        test.execute("CREATE TABLE plain (id INT PRIMARY KEY)", ()).unwrap();
        assert_eq!(code(test.get::<User>("plain", 1)), 9062);
        let all = test.get_all::<User>("users", &Lookup::index("PRIMARY")).unwrap();
        assert_eq!(all.entities, users);
    });
}

#[test]
fn a_page_reads_no_more_of_the_index_than_it_holds() {
    let schema = "CREATE TABLE t (id INT PRIMARY KEY, body JSON) PROPERTIES = body;
        INSERT INTO t (id, a, b) WITH RECURSIVE numbers (n) AS
            (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 99) SELECT n, n DIV 50, n DIV 2 FROM numbers;
        CREATE INDEX pair ON t (a, b); CREATE UNIQUE INDEX single ON t (b, id)";
    with_database(schema, |test, database| {
        // A SERIALIZABLE transaction locks what it reads, so the locks tell how far that was.
        test.execute("SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE", ()).unwrap();
        let mut observer = database.connect("test").unwrap();
        let (pair, single) = (Lookup::index("pair"), Lookup::index("single"));
        let no_room = test.get_all::<IgnoredAny>("t", &pair.clone().limit(0)).unwrap_err();
        assert!(no_room.to_string().contains("at least 1"), "{no_room}");
        for lookup in [pair.clone(), pair.clone().equal(1), pair.equal(0).reverse(), single] {
            let mut next = lookup.limit(5);
            for _ in 0..4 {
                let mut reading = test.transaction().unwrap();
                next = reading.get_all::<IgnoredAny>("t", &next).unwrap().next.unwrap();
                let free = observer.query::<u32>("SELECT id FROM t FOR UPDATE SKIP LOCKED", ());
                assert_eq!(free.unwrap().len(), 99 - 6, "{next:?}");
            }
        }
    });
}

#[test]
fn threads_may_put_one_key_at_once() {
    with_database(USERS, |test, database| {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let mut connection = database.connect("test").unwrap();
                    (0..30).for_each(|n| {
                        connection.put("users", &user(&n.to_string(), None)).unwrap()
                    });
                });
            }
        });
        assert_eq!(test.query_one("SELECT COUNT(*) FROM users", ()), Ok(30));
    });
}

#[test]
fn pages_add_up_to_the_order_of_the_index() {
    #[derive(Deserialize)]
    struct Identified {
        id: u32,
    }
    let schema = "SET time_zone = '+05:00';
        CREATE TABLE t (id INT PRIMARY KEY, size ENUM('s', 'm', 'l'), word VARCHAR(9),
            at TIMESTAMP NULL, ratio FLOAT, body JSON) PROPERTIES = body;
        CREATE INDEX mixed ON t (a, b DESC); CREATE INDEX typed ON t (size DESC, word(1), at, ratio)";
    with_database(schema, |test, _| {
        let random = &mut StdRng::seed_from_u64(4);
        let any = [
            "NULL",
            "1",
            "1.0",
            "2.5e0",
            "'1'",
            "'x'",
            "x'ff'",
            "JSON_ARRAY(1)",
            "DATE '2024-01-31'",
        ];
        let choices: [&[&str]; 6] = [
            &["NULL", "'s'", "'m'", "'l'"],
            &["NULL", "'ab'", "'AB'", "'ac'"],
            &["NULL", "'2024-01-01 01:00'", "'2024-01-01 03:00'"],
            &["0.1", "0.2"],
            &any,
            &any,
        ];
        let rows = (0..150).map(|id| {
            format!("({id}, {})", choices.map(|it| *it.choose(random).unwrap()).join(","))
        });
        let rows = rows.collect::<Vec<_>>().join(",");
        test.execute(&format!("INSERT INTO t (id, size, word, at, ratio, a, b) VALUES {rows}"), ())
            .unwrap();
        let readings = [
            (Lookup::index("mixed"), "a IS NOT NULL ORDER BY a, b DESC, id"),
            (Lookup::index("mixed").equal(1), "a = 1 ORDER BY b DESC, id"),
            (Lookup::index("mixed").equal(1).equal(()), "a = 1 AND b IS NULL ORDER BY id"),
            (Lookup::index("typed"), "TRUE ORDER BY size DESC, word, at, ratio, id"),
            (Lookup::index("typed").equal("m"), "size = 'm' ORDER BY word, at, ratio, id"),
        ];
        for (forward, clauses) in readings {
            let scan = format!("SELECT id FROM t USE INDEX () WHERE {clauses}");
            let mut expected: Vec<u32> = test.query(&scan, ()).unwrap();
            assert!(expected.len() > 1, "{clauses}");
            for (lookup, size) in [(forward.clone(), 1), (forward.reverse(), 7)] {
                let mut next = Some(lookup.limit(size as u64));
                for ids in expected.chunks(size) {
                    let page = test.get_all::<Identified>("t", &next.unwrap()).unwrap();
                    assert_eq!(
                        Vec::from_iter(page.entities.iter().map(|it| it.id)),
                        ids,
                        "{clauses}"
                    );
                    next = page.next;
                }
                assert!(next.is_none(), "{clauses}");
                expected.reverse();
            }
        }
    });
}
