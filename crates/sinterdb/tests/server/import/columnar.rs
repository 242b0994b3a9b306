//! Parquet and ORC.

use std::sync::Arc;

use arrow_array::builder::{Int32Builder, MapBuilder, StringBuilder};
use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use parquet::arrow::ArrowWriter;
use parquet::data_type::{Int96, Int96Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::Bench;
use crate::support::{Finish, Sql};

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

pub fn parquet<const N: usize>(columns: [(&str, ArrayRef); N]) -> Vec<u8> {
    let batch = batch(columns);
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn parquet_keeps_its_types_and_nested_values_become_json() {
    let mut bench = Bench::new("");
    let mut map = MapBuilder::new(None, StringBuilder::new(), Int32Builder::new());
    map.keys().append_value("k");
    map.values().append_value(1);
    [true, false].into_iter().for_each(|is_valid| map.append(is_valid).unwrap());
    let decimals = Decimal128Array::from(vec![Some(-12_345), None]).with_precision_and_scale(30, 4);
    let file = parquet([
        ("id", Arc::new(UInt64Array::from(vec![1, u64::MAX]))),
        ("zip", Arc::new(DictionaryArray::<Int8Type>::from_iter(["1234", "1234"]))),
        ("single", Arc::new(Float32Array::from(vec![1.1, -0.5]))),
        ("price", Arc::new(decimals.unwrap())),
        ("day", Arc::new(Date32Array::from(vec![-1, 2_932_896]))),
        ("at", Arc::new(TimestampMillisecondArray::from(vec![1500, -1]))),
        ("fine", Arc::new(TimestampNanosecondArray::from(vec![1, 1000]))),
        ("time", Arc::new(Time64MicrosecondArray::from(vec![1, 86_399_000_000]))),
        (
            "list",
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>([
                Some([Some(1), None]),
                None,
            ])),
        ),
        ("map", Arc::new(map.finish())),
        ("bytes", Arc::new(BinaryArray::from_vec(vec![b"a", b""]))),
    ]);
    bench.import_text(file, "--create").succeeds();
    assert_eq!(
        bench.column_types(),
        [
            "id|bigint unsigned",
            "zip|varchar(255)",
            "single|double",
            "price|decimal(18,4)",
            "day|date",
            "at|datetime(3)",
            "fine|varchar(255)",
            "time|time(6)",
            "list|json",
            "map|json",
            "bytes|varbinary(255)",
        ]
    );
    assert_eq!(
        bench.rows(),
        [
            "1|1234|1.1|-1.2345|1969-12-31|1970-01-01 00:00:01.500|1970-01-01 00:00:00.000000001|00:00:00.000001|[1, null]|{\"k\": 1}|a",
            "18446744073709551615|1234|-0.5|NULL|9999-12-31|1969-12-31 23:59:59.999|1970-01-01 00:00:00.000001|23:59:59.000000|NULL|NULL|",
        ]
    );
}

#[test]
fn an_instant_is_shown_in_the_servers_zone() {
    let mut bench = Bench::new(
        "CREATE TABLE t (local DATETIME, instant TIMESTAMP NULL, naive DATETIME); \
         SET GLOBAL time_zone = '+02:00'; SET time_zone = '+00:00'",
    );
    let hour = TimestampSecondArray::from(vec![3600]);
    let zoned: ArrayRef = Arc::new(hour.clone().with_timezone("+05:00"));
    let file = parquet([("local", zoned.clone()), ("instant", zoned), ("naive", Arc::new(hour))]);
    assert_eq!(
        bench.load(file, ""),
        ["1970-01-01 03:00:00|1970-01-01 01:00:00|1970-01-01 01:00:00"]
    );
}

#[test]
fn hives_timestamps_keep_their_range() {
    let mut bench = Bench::new("CREATE TABLE t (at DATETIME(6))");
    let schema = Arc::new(parse_message_type("message m { required int96 at; }").unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let values = [[0, 0, 1_721_426], [2001, 0, 5_373_484]].map(|it| Int96::from(it.to_vec()));
    column.typed::<Int96Type>().write_batch(&values, None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let said = bench.import_text(writer.into_inner().unwrap(), "").succeeds();
    assert_eq!(bench.rows(), ["0001-01-01 00:00:00.000000", "9999-12-31 00:00:00.000002"]);
    assert!(said.contains("rounded to fit the column 'at': 1."), "{said}");
}

#[test]
fn what_mysql_cannot_hold_is_refused_by_its_row() {
    let mut bench = Bench::new("CREATE TABLE t (day DATE, ratio DOUBLE, data BLOB)");
    let file = parquet([
        ("day", Arc::new(Date32Array::from(vec![0, 3_000_000, 1]))),
        ("ratio", Arc::new(Float64Array::from(vec![1.0, 2.0, f64::NAN]))),
        ("data", Arc::new(BinaryArray::from_vec(vec![b"", b"", b"\xff\0"]))),
    ]);
    bench.refuses(
        &file,
        "",
        "input: row 2: column 'day': a date around the year 10183 is outside MySQL's dates",
    );
    bench.refuses(&file[..file.len() - 9], "", "input: the file cannot be read");
    assert_eq!(bench.load(&file, "--rejects out"), ["1970-01-01|1|"]);
    let mended = bench.read("out").lines().last().unwrap().replace("\"NaN\"", "null");
    bench.import_text(mended, "").succeeds();
    assert_eq!(bench.sql.row("SELECT HEX(data) FROM t WHERE ratio IS NULL"), "FF00");
}

#[test]
fn orc_loads() {
    let mut bench = Bench::new("");
    let batch = batch([
        ("n", Arc::new(Int64Array::from_iter_values(0..20_000))),
        (
            "text",
            Arc::new(StringArray::from_iter((0..20_000).map(|it| (it % 2 == 0).then_some("é")))),
        ),
    ]);
    let mut file = Vec::new();
    let mut writer =
        orc_rust::ArrowWriterBuilder::new(&mut file, batch.schema()).try_build().unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    bench.import_text(file, "--create").succeeds();
    assert_eq!(
        bench.sql.row("SELECT COUNT(*), SUM(n), COUNT(text), MAX(text) FROM t"),
        "20000|199990000|10000|é"
    );
}
