//! The errors of window functions.

sinter_types::mysql_errors! {
    undefined(name) = 3579 "HY000" "Window name '{name}' is not defined.";
    circular() = 3580 "HY000" "There is a circularity in the window dependency graph.";
    repartitioned() = 3581 "HY000" "A window which depends on another cannot define partitioning.";
    base_has_frame(name) = 3582 "HY000"
        "Window '{name}' has a frame definition, so cannot be referenced by another window.";
    reordered(name, base) = 3583 "HY000"
        "Window '{name}' cannot inherit '{base}' since both contain an ORDER BY clause.";
    starts_at_end(name) = 3584 "HY000" "Window '{name}': frame start cannot be UNBOUNDED FOLLOWING.";
    ends_at_start(name) = 3585 "HY000" "Window '{name}': frame end cannot be UNBOUNDED PRECEDING.";
    bad_distance(name) = 3586 "HY000"
        "Window '{name}': frame start or end is negative, NULL or of non-integral type";
    unmeasurable_order(name) = 3587 "HY000"
        "Window '{name}' with RANGE N PRECEDING/FOLLOWING frame requires exactly one ORDER BY \
         expression, of numeric or temporal type";
    number_of_times(name) = 3588 "HY000"
        "Window '{name}' with RANGE frame has ORDER BY expression of datetime type. Only INTERVAL \
         bound value allowed.";
    interval_of_numbers(name) = 3589 "HY000"
        "Window '{name}' with RANGE frame has ORDER BY expression of numeric type, INTERVAL bound \
         value not allowed.";
    varying_distance(name) = 3590 "HY000" "Window '{name}' has a non-constant frame bound.";
    defined_twice(name) = 3591 "HY000" "Window '{name}' is defined twice.";
    position_as_key(name) = 3592 "HY000"
        "Window '{name}': ORDER BY or PARTITION BY uses legacy position indication which is not \
         supported, use expression.";
    misplaced(function) = 3593 "HY000"
        "You cannot use the window function '{function}' in this context.'";
    misplaced_alias(alias) = 3594 "HY000"
        "You cannot use the alias '{alias}' of an expression containing a window function in this \
         context.'";
    nested_in_definition(name) = 3595 "HY000"
        "You cannot nest a window function in the specification of window '{name}'.";
    interval_of_rows(name) = 3596 "HY000"
        "Window '{name}': INTERVAL can only be used with RANGE frames.";
    too_many(count, limit) = 4177 "HY000"
        "Too many windows in SELECT: {count}. Maximum allowed is {limit}. Use named windows to \
         share windows between window functions.";
}
