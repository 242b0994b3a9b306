sinter_types::mysql_errors! {
    illegal_argument() = 3685 "HY000" "Illegal argument to a regular expression.";
    index_out_of_bounds() = 3686 "HY000" "Index out of bounds in regular expression search.";
    syntax(character)
        = 3688 "HY000" "Syntax error in regular expression on line 1, character {character}.";
    bad_escape() = 3689 "HY000" "Unrecognized escape sequence in regular expression.";
    mismatched_parenthesis() = 3691 "HY000" "Mismatched parenthesis in regular expression.";
    bad_interval() = 3692 "HY000" "Incorrect description of a {{min,max}} interval.";
    reversed_interval()
        = 3693 "HY000" "The maximum is less than the minumum in a {{min,max}} interval.";
    unclosed_bracket()
        = 3696 "HY000" "The regular expression contains an unclosed bracket expression.";
    reversed_range() = 3697 "HY000"
        "The regular expression contains an [x-y] character range where x comes after y.";
    too_big()
        = 3700 "HY000" "The regular expression pattern exceeds limits on size or complexity.";
    invalid_group_name() = 3887 "HY000" "A capture group has an invalid name.";
    charset_mismatch(subject, pattern, function) = 3995 "HY000"
        "Character set '{subject}' cannot be used in conjunction with '{pattern}' in call to {function}.";
}
