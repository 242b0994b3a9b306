sinter_types::mysql_errors! {
    unknown_locale(name) = 1649 "HY000" "Unknown locale: '{name}'";
}
