//! Finds the rows of a window's frame.

use std::cmp::Ordering;
use std::ops::Range;

use sinter_types::{Collation, Result, Value};

use super::tape::Cursor;
use super::{Partition, Position};
use crate::errors::window::bad_distance;
use crate::execute::Runner;
use crate::logical::{Edge, Extent, RangeEdge};

#[derive(Clone)]
pub struct Edges<'a> {
    start: Tracker<'a>,
    end: Tracker<'a>,
}

/// Follows one edge. It lies before the frame's first row, or after its last.
#[derive(Clone)]
struct Tracker<'a> {
    edge: &'a Edge,
    is_end: bool,
    /// For ROWS: from the current row.
    rows_ahead: i128,
    /// For RANGE: how many rows the edge has passed.
    passed: u64,
    cursor: Cursor,
}

impl<'a> Edges<'a> {
    pub fn new(extent: &'a Extent, runner: &Runner) -> Result<Self> {
        let tracker = |edge: &'a Edge, is_end| {
            let rows_ahead = match edge {
                Edge::Rows { distance, is_following } => {
                    let sign = if *is_following { 1 } else { -1 };
                    runner.whole_number(distance)?.map(|rows| sign * i128::from(rows))
                }
                Edge::Range(range) => {
                    is_distance(&runner.evaluate(&range.distance, &[])?).then_some(0)
                }
                _ => Some(0),
            };
            let rows_ahead = rows_ahead.ok_or_else(|| bad_distance(&extent.name))?;
            Result::Ok(Tracker { edge, is_end, rows_ahead, passed: 0, cursor: Cursor::default() })
        };
        Ok(Self { start: tracker(&extent.start, false)?, end: tracker(&extent.end, true)? })
    }

    /// The frame of the current row. Neither of its ends ever moves back.
    pub fn rows(
        &mut self,
        partition: &mut Partition,
        position: &Position,
        frame: &[Value],
    ) -> Result<Range<u64>> {
        let start = self.start.locate(partition, position, frame)?;
        Ok(start..self.end.locate(partition, position, frame)?.max(start))
    }
}

impl Tracker<'_> {
    fn locate(
        &mut self,
        partition: &mut Partition,
        position: &Position,
        frame: &[Value],
    ) -> Result<u64> {
        let rows = partition.tape.rows();
        let side = |range: &Range<u64>| if self.is_end { range.end } else { range.start };
        Ok(match self.edge {
            Edge::Partition => side(&(0..rows)),
            Edge::Peers => side(&position.peers),
            Edge::CurrentRow | Edge::Rows { .. } => {
                let own = side(&(position.row..position.row + 1));
                (i128::from(own) + self.rows_ahead).clamp(0, rows.into()) as u64
            }
            Edge::Range(range) => self.pass_rows(range, partition, frame)?,
        })
    }

    fn pass_rows(
        &mut self,
        range: &RangeEdge,
        partition: &mut Partition,
        frame: &[Value],
    ) -> Result<u64> {
        let env = &partition.runner.env;
        let descending = partition.pass.window.order.iter().any(|key| key.descending);
        let (own, limit) = (range.key.eval(frame, env)?, range.limit.eval(frame, env)?);
        while self.passed < partition.tape.rows() {
            let key = range.key.eval(partition.arguments(&mut self.cursor, self.passed)?, env)?;
            let ascending = match (key.is_null(), own.is_null()) {
                // The limit lies beyond the calendar.
                (false, false) if limit.is_null() && range.is_following != descending => {
                    Ordering::Less
                }
                (false, false) if limit.is_null() => Ordering::Greater,
                (false, false) => key.compare(&limit, Collation::Binary),
                (key_is_null, own_is_null) => own_is_null.cmp(&key_is_null),
            };
            let place = if descending { ascending.reverse() } else { ascending };
            if place.is_gt() || (place.is_eq() && !self.is_end) {
                break;
            }
            self.passed += 1;
        }
        Ok(self.passed)
    }
}

fn is_distance(amount: &Value) -> bool {
    match amount {
        Value::Null => false,
        Value::Int(number) => *number >= 0,
        Value::Decimal(number) => !number.is_negative(),
        Value::Double(number) => *number >= 0.0,
        _ => !amount.as_text().is_some_and(|text| text.trim_start().starts_with('-')),
    }
}
