//! Window functions.
//!
//! The rows are sorted by partition and order, and each partition in turn is copied to a [`Tape`].
//! As the current row moves forward, so does every row that a function looks at: the edges of its
//! frame, or the row that it fetches. So each has a cursor that passes over the partition once.

mod edge;
mod sliding;
mod tape;

use std::borrow::Cow;
use std::ops::Range;

use sinter_expr::Expr;
use sinter_sql::ast::WindowFunction;
use sinter_types::errors::wrong_arguments;
use sinter_types::{Result, Row, Value};

use self::edge::Edges;
use self::sliding::Sliding;
use self::tape::{Cursor, Tape};
use super::record::{
    LastKey, fields, restore, save, settled, write_field, write_key, write_key_part,
};
use super::{Emit, Flow, Runner};
use crate::logical::{Positional, WindowCall, Windowed};
use crate::plan::WindowPass;

/// The rows of one partition.
struct Partition<'a> {
    runner: &'a Runner<'a>,
    pass: &'a WindowPass,
    tape: Tape<'a>,
    /// A frame for the arguments of a row other than the current one.
    other: Row,
}

/// Where the current row stands in its partition.
#[derive(Default)]
struct Position {
    row: u64,
    peers: Range<u64>,
    dense_rank: u64,
}

/// One call, on its way through a partition.
#[derive(Clone)]
struct Progress<'a> {
    slot: usize,
    edges: Edges<'a>,
    function: Function<'a>,
}

#[derive(Clone)]
enum Function<'a> {
    Aggregate(Box<Sliding<'a>>),
    Positional { call: &'a Positional, count: u64, cursor: Cursor },
}

impl Runner<'_> {
    pub fn window(&self, pass: &WindowPass, frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let calls = pass.window.calls.iter().map(|call| Progress::new(call, self));
        let calls = calls.collect::<Result<Vec<_>>>()?;
        let mut sorted = self.sort_for_window(pass, frame)?;
        let tape = Tape::new(self.reader.execution);
        let mut partition =
            Partition { runner: self, pass, tape, other: vec![Value::Null; frame.len()] };
        let mut last_key = LastKey::default();
        while let Some((key, record)) = sorted.next_record()? {
            let mut fields = fields(record);
            let (partition_key, saved) = fields.next().zip(fields.next()).unwrap_or_default();
            if last_key.changes_to(partition_key)
                && partition.drain(&calls, frame, emit)? == Flow::Enough
            {
                return Ok(Flow::Enough);
            }
            partition.tape.push(&key[partition_key.len()..], saved)?;
        }
        partition.drain(&calls, frame, emit)
    }

    /// Each record holds two fields: the partition's key, and the saved row.
    fn sort_for_window(
        &self,
        pass: &WindowPass,
        frame: &mut [Value],
    ) -> Result<sinter_store::Sorted> {
        let mut sorter = self.reader.execution.sorter();
        let (mut key, mut saved, mut record) = (Vec::new(), Vec::new(), Vec::new());
        self.run(&pass.input, frame, &mut |frame| {
            for (expr, slot) in &pass.computed {
                frame[*slot] = self.evaluate(expr, frame)?;
            }
            saved.clear();
            save(&pass.argument_slots, frame, &mut saved);
            save(&pass.carried, frame, &mut saved);
            write_key(&pass.window.partition, frame, &self.env, &mut key)?;
            record.clear();
            write_field(&key, &mut record);
            write_field(&saved, &mut record);
            for part in &pass.window.order {
                write_key_part(&part.expr, part.descending, frame, &self.env, &mut key)?;
            }
            sorter.push(&key, &record).map(|()| Flow::More)
        })?;
        self.reader.execution.sorted(sorter)
    }

    /// `None` unless the constant is an integer that is not negative.
    fn whole_number(&self, constant: &Expr) -> Result<Option<u64>> {
        Ok(self.evaluate(constant, &[])?.as_int().and_then(|number| number.try_into().ok()))
    }
}

impl Partition<'_> {
    /// Emits the rows with their results, and empties the tape.
    fn drain(&mut self, calls: &[Progress], frame: &mut [Value], emit: &mut Emit) -> Result<Flow> {
        let mut calls = calls.to_vec();
        let (mut current, mut ahead) = (Cursor::default(), Cursor::default());
        let mut position = Position::default();
        for row in 0..self.tape.rows() {
            self.runner.env.host.interrupt().check()?;
            let (key, saved) = current.seek(&self.tape, row)?;
            let carried = restore(&self.pass.argument_slots, saved, frame)?;
            restore(&self.pass.carried, carried, frame)?;
            position.row = row;
            if row == position.peers.end {
                let mut end = row + 1;
                while end < self.tape.rows() && ahead.seek(&self.tape, end)?.0 == key {
                    end += 1;
                }
                position.peers = row..end;
                position.dense_rank += 1;
            }
            for call in &mut calls {
                frame[call.slot] = call.result(self, &position, frame)?;
            }
            if emit(frame)? == Flow::Enough {
                return Ok(Flow::Enough);
            }
        }
        self.tape.clear();
        Ok(Flow::More)
    }

    /// Moves the cursor on to `row`, and returns a frame with that row's arguments.
    fn arguments(&mut self, cursor: &mut Cursor, row: u64) -> Result<&[Value]> {
        restore(&self.pass.argument_slots, cursor.seek(&self.tape, row)?.1, &mut self.other)?;
        Ok(&self.other)
    }
}

impl<'a> Progress<'a> {
    fn new(call: &'a WindowCall, runner: &Runner) -> Result<Self> {
        let function = match &call.function {
            Windowed::Aggregate(aggregate) => {
                Function::Aggregate(Box::new(Sliding::new(aggregate)))
            }
            Windowed::Positional(call) => {
                let may_be_zero =
                    matches!(call.function, WindowFunction::Lag | WindowFunction::Lead);
                let count =
                    call.count.as_ref().map_or(Ok(Some(1)), |count| runner.whole_number(count))?;
                let count = count
                    .filter(|&count| (count > 0 || may_be_zero) && i64::try_from(count).is_ok());
                let count = count.ok_or_else(|| wrong_arguments(call.function.name()))?;
                Function::Positional { call, count, cursor: Cursor::default() }
            }
        };
        Ok(Self { slot: call.slot, edges: Edges::new(&call.extent, runner)?, function })
    }

    fn result(
        &mut self,
        partition: &mut Partition,
        position: &Position,
        frame: &[Value],
    ) -> Result<Value> {
        use WindowFunction::*;
        let (call, count, cursor) = match &mut self.function {
            Function::Positional { call, count, cursor } => (*call, *count, cursor),
            Function::Aggregate(sliding) => {
                let result =
                    sliding.over(self.edges.rows(partition, position, frame)?, partition)?;
                return Ok(settled(Cow::Owned(result), &sliding.aggregate.data_type).into_owned());
            }
        };
        let (runner, rows, Position { row, peers, dense_rank }) =
            (partition.runner, partition.tape.rows(), position);
        let source = match call.function {
            RowNumber => return Ok((row + 1).into()),
            Rank => return Ok((peers.start + 1).into()),
            DenseRank => return Ok((*dense_rank).into()),
            PercentRank => return Ok((peers.start as f64 / (rows - 1).max(1) as f64).into()),
            CumeDist => return Ok((peers.end as f64 / rows as f64).into()),
            Ntile => return Ok(tile(*row, rows, count).into()),
            Lag => row.checked_sub(count),
            Lead => Some(row + count).filter(|&source| source < rows),
            FirstValue | NthValue => {
                let extent = self.edges.rows(partition, position, frame)?;
                Some(extent.start + count - 1).filter(|source| extent.contains(source))
            }
            LastValue => self.edges.rows(partition, position, frame)?.next_back(),
        };
        match (source.zip(call.value.as_ref()), &call.default) {
            (Some((source, value)), _) => {
                runner.evaluate(value, partition.arguments(cursor, source)?)
            }
            (None, Some(default)) => runner.evaluate(default, frame),
            (None, None) => Ok(Value::Null),
        }
    }
}

/// NTILE. The first tiles take one row more than the others.
fn tile(row: u64, rows: u64, tiles: u64) -> u64 {
    let (size, larger) = (rows / tiles, rows % tiles);
    1 + if row < larger * (size + 1) { row / (size + 1) } else { (row - larger) / size }
}
