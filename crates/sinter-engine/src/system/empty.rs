//! Tables about kinds of object that Sinter does not have. Tools query them all the same.

use super::declaration::*;

const DEFINER: Type = exact(288);
const SQL_MODE: Type = exact(520);
const ROUTINE_TYPE: Type = one_of(&["FUNCTION", "PROCEDURE"]);

system_table! {
    COLUMN_STATISTICS {
        SCHEMA_NAME: NAME;
        TABLE_NAME: NAME;
        COLUMN_NAME: WORD;
        HISTOGRAM: JSON;
    }
}

system_table! {
    EVENTS {
        EVENT_CATALOG: NAME;
        EVENT_SCHEMA: NAME;
        EVENT_NAME: WORD;
        DEFINER: DEFINER;
        TIME_ZONE: NAME;
        EVENT_BODY: varchar(3);
        EVENT_DEFINITION: LONGTEXT;
        EVENT_TYPE: varchar(9);
        EXECUTE_AT: DATETIME.or_null();
        INTERVAL_VALUE: varchar(256).or_null();
        INTERVAL_FIELD: exact(18).or_null();
        SQL_MODE: SQL_MODE;
        STARTS: DATETIME.or_null();
        ENDS: DATETIME.or_null();
        STATUS: exact(21);
        ON_COMPLETION: varchar(12);
        CREATED: TIMESTAMP;
        LAST_ALTERED: TIMESTAMP;
        LAST_EXECUTED: DATETIME.or_null();
        EVENT_COMMENT: exact(2048);
        ORIGINATOR: INT_UNSIGNED;
        CHARACTER_SET_CLIENT: WORD;
        COLLATION_CONNECTION: WORD;
        DATABASE_COLLATION: WORD;
    }
}

system_table! {
    FILES {
        FILE_ID: BIGINT.or_null();
        FILE_NAME: TEXT.or_null();
        FILE_TYPE: varchar(256).or_null();
        TABLESPACE_NAME: exact(268);
        TABLE_CATALOG: varchar(0);
        TABLE_SCHEMA: UNUSED;
        TABLE_NAME: UNUSED;
        LOGFILE_GROUP_NAME: varchar(256).or_null();
        LOGFILE_GROUP_NUMBER: BIGINT.or_null();
        ENGINE: WORD;
        FULLTEXT_KEYS: UNUSED;
        DELETED_ROWS: UNUSED;
        UPDATE_COUNT: UNUSED;
        FREE_EXTENTS: BIGINT.or_null();
        TOTAL_EXTENTS: BIGINT.or_null();
        EXTENT_SIZE: BIGINT.or_null();
        INITIAL_SIZE: BIGINT.or_null();
        MAXIMUM_SIZE: BIGINT.or_null();
        AUTOEXTEND_SIZE: BIGINT.or_null();
        CREATION_TIME: UNUSED;
        LAST_UPDATE_TIME: UNUSED;
        LAST_ACCESS_TIME: UNUSED;
        RECOVER_TIME: UNUSED;
        TRANSACTION_COUNTER: UNUSED;
        VERSION: BIGINT.or_null();
        ROW_FORMAT: varchar(256).or_null();
        TABLE_ROWS: UNUSED;
        AVG_ROW_LENGTH: UNUSED;
        DATA_LENGTH: UNUSED;
        MAX_DATA_LENGTH: UNUSED;
        INDEX_LENGTH: UNUSED;
        DATA_FREE: BIGINT.or_null();
        CREATE_TIME: UNUSED;
        UPDATE_TIME: UNUSED;
        CHECK_TIME: UNUSED;
        CHECKSUM: UNUSED;
        STATUS: varchar(256).or_null();
        EXTRA: varchar(256).or_null();
    }
}

system_table! {
    PARAMETERS {
        SPECIFIC_CATALOG: NAME;
        SPECIFIC_SCHEMA: NAME;
        SPECIFIC_NAME: WORD;
        ORDINAL_POSITION: BIGINT_UNSIGNED;
        PARAMETER_MODE: exact(5).or_null();
        PARAMETER_NAME: WORD.or_null();
        DATA_TYPE: LONGTEXT.or_null();
        CHARACTER_MAXIMUM_LENGTH: BIGINT.or_null();
        CHARACTER_OCTET_LENGTH: BIGINT.or_null();
        NUMERIC_PRECISION: INT_UNSIGNED.or_null();
        NUMERIC_SCALE: BIGINT.or_null();
        DATETIME_PRECISION: INT_UNSIGNED.or_null();
        CHARACTER_SET_NAME: WORD.or_null();
        COLLATION_NAME: WORD.or_null();
        DTD_IDENTIFIER: MEDIUMTEXT;
        ROUTINE_TYPE: ROUTINE_TYPE;
    }
}

system_table! {
    PLUGINS {
        PLUGIN_NAME: WORD;
        PLUGIN_VERSION: varchar(20);
        PLUGIN_STATUS: varchar(10);
        PLUGIN_TYPE: varchar(80);
        PLUGIN_TYPE_VERSION: varchar(20);
        PLUGIN_LIBRARY: WORD.or_null();
        PLUGIN_LIBRARY_VERSION: varchar(20).or_null();
        PLUGIN_AUTHOR: WORD.or_null();
        PLUGIN_DESCRIPTION: varchar(65_535).or_null();
        PLUGIN_LICENSE: varchar(80).or_null();
        LOAD_OPTION: WORD;
    }
}

system_table! {
    ROUTINES {
        SPECIFIC_NAME: WORD;
        ROUTINE_CATALOG: NAME;
        ROUTINE_SCHEMA: NAME;
        ROUTINE_NAME: WORD;
        ROUTINE_TYPE: ROUTINE_TYPE;
        DATA_TYPE: LONGTEXT.or_null();
        CHARACTER_MAXIMUM_LENGTH: BIGINT.or_null();
        CHARACTER_OCTET_LENGTH: BIGINT.or_null();
        NUMERIC_PRECISION: INT_UNSIGNED.or_null();
        NUMERIC_SCALE: INT_UNSIGNED.or_null();
        DATETIME_PRECISION: INT_UNSIGNED.or_null();
        CHARACTER_SET_NAME: WORD.or_null();
        COLLATION_NAME: WORD.or_null();
        DTD_IDENTIFIER: LONGTEXT.or_null();
        ROUTINE_BODY: varchar(8);
        ROUTINE_DEFINITION: LONGTEXT.or_null();
        EXTERNAL_NAME: UNUSED;
        EXTERNAL_LANGUAGE: NAME;
        PARAMETER_STYLE: varchar(3);
        IS_DETERMINISTIC: varchar(3);
        SQL_DATA_ACCESS: one_of(&["CONTAINS SQL", "NO SQL", "READS SQL DATA", "MODIFIES SQL DATA"]);
        SQL_PATH: UNUSED;
        SECURITY_TYPE: one_of(&["DEFAULT", "INVOKER", "DEFINER"]);
        CREATED: TIMESTAMP;
        LAST_ALTERED: TIMESTAMP;
        SQL_MODE: SQL_MODE;
        ROUTINE_COMMENT: TEXT;
        DEFINER: DEFINER;
        CHARACTER_SET_CLIENT: WORD;
        COLLATION_CONNECTION: WORD;
        DATABASE_COLLATION: WORD;
    }
}

system_table! {
    TRIGGERS {
        TRIGGER_CATALOG: NAME;
        TRIGGER_SCHEMA: NAME;
        TRIGGER_NAME: WORD;
        EVENT_MANIPULATION: one_of(&["INSERT", "UPDATE", "DELETE"]);
        EVENT_OBJECT_CATALOG: NAME;
        EVENT_OBJECT_SCHEMA: NAME;
        EVENT_OBJECT_TABLE: NAME;
        ACTION_ORDER: INT_UNSIGNED;
        ACTION_CONDITION: UNUSED;
        ACTION_STATEMENT: LONGTEXT;
        ACTION_ORIENTATION: varchar(3);
        ACTION_TIMING: one_of(&["BEFORE", "AFTER"]);
        ACTION_REFERENCE_OLD_TABLE: UNUSED;
        ACTION_REFERENCE_NEW_TABLE: UNUSED;
        ACTION_REFERENCE_OLD_ROW: varchar(3);
        ACTION_REFERENCE_NEW_ROW: varchar(3);
        CREATED: TIMESTAMP;
        SQL_MODE: SQL_MODE;
        DEFINER: DEFINER;
        CHARACTER_SET_CLIENT: WORD;
        COLLATION_CONNECTION: WORD;
        DATABASE_COLLATION: WORD;
    }
}
