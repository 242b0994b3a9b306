//! Errors of the history and of approval.

sinter_types::mysql_errors! {
    awaits_approval(id) = 9001 "HY000"
        "Schema change {id} awaits approval, and has not run. An account with SCHEMA_APPROVE can \
         run it with APPROVE SCHEMA CHANGE {id}";
    unknown_change(id) = 9002 "HY000" "Unknown schema change {id}";
    wrong_state(id, state, wanted) = 9003 "HY000" "Schema change {id} is {state}, not {wanted}";
    cut_short() as CUT_SHORT = 9004 "HY000" "The server stopped before the change took effect";
    outdated(object) as OUTDATED = 9005 "HY000"
        "'{object}' has changed since the request was made, so it has not run. It must be made again";
    no_requester(account) = 9006 "HY000" "The requester, {account}, is dropped or locked";
    too_many_requests(limit) = 9007 "HY000"
        "The account has {limit} schema changes that await approval, which is the limit";
    request_too_long(limit) = 9008 "HY000"
        "A statement that needs approval may have {limit} bytes at most";
    failed_discreetly(id, code) = 9009 "HY000"
        "Schema change {id} met error {code}, whose message may quote rows that you cannot read";
    suspended(id) as SUSPENDED = 9041 "HY000"
        "The server is stopping. Schema change {id} goes on at its next start, or on another node";
}
