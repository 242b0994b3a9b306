//! The errors of LOAD DATA.

sinter_types::mysql_errors! {
    wrong_separator() = 1083 "42000"
        "Field separator argument is not what is expected; check the manual";
    line_too_long(limit) = 1153 "08S01"
        "A line of the file is longer than 'max_allowed_packet' ({limit} bytes); check ENCLOSED \
         BY and LINES TERMINATED BY";
    too_few_fields(row) = 1261 "01000" "Row {row} doesn't contain data for all columns";
    too_many_fields(row) = 1262 "01000"
        "Row {row} was truncated; it contained more data than there were input columns";
    null_replaced(column, row) = 1263 "22004"
        "Column set to default value; NULL supplied to NOT NULL column '{column}' at row {row}";
    server_file() = 1290 "HY000"
        "The server is running with the --secure-file-priv option so it cannot execute this \
         statement; send the file from the client with LOAD DATA LOCAL INFILE";
    wide_encoding() = 1300 "HY000"
        "The file starts with the byte order mark of UTF-16 or UTF-32; save it as UTF-8";
    wrong_encoding(charset, row) = 1300 "HY000"
        "Invalid {charset} character string at row {row}; name the file's encoding with CHARACTER \
         SET, or save it as UTF-8";
    other_line_ends(found) = 1083 "42000"
        "The file's lines end in '{found}'; load it with LINES TERMINATED BY '{found}'";
    unclosed_field(enclosure) = 1083 "42000"
        "The file ends inside a field that starts with {enclosure}; check ENCLOSED BY, ESCAPED BY \
         and the terminators";
    windows_line_ends() = 1105 "HY000"
        "The file's lines end in '\\r\\n', so no carriage return was kept at the end of a line";
}
