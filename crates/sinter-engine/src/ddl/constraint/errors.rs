//! What the definition of a constraint can get wrong.

sinter_types::mysql_errors! {
    cannot_add_foreign_key() = 1215 "HY000" "Cannot add foreign key constraint";
    column_counts_differ(key) = 1239 "42000" "Incorrect foreign key definition for '{key}': Key \
        reference and table reference don't match";
    index_is_needed(index) = 1553 "HY000"
        "Cannot drop index '{index}': needed in a foreign key constraint";
    truncating_parent(database, child, key) = 1701 "42000" "Cannot truncate a table referenced in \
        a foreign key constraint (`{database}`.`{child}`, CONSTRAINT `{key}`)";
    unknown_parent(table) = 1824 "HY000" "Failed to open the referenced table '{table}'";
    duplicate_foreign_key(key) = 1826 "HY000" "Duplicate foreign key constraint name '{key}'";
    dropping_child_column(column, key) = 1828 "HY000"
        "Cannot drop column '{column}': needed in a foreign key constraint '{key}'";
    dropping_parent_column(column, key, child) = 1829 "HY000" "Cannot drop column '{column}': \
        needed in a foreign key constraint '{key}' of table '{child}'";
    column_must_be_nullable(column, key) = 1830 "HY000"
        "Column '{column}' cannot be NOT NULL: needed in a foreign key constraint '{key}' SET NULL";
    changing_child_column(column, key) = 1832 "HY000"
        "Cannot change column '{column}': used in a foreign key constraint '{key}'";
    changing_parent_column(column, key, database, child) = 1833 "HY000" "Cannot change column \
        '{column}': used in a foreign key constraint '{key}' of table '{database}.{child}'";
    action_on_generated_column(clause) = 3104 "HY000"
        "Cannot define foreign key with {clause} clause on a generated column.";
    dropping_parent(parent, key, child) = 3730 "HY000" "Cannot drop table '{parent}' referenced \
        by a foreign key constraint '{key}' on table '{child}'.";
    virtual_column(key, column) = 3733 "HY000"
        "Foreign key '{key}' uses virtual column '{column}' which is not supported.";
    unknown_parent_column(column, key, parent) = 3734 "HY000" "Failed to add the foreign key \
        constraint. Missing column '{column}' for constraint '{key}' in the referenced table \
        '{parent}'";
    incompatible_columns(own, referenced, key) = 3780 "HY000" "Referencing column '{own}' and \
        referenced column '{referenced}' in foreign key constraint '{key}' are incompatible.";
    no_unique_key(key, parent) = 6125 "HY000" "Failed to add the foreign key constraint. Missing \
        unique key for constraint '{key}' in the referenced table '{parent}'";

    check_is_not_boolean(check) = 3812 "HY000"
        "An expression of non-boolean type specified to a check constraint '{check}'.";
    check_on_other_column(check) = 3813 "HY000"
        "Column check constraint '{check}' references other column.";
    check_on_auto_increment(check) = 3818 "HY000"
        "Check constraint '{check}' cannot refer to an auto-increment column.";
    unknown_check(check) = 3821 "HY000" "Check constraint '{check}' is not found in the table.";
    duplicate_check(check) = 3822 "HY000" "Duplicate check constraint name '{check}'.";
    check_on_cascaded_column(column, check, key) = 3823 "HY000" "Column '{column}' cannot be used \
        in a check constraint '{check}': needed in a foreign key constraint '{key}' referential \
        action.";
    check_needs_column(check, column) = 3959 "HY000" "Check constraint '{check}' uses column \
        '{column}', hence column cannot be dropped or renamed.";

    ambiguous_constraint(name, clause) = 3939 "HY000" "Table has multiple constraints with the \
        name '{name}'. Please use constraint specific '{clause}' clause.";
    unknown_constraint(name) = 3940 "HY000" "Constraint '{name}' does not exist.";
    enforcement_is_fixed(name) = 3941 "HY000" "Altering constraint enforcement is not supported \
        for the constraint '{name}'. Enforcement state alter is not supported for the PRIMARY, \
        UNIQUE and FOREIGN KEY type constraints.";
}
