//! Why a schema change cannot be undone, and what to do about it.

sinter_types::mysql_errors! {
    nothing_to_undo(id) = 9020 "HY000"
        "Schema change {id} changed no definition, so there is nothing to undo or purge";
    expired(id) = 9020 "HY000" "Schema change {id} is past its retention (sinter_undo_retention), \
        and what it removed is gone";
    purged(id, by) = 9020 "HY000"
        "Schema change {id} was purged by schema change {by}, and what it removed is gone";
    already_undone(id, by) = 9020 "HY000"
        "Schema change {id} was undone by {by}. To make the change again, undo that one";
    being_undone(id, by) = 9020 "HY000" "Schema change {id} is being undone by schema change {by}";
    name_taken(id, name, by) = 9021 "HY000" "Cannot undo schema change {id}: {by} has taken the \
        name of {name}. Rename or drop what has that name, and try again";
    changed_since(id, object, by) = 9022 "HY000"
        "Cannot undo schema change {id}: {by} has changed or dropped {object}. Undo that one first";
    needed_since(id, object, by) = 9022 "HY000"
        "Cannot undo schema change {id}: {by} depends on {object}. Undo that one first";
    old_rows_lack(id, by, column) = 9022 "HY000" "Cannot undo schema change {id}: schema change {by} \
        retains a column '{column}' that does not suit the old rows. Purge that one first";
    would_discard(id, data, statement) = 9023 "HY000" "Cannot undo schema change {id}: that would \
        discard {data}. To do so all the same, run {statement}";
    writes_unknown(id) = 9023 "HY000" "Cannot undo schema change {id}: that might discard what was \
        written since, and the binary log no longer tells. Drop what the change brought instead";
    row_in_the_way(id, cause) = 9024 "HY000"
        "Cannot undo schema change {id}: {cause}. Change or delete that row, and try again";
    old_row_in_the_way(id, cause) = 9024 "HY000"
        "Cannot undo schema change {id}: {cause}. Lift that rule, and try again";
    no_parent(id, row, key) = 9024 "HY000" "Cannot undo schema change {id}: {row} would have no \
        parent for foreign key '{key}'. Mend that, or set foreign_key_checks = 0, and try again";
    no_longer_fits(id, cause) = 9025 "HY000" "Cannot undo schema change {id}, because the earlier \
        definition does not fit with later changes: {cause}";
    was_no_reader(id) = 9026 "42000" "Access denied; to undo schema change {id} you must have had \
        the SELECT privilege on the data that it removed, or have it on *.*";
}
