//! Errors of jobs.

sinter_types::mysql_errors! {
    cancelled(id) = 1317 "70100"
        "Query execution was interrupted: schema change {id} was cancelled";
    /// Unwinds a job to where it holds nothing. No client gets it.
    paused() as PAUSED = 9040 "HY000" "The schema change is paused";
    no_job(id) = 9042 "HY000" "Schema change {id} is not running as a job";
    misfit(row) = 9043 "HY000" "The change failed at {row}";
}
