//! The errors of the protocol itself.

pub use sinter_types::errors::{invalid_string, too_many_columns, too_many_parameters};

sinter_types::mysql_errors! {
    bad_handshake() = 1043 "08S01" "Bad handshake";
    unknown_command() = 1047 "08S01" "Unknown command";
    long_data_too_long() = 1105 "HY000" "Parameter of prepared statement which is set through \
        mysql_send_long_data() is longer than 'max_allowed_packet' bytes";
    packet_too_large() = 1153 "08S01" "Got a packet bigger than 'max_allowed_packet' bytes";
    packets_out_of_order() = 1156 "08S01" "Got packets out of order";
    read_failed() as READ_FAILED = 1158 "08S01" "Got an error reading communication packets";
    read_timed_out() = 1159 "08S01" "Got timeout reading communication packets";
    write_failed() = 1160 "08S01" "Got an error writing communication packets";
    unknown_statement(id)
        = 1243 "HY000" "Unknown prepared statement handler ({id}) given to mysql_stmt_precheck";
    client_too_old() = 1251 "08004" "Client does not support authentication protocol requested \
        by server; consider upgrading MySQL client";
    no_open_cursor(id) = 1421 "HY000" "The statement ({id}) has no open cursor.";
    malformed_packet() = 1835 "HY000" "Malformed communication packet.";
    inactive() = 4031 "HY000" "The client was disconnected by the server because of inactivity. \
        See wait_timeout and interactive_timeout for configuring this behavior.";
    local_files_disabled() = 3948 "42000"
        "Loading local data is disabled; this must be enabled on both the client and server sides";
}
