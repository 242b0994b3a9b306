//! Where the files come from.

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use arrow_array::Int32Array;

use super::columnar::parquet;
use super::{Bench, csv};
use crate::support::{Finish, Sql, eventually};

const DAYS: &str = "CREATE TABLE t (id INT PRIMARY KEY, note TEXT, dt DATE, city VARCHAR(20))";
const DAY_ROWS: [&str; 5] = [
    "1|\"a\",b|2026-01-01|São Paulo/SP",
    "2|NULL|2026-01-01|São Paulo/SP",
    "3|c|2026-01-02|NULL",
    "4|d|2026-01-02|NULL",
    "5|NULL|2026-01-03|Oslo",
];

/// A folder as Hive and Spark leave it.
fn days() -> Vec<(&'static str, Vec<u8>)> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(b"id,note\n3,c\n").unwrap();
    let zstd = zstd::encode_all(&br#"{"id": 4, "note": "d"}"#[..], 1).unwrap();
    vec![
        (
            "days/dt=2026-01-01/city=S%C3%A3o Paulo%2FSP/000000_0",
            b"1\x01\"a\",b\n2\x01\\N\n".into(),
        ),
        ("days/dt=2026-01-02/city=__HIVE_DEFAULT_PARTITION__/a.csv.gz", gzip.finish().unwrap()),
        ("days/dt=2026-01-02/city=__HIVE_DEFAULT_PARTITION__/b.zst", zstd),
        (
            "days/dt=2026-01-03/city=Oslo/part-0.parquet",
            parquet([("id", Arc::new(Int32Array::from(vec![5])))]),
        ),
        ("days/dt=2026-01-03/city=Oslo/000001_0", Vec::new()),
        ("days/dt=2026-01-03/city=Oslo/.part-0.parquet.crc", b"junk\n1".into()),
        ("days/_temporary/0/part-1.csv", b"junk\n1".into()),
        ("days/_SUCCESS", b"junk\n1".into()),
    ]
}

#[test]
fn a_hive_folder_gives_its_partitions_as_columns() {
    let mut bench = Bench::new(DAYS);
    days().into_iter().for_each(|(name, contents)| bench.write(name, contents));
    bench.import("days").succeeds();
    assert_eq!(bench.rows(), DAY_ROWS);
    bench.sql.run("TRUNCATE t");
    bench.import("days/*-02 days/**/*.parquet days/dt=2026-01-03").succeeds();
    assert_eq!(bench.rows(), DAY_ROWS[2..]);
    bench.import("days/*.orc").fails_with("days/*.orc: there is no such file");
    bench.import("missing.csv").fails_with("missing.csv: No such file");
}

#[test]
fn standard_input_is_read_whole_or_not_at_all() {
    let mut bench = Bench::new("CREATE TABLE t (id INT)");
    let packed =
        zstd::encode_all(csv("id", 1..=100_000, |id| id.to_string()).as_bytes(), 1).unwrap();
    let piped = |bytes: &[u8]| {
        bench.write("piped", bytes);
        let mut import = bench.import("-");
        import.stdin(File::open(bench.folder.path().join("piped")).unwrap());
        import
    };
    piped(&packed[..packed.len() - 5])
        .fails_with("standard input: incomplete frame. Nothing was loaded.");
    piped(&zstd::encode_all(&b"id\n7\n"[..], 1).unwrap()).succeeds();
    assert_eq!(bench.rows(), ["7"]);
}

#[test]
fn parts_make_the_whole() {
    let mut bench = Bench::new("");
    bench.write("one.csv", csv("n", 1..=40_000, |n| n.to_string()));
    (1..=4).for_each(|n| bench.write(&format!("many/{n}.csv"), format!("n\n-{n}\n")));
    for (path, count, expected) in
        [("one.csv", 2, "40000|800020000"), ("many", 3, "40004|800019990")]
    {
        let parts =
            (1..=count).map(|part| bench.import(&format!("{path} --create --part {part}/{count}")));
        std::thread::scope(|scope| {
            for mut part in parts {
                scope.spawn(move || assert!(!part.succeeds().contains("Rows: 0 read")));
            }
        });
        assert_eq!(bench.sql.row("SELECT COUNT(*), SUM(n) FROM t"), expected);
    }
}

#[test]
#[ignore = "scripts/test-s3 starts the server"]
fn a_bucket_is_read_like_a_folder() {
    let (mut bench, address) = (Bench::new(DAYS), std::env::var("SINTER_TEST_S3").unwrap());
    let put = |path: &str, body: &[u8]| {
        let (path, length) = (path.replace('%', "%25").replace(' ', "%20"), body.len());
        let Ok(mut stream) = TcpStream::connect(&address) else { return false };
        let head =
            format!("PUT /{path} HTTP/1.0\r\nHost: {address}\r\nContent-Length: {length}\r\n\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).is_ok() && answer.contains(" 200 OK")
    };
    eventually("the bucket is made", || put("lake", b""));
    for (name, contents) in days() {
        eventually("an object is stored", || put(&format!("lake/{name}"), &contents));
    }
    let import = |bench: &Bench, url: &str| {
        let mut import = bench.import(url);
        import.env_clear().env("SINTER_URL", format!("mysql://root@{}", bench.server.address));
        import.env("AWS_ENDPOINT", format!("http://{address}"));
        import.env("AWS_ACCESS_KEY_ID", "reader").env("AWS_SECRET_ACCESS_KEY", "secret");
        import.args(["--into", "test.t", "--again"]);
        import
    };
    let one = "s3://lake/days/dt=2026-01-03/city=Oslo/part-0.parquet";
    for (url, rows) in
        [("s3://lake/days/", 0..5), ("s3://lake/days/*-02/*/*.gz", 2..3), (one, 4..5)]
    {
        bench.sql.run("TRUNCATE t");
        import(&bench, url).succeeds();
        assert_eq!(bench.rows(), DAY_ROWS[rows], "{url}");
    }
    import(&bench, one).env("AWS_SECRET_ACCESS_KEY", "wrong").fails_with("403 Forbidden");
    import(&bench, "s3://lake/nights").fails_with("s3://lake/nights: ");
}
