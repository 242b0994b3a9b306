//! Counting all the rows of a table, which the store may know already.

use sinter_store::KeyRange;
use sinter_types::{Result, Value};

use super::{Emit, Flow, Runner};
use crate::plan::{Group, Restriction, TableRead};

impl Runner<'_> {
    /// `None` unless the group is only such counts.
    pub fn count_table(
        &self,
        group: &Group,
        frame: &mut [Value],
        emit: &mut Emit,
    ) -> Result<Option<Flow>> {
        let Some(read) = self.counted_read(group) else { return Ok(None) };
        let (whole, slots) = ([KeyRange::whole(read.index().id)], &group.grouping.aggregates);
        let rows = self.reader.transaction.count_rows(&self.scan_of(read, &whole), &mut || {
            self.whole_group(group, frame, &mut |_| Ok(Flow::More))?;
            Ok(slots.first().and_then(|(_, slot)| frame[*slot].as_int()).unwrap_or(0) as u64)
        })?;
        slots.iter().for_each(|(_, slot)| frame[*slot] = rows.into());
        emit(frame).map(Some)
    }

    /// Whoever forces an index may want to know what that holds.
    fn counted_read<'g>(&self, group: &'g Group) -> Option<&'g TableRead> {
        let (grouping, read) = (&group.grouping, self.divisible_read(group)?);
        let only_counts = grouping.keys.is_empty()
            && group.carried.is_empty()
            && !grouping.aggregates.is_empty()
            && grouping.aggregates.iter().all(|(call, _)| call.counts_rows());
        let is_whole =
            read.condition.is_none() && matches!(read.restriction, Restriction::Anything);
        (only_counts && is_whole && !read.is_forced).then_some(read)
    }
}
