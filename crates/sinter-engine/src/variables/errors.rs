//! Errors of system variables.

sinter_types::mysql_errors! {
    unknown_variable(name) = 1193 "HY000" "Unknown system variable '{name:.64}'";
    session_only(name)
        = 1228 "HY000" "Variable '{name}' is a SESSION variable and can't be used with SET GLOBAL";
    global_only(name)
        = 1229 "HY000" "Variable '{name}' is a GLOBAL variable and should be set with SET GLOBAL";
    no_default(name) = 1230 "42000" "Variable '{name}' doesn't have a default value";
    wrong_type(name) = 1232 "42000" "Incorrect argument type to variable '{name}'";
    wrong_use(name, nature) = 1238 "HY000" "Variable '{name}' is a {nature} variable";
    clamped(name, value) = 1292 "22007" "Truncated incorrect {name:.32} value: '{value:.128}'";
    read_only_in_session(name) = 1621 "HY000"
        "SESSION variable '{name}' is read-only. Use SET GLOBAL to assign the value";
    partly_strict_mode() = 3135 "HY000"
        "'NO_ZERO_DATE', 'NO_ZERO_IN_DATE' and 'ERROR_FOR_DIVISION_BY_ZERO' sql modes should be \
         used with strict mode. They will be merged with strict mode in a future release.";
    own_gtids() = 3546 "HY000"
        "@@GLOBAL.GTID_PURGED cannot be changed: the added gtid set must not overlap with \
         @@GLOBAL.GTID_EXECUTED. To restore a dump where it was made, make it with \
         --set-gtid-purged=OFF";
}
