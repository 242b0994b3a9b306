crate::mysql_errors! {
    wrong_delimiter(found, position, text, row, standard) = 4095 "HY000"
        "Delimiter '{found}' in position {position} in datetime value '{text:.128}' at row {row} is deprecated. Prefer the standard '{standard}'.";
    superfluous_delimiter(found, position, text, row) = 4096 "HY000"
        "Delimiter '{found}' in position {position} in datetime value '{text:.128}' at row {row} is superfluous and is deprecated. Please remove.";
}
