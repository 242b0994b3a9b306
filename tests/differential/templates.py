"""Expressions as text with holes, separated by semicolons.

A hole names a kind of value, a list in `CHOICES`, or one of `number`, `any` and `condition`.
Each hole that says `same` has the one kind that was drawn for the template.
"""

from .constructs import Construct
from .values import Kind


def _split(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split(";")]


CHOICES = {
    "small": _split("0; 1; 2; 3; 5; -1; -2"),
    "count": _split("0; 1; 2; 3; 7"),
    "position": _split("1; 1; 2; 3"),
    "compare": _split("=; =; =; <>; <; <=; >; >=; <=>"),
    "like": _split(r"'a%'; '%b%'; '_'; 'a_'; '%'; 'A%c'; 'a\\%c'; '%e_'; ''; 'e%'; 's%'"),
    "regex": _split(r"""'a'; '^a'; 'b$'; '[a-c]+'; '(a|b)c?'; '\\d+'; '\\s'; '^.{2}$';
        '[[:upper:]]'; '\\bx'; '[^a]'"""),
    "unit": _split("MICROSECOND; SECOND; MINUTE; HOUR; DAY; WEEK; MONTH; QUARTER; YEAR"),
    "day_unit": _split("DAY; WEEK; MONTH; QUARTER; YEAR"),
    "time_unit": _split("SECOND; MINUTE; HOUR"),
    "span": _split("""'1-2' YEAR_MONTH; '1 2' DAY_HOUR; '-1 2:3' DAY_MINUTE; '1:2:3' HOUR_SECOND;
        '1.5' SECOND_MICROSECOND; 1.5 SECOND; '2:3' DAY_SECOND"""),
    "fields": _split("YEAR_MONTH; DAY_HOUR; DAY_SECOND; HOUR_MINUTE; SECOND_MICROSECOND"),
    "date_format": _split("""'%Y-%m-%d %H:%i:%s.%f'; '%a %b %e %y'; '%W %M %D'; '%j %U %u %w';
        '%x-%v %X-%V'; '%r %T'; '%c/%k/%l %p %%'"""),
    "zone": _split("""'+00:00'; '-08:00'; '+05:30'; 'UTC'; 'Europe/Paris'; 'America/New_York';
        'Asia/Kolkata'"""),
    "path": _split("'$'; '$.a'; '$.b'; '$[0]'; '$[1]'; '$[last]'; '$.a[1]'; '$.b.a'; '$[0].a'"),
    "paths": _split("'$[*]'; '$.*'; '$**.a'; '$[0 to 1]'; '$[*].b'"),
    "one_or_all": _split("'one'; 'all'"),
    "uuid": _split("""'6ccd780c-baba-1026-9564-5b8c656024db'; '6CCD780CBABA102695645B8C656024DB';
        '{12345678-1234-5678-1234-567812345678}'"""),
    "target": _split("""SIGNED; UNSIGNED; DECIMAL(8,2); DECIMAL(30,10); DOUBLE; CHAR; CHAR(3);
        BINARY; DATE; DATETIME; DATETIME(3); TIME; TIME(2)"""),
}

# These never fail, and their values survive a temporary table, so they may stand anywhere.
SAFE = {
    Kind.INT: _split("""({int} + {int}); ({int} - {int}); ({int} * {small}); ({int} DIV 2);
        ({int} % 3); ABS({int}); CHAR_LENGTH({text}); MONTH({date}); ({condition});
        COALESCE({int}, {int}); NULLIF({int}, {int}); IF({condition}, {int}, {int});
        CASE {int} WHEN {int} THEN {int} WHEN {int} THEN {int} END; GREATEST({int}, {int})"""),
    Kind.DECIMAL: _split("""({decimal} + {decimal}); ({decimal} * {small}); ABS({decimal});
        ROUND({decimal} / 3, 2); CAST(COALESCE({decimal}, {decimal}) AS DECIMAL(24,3))"""),
    Kind.REAL: _split("({real} + {real} + 0e0); (COALESCE({real}, 1e0) + 0e0)"),
    Kind.WORD: _split("COALESCE({word}, {word}); IF({condition}, {word}, {word})"),
    Kind.TEXT: _split("CONCAT({text}, {text}); UPPER({text}); LEFT({text}, {count})"),
    Kind.DATE: _split("DATE({datetime}); COALESCE({date}, {date}); LAST_DAY({date})"),
    Kind.DATETIME: _split("CAST(COALESCE({datetime}, {datetime}) AS DATETIME(6))"),
}

FUNCTIONS = {
    Construct.STRING_FUNCTION: {
        Kind.TEXT: _split("""CONCAT({text}, {number}); CONCAT({datetime}, {text}, {time});
            CONCAT_WS({text}, {text}, {text}); LOWER({text}); UPPER({text}); REVERSE({text});
            LEFT({text}, {small}); RIGHT({text}, {small}); SUBSTRING({text}, {small});
            SUBSTRING({text} FROM {small} FOR {small}); SUBSTRING_INDEX({text}, {text}, {small});
            TRIM({text}); LTRIM({text}); RTRIM({text}); TRIM(LEADING {text} FROM {text});
            TRIM(BOTH {text} FROM {text}); LPAD({text}, {count}, {text});
            RPAD({text}, {count}, {text}); REPEAT({text}, {small}); SPACE({small});
            REPLACE({text}, {text}, {text}); INSERT({text}, {small}, {small}, {text});
            ELT({int}, {text}, {text}); MAKE_SET({int}, {text}, {text}, {text}); QUOTE({text});
            EXPORT_SET({int}, {text}, {text}, ',', {count}); HEX({text}); HEX({bytes}); HEX({big});
            TO_BASE64({text}); FORMAT({decimal}, {count}); FORMAT({double}, {count});
            SOUNDEX({word}); BIN({big}); OCT({int}); CONV({big}, 10, 36); INET_NTOA({int})"""),
        Kind.BYTES: _split("""UNHEX(HEX({text})); FROM_BASE64(TO_BASE64({bytes}));
            CONCAT({bytes}, {bytes}); SUBSTRING({bytes}, {small}); REVERSE({bytes});
            CHAR({count}, 65); LPAD({bytes}, {count}, {bytes})"""),
        Kind.INT: _split("""LENGTH({text}); CHAR_LENGTH({text}); BIT_LENGTH({bytes}); ASCII({text});
            ORD({text}); LOCATE({text}, {text}); LOCATE({text}, {text}, {small});
            INSTR({text}, {text}); FIELD({text}, {text}, {text}); FIND_IN_SET({text}, {text});
            (STRCMP({text}, {text}) + 0); ({text} LIKE {text});
            ({text} LIKE 'a|%%' ESCAPE '|')"""),
    },
    Construct.NUMERIC_FUNCTION: {
        Kind.BIG: _split("""({big} + {big}); ({big} - {big}); ({big} * {big}); ({big} DIV {big});
            ({big} % {big}); ({big} & {big}); ({big} | {int}); ({big} ^ {big}); (~{big});
            ({big} << {count}); ({big} >> {count}); ABS({big}); ROUND({big}, {small});
            TRUNCATE({big}, {small}); ({decimal} DIV {decimal})"""),
        Kind.INT: _split("SIGN({number}); BIT_COUNT({big}); INTERVAL({number}, 1, 2, 10)"),
        Kind.DECIMAL: _split("""({decimal} + {big}); ({decimal} - {decimal}); (- {decimal});
            ({decimal} * {decimal}); ({decimal} / {decimal}); ({big} / {int}); FLOOR({decimal});
            MOD({decimal}, {decimal}); ROUND({decimal}); ROUND({decimal}, {small});
            TRUNCATE({decimal}, {small}); CEILING({decimal})"""),
        Kind.DOUBLE: _split("""({double} + {number}); ({double} * {number}); ({number} / {double});
            MOD({double}, {double}); ROUND({double}, {small}); TRUNCATE({double}, {small});
            FLOOR({double}); CEILING({double}); ABS({double}); SQRT({number}); EXP({small});
            POW({number}, {count}); LN({number}); LOG2({number}); LOG10({number});
            LOG({number}, {number}); SIN({number}); COS({number}); ATAN({number}, {number});
            ASIN({number}); DEGREES({number}); RADIANS({number})"""),
    },
    Construct.TIME_FUNCTION: {
        Kind.INT: _split("""YEAR({datetime}); QUARTER({date}); MONTH({datetime}); DAY({datetime});
            DAYOFWEEK({date}); WEEKDAY({date}); DAYOFYEAR({date}); WEEK({date}, {count});
            YEARWEEK({date}, {count}); WEEKOFYEAR({date}); HOUR({time}); MINUTE({datetime});
            SECOND({time}); MICROSECOND({datetime}); DATEDIFF({datetime}, {datetime});
            TO_DAYS({date}); TIME_TO_SEC({time}); EXTRACT({unit} FROM {datetime});
            EXTRACT({time_unit} FROM {time}); PERIOD_ADD(202401, {small})"""),
        Kind.BIG: _split("""TIMESTAMPDIFF({unit}, {datetime}, {datetime}); TO_SECONDS({datetime});
            EXTRACT({fields} FROM CONCAT({datetime}, ''))"""),
        Kind.DATE: _split("""({date} + INTERVAL {int} {day_unit}); LAST_DAY({datetime});
            SUBDATE({date}, {small}); DATE({datetime}); MAKEDATE(2024, {small});
            FROM_DAYS(739000 + {small})"""),
        Kind.DATETIME: _split("""DATE_ADD({datetime}, INTERVAL {int} {unit});
            DATE_SUB({datetime}, INTERVAL {span}); TIMESTAMPADD({unit}, {small}, {datetime});
            TIMESTAMP({date}, {time}); ADDTIME(TIMESTAMP({datetime}), {time});
            STR_TO_DATE(DATE_FORMAT({datetime}, '%d/%m/%Y %T'), '%d/%m/%Y %T')"""),
        Kind.TIME: _split("""TIME({datetime}); TIMEDIFF({time}, {time}); ADDTIME({time}, {time});
            SUBTIME({time}, {time}); SEC_TO_TIME(ROUND({decimal}, 3));
            MAKETIME({int}, {count}, {count});
            TIMEDIFF(TIMESTAMP({datetime}), TIMESTAMP({datetime}))"""),
        Kind.TEXT: _split("""DATE_FORMAT({datetime}, {date_format}); DAYNAME({date});
            MONTHNAME({datetime}); TIME_FORMAT({time}, '%H %i %s %f')"""),
    },
    Construct.TIME_ZONE: {
        Kind.DATETIME: _split("""CONVERT_TZ({datetime}, {zone}, {zone});
            FROM_UNIXTIME(ROUND({decimal}, 6))"""),
        Kind.DECIMAL: _split("UNIX_TIMESTAMP({datetime})"),
    },
    Construct.REGULAR_EXPRESSION: {
        Kind.INT: _split("""({text} REGEXP {regex}); REGEXP_LIKE({text}, {regex}, 'c');
            REGEXP_INSTR({text}, {regex}); REGEXP_LIKE({text}, {regex}, 'i')"""),
        Kind.TEXT: _split("""REGEXP_SUBSTR({text}, {regex});
            REGEXP_REPLACE({text}, {regex}, '<$0>');
            REGEXP_REPLACE({text}, {regex}, '', 1, {position})"""),
    },
    Construct.HASH_FUNCTION: {
        Kind.TEXT: _split(
            "MD5(CONCAT({text})); SHA1({number}); SHA2({bytes}, 256); SHA2({word}, 512)"
        ),
        Kind.BIG: _split("CRC32({text}); CRC32({datetime})"),
        Kind.BYTES: _split("""AES_ENCRYPT({text}, {word}); UNCOMPRESS(COMPRESS({text}));
            AES_DECRYPT(AES_ENCRYPT({bytes}, 'ant'), {word})"""),
    },
    Construct.UUID_FUNCTION: {
        Kind.TEXT: _split("""BIN_TO_UUID(UUID_TO_BIN({uuid}), {count});
            HEX(UUID_TO_BIN({uuid}, {count})); BIN_TO_UUID(UNHEX(MD5(CONCAT({text}))))"""),
        Kind.INT: _split("IS_UUID({text}); IS_UUID({uuid}); IS_UUID(UUID())"),
    },
    Construct.JSON_FUNCTION: {
        Kind.JSON: _split("""JSON_EXTRACT({json}, {path}); JSON_EXTRACT({json}, {paths});
            JSON_EXTRACT({json}, {path}, {path}); JSON_ARRAY({number}, {text}, {json});
            JSON_OBJECT('a', {datetime}, 'b', {json}); JSON_SET({json}, {path}, {int});
            JSON_INSERT({json}, {path}, {text}); JSON_REPLACE({json}, {path}, {json});
            JSON_REMOVE({json}, '$.a', '$[0]'); JSON_ARRAY_APPEND({json}, {path}, {decimal});
            JSON_ARRAY_INSERT({json}, '$[1]', {json}); JSON_MERGE_PATCH({json}, {json});
            JSON_MERGE_PRESERVE({json}, {json}); JSON_KEYS({json}); CAST({number} AS JSON);
            JSON_SEARCH({json}, {one_or_all}, {like})"""),
        Kind.INT: _split("""JSON_LENGTH({json}); JSON_DEPTH({json}); JSON_VALID({word});
            JSON_CONTAINS({json}, {json});
            JSON_CONTAINS_PATH({json}, {one_or_all}, {path}, {paths});
            JSON_OVERLAPS({json}, {json}); ({int} MEMBER OF ({json})); ({json} {compare} {json});
            ({json} {compare} {int}); ({json} = {word});
            JSON_VALUE({json}, {path} RETURNING SIGNED)"""),
        Kind.TEXT: _split("""JSON_TYPE({json}); JSON_UNQUOTE({json}); JSON_QUOTE({word});
            JSON_PRETTY({json}); JSON_VALUE({json}, {path})"""),
    },
}

# These give a value of no one kind, or have an effect, so nothing is built on top of them.
OUTERMOST = {
    Construct.CONTROL_FUNCTION: _split("""IF({condition}, {same}, {same}); IFNULL({same}, {same});
        COALESCE({same}, NULL, {same}); NULLIF({same}, {same}); IF({number}, {number}, {number});
        CASE WHEN {condition} THEN {same} WHEN {condition} THEN {same} END; ISNULL({any});
        CASE {same} WHEN {same} THEN {text} ELSE {text} END; GREATEST({number}, {number});
        LEAST({datetime}, {datetime}); GREATEST({time}, {time}); COALESCE({number}, {number});
        COALESCE({bit}, {bit})"""),
    Construct.CAST: _split("""CAST({any} AS {target}); CAST({any} AS {target});
        CONVERT({text} USING latin1); CAST({date} AS YEAR); CAST({number} AS FLOAT);
        CAST({bit} AS {target})"""),
    Construct.MIXED_TYPES: _split("""({any} {compare} {any}); ({any} + {any}); ({any} * {any});
        COALESCE({any}, {any}); IF({condition}, {any}, {any}); CONCAT({any}, {any}); (NOT {any});
        ({bit} {compare} {number}); ({bit} + {any}); CONCAT({bit}, {text});
        ({decimal} IN ({number}, {text})); ({decimal} BETWEEN {number} AND {text})"""),
    Construct.LOCK_FUNCTION: _split("""CONCAT(GET_LOCK(DATABASE(), 0), IS_FREE_LOCK(DATABASE()),
        RELEASE_LOCK(DATABASE())); IS_USED_LOCK(DATABASE()); RELEASE_LOCK(DATABASE())"""),
}

# The last bits of a variance depend on the order of rows. PI keeps it off a midpoint of ROUND.
AGGREGATES = {
    Kind.INT: _split("COUNT(*); COUNT({any}); MIN({int}); MAX({int})"),
    Kind.BIG: _split("MAX({big}); MIN({big})"),
    Kind.DECIMAL: _split("""SUM({int}); SUM({big}); SUM({decimal}); MIN({decimal});
        ROUND(AVG({int}), 3); ROUND(AVG({decimal}), 2)"""),
    Kind.REAL: _split("SUM({real} + 0e0); MAX({real})"),
    Kind.DOUBLE: _split("""AVG({real} + 0e0); MIN({double}); ROUND(VAR_POP({int} % 9) * PI(), 7);
        ROUND(STDDEV_SAMP({int} % 9) * PI(), 7)"""),
    Kind.WORD: _split("MIN({word}); MAX({word})"),
    Kind.BYTES: _split("MAX({bytes})"),
    Kind.DATE: _split("MIN({date})"),
    Kind.DATETIME: _split("MAX({datetime})"),
    Kind.TIME: _split("MIN({time})"),
}
# These have no form with OVER, or one that the order of rows would show in.
GROUP_AGGREGATES = {
    Kind.INT: _split("""COUNT(DISTINCT {text}); COUNT(DISTINCT {int}, {word});
        COUNT(DISTINCT {decimal}); JSON_LENGTH(JSON_ARRAYAGG({int}))"""),
    Kind.BIG: _split("BIT_AND({int}); BIT_OR({big}); BIT_XOR({int})"),
    Kind.DECIMAL: _split("SUM(DISTINCT {int}); ROUND(AVG(DISTINCT {decimal}), 2)"),
    Kind.TEXT: _split("""GROUP_CONCAT(DISTINCT {word} ORDER BY 1 DESC);
        GROUP_CONCAT(DISTINCT {int} ORDER BY 1 SEPARATOR '/')"""),
}

WINDOW_AGGREGATES = _split("""COUNT(*); COUNT({any}); SUM({int}); SUM({decimal}); SUM({real});
    AVG({int}); AVG({decimal}); MIN({int}); MAX({word}); MIN({datetime}); MAX({big});
    BIT_OR({int})""")
WINDOW_PEER_RANKINGS = _split("RANK(); DENSE_RANK(); PERCENT_RANK(); CUME_DIST()")
WINDOW_ROW_RANKINGS = _split("ROW_NUMBER(); NTILE({position})")
WINDOW_VALUES = _split("""LAG({any}); LEAD({any}, {count}); LAG({int}, {count}, {int});
    LEAD({word}, 1, {word}); FIRST_VALUE({any}); LAST_VALUE({any}); NTH_VALUE({any}, {position});
    JSON_ARRAYAGG({int})""")
