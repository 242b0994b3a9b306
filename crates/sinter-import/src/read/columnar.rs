//! Parquet and ORC.
//!
//! Both keep times to the nanosecond, in more than the 64 bits that Arrow gives them. Read plainly,
//! 9999-12-31 would wrap round or fail. So such columns are read as 128 bits.

use std::fs::File;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{TimestampMicrosecondType, TimestampNanosecondType};
use arrow_array::{ArrayRef, Decimal128Array, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};

use super::arrow::{Columns, Wide};
use super::{Chunk, Emit};
use crate::Format;
use crate::failure::{Failure, Result};

const MAX_BATCH_ROWS: usize = 8192;

type Batches = Box<dyn Iterator<Item = Result<Vec<ArrayRef>, ArrowError>>>;

struct Opened {
    schema: SchemaRef,
    rows: u64,
    /// By column.
    wide: Vec<Option<Wide>>,
    batches: Batches,
}

pub fn read(file: File, format: Format, chunk_rows: usize, emit: &mut Emit) -> Result<()> {
    let batch_rows = chunk_rows.min(MAX_BATCH_ROWS);
    let opened = if format == Format::Orc {
        open_orc(file, batch_rows)
    } else {
        open_parquet(file, batch_rows)
    };
    let unreadable =
        |cause: &dyn std::fmt::Display| Failure(format!("the file cannot be read: {cause}"));
    let Opened { schema, rows, wide, batches } = opened.map_err(|error| unreadable(&error))?;
    let names: Arc<[String]> = schema.fields().iter().map(|it| it.name().clone()).collect();
    let mut done = 0;
    for arrays in batches {
        let arrays = arrays.map_err(|error| unreadable(&error))?;
        let first_row = done + 1;
        done += arrays.first().map_or(0, |array| array.len() as u64);
        let columns = Columns { names: Arc::clone(&names), arrays, wide: wide.clone(), first_row };
        if !emit(Chunk::Columns(columns), done as f64 / rows.max(1) as f64) {
            break;
        }
    }
    Ok(())
}

type AnyError = Box<dyn std::error::Error>;

fn open_orc(file: File, batch_rows: usize) -> Result<Opened, AnyError> {
    let builder = orc_rust::ArrowReaderBuilder::try_new(file)?.with_batch_size(batch_rows);
    let (schema, rows) = (builder.schema(), builder.file_metadata().number_of_rows());
    let wide: Vec<_> = schema.fields().iter().map(|field| Wide::of(field.data_type())).collect();
    let reader = builder.with_schema(retyped(&schema, &wide, DataType::Decimal128(38, 9))).build();
    let batches = reader.map(|batch| Ok(batch?.columns().to_vec()));
    Ok(Opened { schema, rows, wide, batches: Box::new(batches) })
}

/// INT96 is read twice: as microseconds, which have the range, and as nanoseconds that may wrap.
fn open_parquet(file: File, batch_rows: usize) -> Result<Opened, AnyError> {
    let fine =
        ParquetRecordBatchReaderBuilder::try_new(file.try_clone()?)?.with_batch_size(batch_rows);
    let (schema, rows) =
        (Arc::clone(fine.schema()), fine.metadata().file_metadata().num_rows() as u64);
    let roots = fine.parquet_schema().root_schema().get_fields().iter().zip(schema.fields());
    let wide = roots.map(|(root, field)| {
        let is_int96 =
            root.is_primitive() && root.get_physical_type() == parquet::basic::Type::INT96;
        Wide::of(field.data_type()).filter(|_| is_int96)
    });
    let wide: Vec<_> = wide.collect();
    let places: Vec<_> = (0..wide.len()).filter(|&place| wide[place].is_some()).collect();
    if places.is_empty() {
        let batches = Box::new(fine.build()?.map(|batch| Ok(batch?.columns().to_vec())));
        return Ok(Opened { schema, rows, wide, batches });
    }
    let microseconds = retyped(&schema, &wide, DataType::Timestamp(TimeUnit::Microsecond, None));
    let options = ArrowReaderOptions::new().with_schema(microseconds);
    let coarse = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options)?;
    let projection = ProjectionMask::roots(fine.parquet_schema(), places.clone());
    let pairs =
        coarse.with_batch_size(batch_rows).build()?.zip(fine.with_projection(projection).build()?);
    let batches = pairs.map(move |(coarse, fine)| {
        let (mut arrays, fine): (_, RecordBatch) = (coarse?.columns().to_vec(), fine?);
        for (&place, fine) in places.iter().zip(fine.columns()) {
            arrays[place] = joined(&arrays[place], fine);
        }
        Ok(arrays)
    });
    Ok(Opened { schema, rows, wide, batches: Box::new(batches) })
}

fn joined(coarse: &ArrayRef, fine: &ArrayRef) -> ArrayRef {
    let fine = fine.as_primitive::<TimestampNanosecondType>().values();
    let nanoseconds = |(coarse, fine): (Option<i64>, &i64)| {
        coarse
            .map(|it| i128::from(it) * 1000 + i128::from(fine.wrapping_sub(it.wrapping_mul(1000))))
    };
    let pairs = coarse.as_primitive::<TimestampMicrosecondType>().iter().zip(fine);
    Arc::new(pairs.map(nanoseconds).collect::<Decimal128Array>())
}

fn retyped(schema: &Schema, wide: &[Option<Wide>], data_type: DataType) -> SchemaRef {
    let fields = schema.fields().iter().zip(wide).map(|(field, wide)| match wide {
        Some(_) => Field::clone(field).with_data_type(data_type.clone()),
        None => Field::clone(field),
    });
    Arc::new(Schema::new_with_metadata(Vec::from_iter(fields), schema.metadata().clone()))
}
