-- Making documents
SELECT JSON_ARRAY(), JSON_ARRAY(1, 2.50, 1e2, 'a', NULL, TRUE, '[1]', CAST('[1]' AS JSON), DATE '2024-01-02', TIME '01:02:03', TIMESTAMP '2024-01-02 03:04:05', x'00FF');
-- > | [] | [1, 2.50, 100.0, "a", null, true, "[1]", [1], "2024-01-02", "01:02:03.000000", "2024-01-02 03:04:05.000000", "base64:type15:AP8="] |
SELECT JSON_OBJECT(), JSON_OBJECT('bb', 1, 'c', NULL, 'bb', 2, 3, JSON_ARRAY(1 = 1));
-- > | {} | {"3": [true], "c": null, "bb": 2} |
SELECT JSON_OBJECT('a');
-- > error 1582
SELECT JSON_OBJECT(NULL, 1);
-- > error 3158
SELECT JSON_OBJECT(x'61', 1);
-- > error 3144
SELECT JSON_ARRAY(CAST(CONCAT(REPEAT('[', 100), REPEAT(']', 100)) AS JSON));
-- > error 3157
SELECT JSON_QUOTE('a"é\n'), JSON_QUOTE(NULL), JSON_UNQUOTE('"a\\u00e9\\n"'), JSON_UNQUOTE('a'), JSON_UNQUOTE('"a'), JSON_UNQUOTE('"'), JSON_UNQUOTE(CAST('[1,"a"]' AS JSON)), JSON_UNQUOTE(CAST(DATE '2024-01-02' AS JSON)), JSON_UNQUOTE(CAST('null' AS JSON));
-- > | "a\x5c"é\x5cn" | NULL | aé\x0a | a | "a | " | [1, "a"] | 2024-01-02 | null |
SELECT JSON_QUOTE(1);
-- > error 3064
SELECT JSON_UNQUOTE(1);
-- > error 3064
SELECT JSON_UNQUOTE('"\\x"');
-- > error 3141
SELECT JSON_PRETTY('{"a": [1, {}], "b": []}'), JSON_PRETTY('1');
-- > | {\x0a  "a": [\x0a    1,\x0a    {}\x0a  ],\x0a  "b": []\x0a} | 1 |

-- Describing them
SELECT JSON_VALID('{}'), JSON_VALID('{'), JSON_VALID(''), JSON_VALID(NULL), JSON_VALID(1), JSON_VALID(x'31'), JSON_VALID(JSON_ARRAY());
-- > | 1 | 0 | 0 | NULL | 0 | 0 | 1 |
SELECT JSON_VALID(REPEAT('[', 101));
-- > error 3157
SELECT JSON_TYPE('1'), JSON_TYPE('2147483648'), JSON_TYPE('4294967295'), JSON_TYPE('4294967296'), JSON_TYPE('18446744073709551615'), JSON_TYPE('1.0'), JSON_TYPE('null'), JSON_TYPE('"a"'), JSON_TYPE('[]'), JSON_TYPE(CAST(1.5 AS JSON)), JSON_TYPE(CAST(x'00' AS JSON));
-- > | INTEGER | INTEGER | INTEGER | UNSIGNED INTEGER | UNSIGNED INTEGER | DOUBLE | \x4eULL | STRING | ARRAY | DECIMAL | BLOB |
SELECT JSON_TYPE('x');
-- > error 3141
SELECT JSON_TYPE(1);
-- > error 3146
SELECT JSON_TYPE(x'31');
-- > error 3144
SELECT JSON_DEPTH('1'), JSON_DEPTH('[]'), JSON_DEPTH('[1, {"a": [2]}]'), JSON_LENGTH('1'), JSON_LENGTH('{"a": 1, "b": [1, 2, 3]}'), JSON_LENGTH('{"b": [1, 2, 3]}', '$.b'), JSON_LENGTH('{}', '$.b'), JSON_LENGTH('[[1, 2, 3], 4]', '$[*]');
-- > | 1 | 1 | 4 | 1 | 2 | 3 | NULL | 2 |
SELECT JSON_KEYS('{"bb": 1, "c": {"d": 2}}'), JSON_KEYS('{"c": {"d": 2}}', '$.c'), JSON_KEYS('[]'), JSON_KEYS('{}', '$[0]'), JSON_KEYS('{}', '$.a');
-- > | ["c", "bb"] | ["d"] | NULL | NULL | NULL |
SELECT JSON_KEYS('{}', '$.*');
-- > error 3149

-- Paths
SET @document = '[{"a": {"b": 1, "a": 2}, "a b": 3}, [5, 6], 7]';
-- > ok
SELECT JSON_EXTRACT(@document, '$[0].a.b'), JSON_EXTRACT(@document, '$[0]."a b"'), JSON_EXTRACT(@document, '$[9]'), JSON_EXTRACT(@document, '$[2]', '$[9]'), JSON_EXTRACT(@document, '$[2]', '$[2]'), JSON_EXTRACT(@document, NULL);
-- > | 1 | 3 | NULL | [7] | [7, 7] | NULL |
SELECT JSON_EXTRACT(@document, '$[last]'), JSON_EXTRACT(@document, '$[last - 1][0]'), JSON_EXTRACT(@document, '$[1 to 9]'), JSON_EXTRACT(@document, '$[last to 0]'), JSON_EXTRACT(@document, '$[2][0][last]'), JSON_EXTRACT(@document, '$[2][*]');
-- > | 7 | 5 | [[5, 6], 7] | NULL | 7 | NULL |
SELECT JSON_EXTRACT(@document, '$**.a'), JSON_EXTRACT(@document, '$[*].*'), JSON_EXTRACT(@document, '$**[last]');
-- > | [{"a": 2, "b": 1}, 2] | [{"a": 2, "b": 1}, 3] | [7, {"a": {"a": 2, "b": 1}, "a b": 3}, {"a": 2, "b": 1}, 2, 1, 3, 6, 5] |
SELECT JSON_EXTRACT(@document, '$[');
-- > error 3143
SELECT JSON_VALUE('{"a": "x"}', '$.a'), JSON_VALUE('{"a": 1.5}', '$.a'), JSON_VALUE('{"a": true}', '$.a'), JSON_VALUE('{"a": null}', '$.a'), JSON_VALUE('{"a": [1]}', '$.a'), JSON_VALUE('{}', '$.a'), JSON_VALUE('[1, 2]', '$[*]'), JSON_VALUE('[1]', '$[*]');
-- > | x | 1.5 | true | NULL | [1] | NULL | NULL | 1 |
SELECT JSON_VALUE('{"a": "12"}', '$.a' RETURNING SIGNED), JSON_VALUE('{"a": 1.25}', '$.a' RETURNING DECIMAL(4, 2)), JSON_VALUE('{"a": "2024-01-02"}', '$.a' RETURNING DATE), JSON_VALUE('{"a": [1]}', '$.a' RETURNING JSON), JSON_VALUE('{"a": null}', '$.a' RETURNING JSON), JSON_VALUE('1.5', '$' RETURNING DOUBLE);
-- > | 12 | 1.25 | 2024-01-02 | [1] | NULL | 1.5 |
SELECT JSON_VALUE('"x"', '$' RETURNING SIGNED), JSON_VALUE('-1', '$' RETURNING UNSIGNED), JSON_VALUE('"abc"', '$' RETURNING CHAR(2)), JSON_VALUE('1000', '$' RETURNING DECIMAL(4, 2)), JSON_VALUE('1.255', '$' RETURNING DECIMAL(4, 2)), JSON_VALUE('1.5', '$' RETURNING SIGNED), JSON_VALUE('"x"', '$' RETURNING DATE), JSON_VALUE('18446744073709551615', '$' RETURNING SIGNED), JSON_VALUE('{', '$');
-- > | NULL | NULL | NULL | NULL | 1.26 | 2 | NULL | NULL | NULL |
SELECT JSON_VALUE('{}', '$.a' DEFAULT 'none' ON EMPTY), JSON_VALUE('"x"', '$' RETURNING SIGNED DEFAULT 7 ON ERROR), JSON_VALUE(NULL, '$' DEFAULT 'none' ON EMPTY);
-- > | none | 7 | NULL |
SELECT JSON_VALUE('{}', '$.a' ERROR ON EMPTY);
-- > error 3966
SELECT JSON_VALUE('[1, 2]', '$[*]' ERROR ON ERROR);
-- > error 3967
SELECT JSON_VALUE('"abc"', '$' RETURNING CHAR(2) ERROR ON ERROR);
-- > error 1690
SELECT JSON_VALUE('-1', '$' RETURNING UNSIGNED ERROR ON ERROR);
-- > error 1690

-- Searching
SELECT JSON_CONTAINS('[1, [2, 3]]', '3'), JSON_CONTAINS('[1, [2, 3]]', '[3, 1.0]'), JSON_CONTAINS('[1, [2, 3]]', '[[1]]'), JSON_CONTAINS('[1, [2, 3]]', '[[2]]'), JSON_CONTAINS('1', '[1]'), JSON_CONTAINS('[1]', '[]'), JSON_CONTAINS('"a"', '"A"');
-- > | 1 | 1 | 0 | 1 | 0 | 1 | 0 |
SELECT JSON_CONTAINS('{"a": [1, 2], "b": 3}', '{"a": 2}'), JSON_CONTAINS('[{"a": 1, "b": 2}]', '{"a": 1}'), JSON_CONTAINS('[[{"a": 1}]]', '{"a": 1}'), JSON_CONTAINS('{"a": 1}', '1'), JSON_CONTAINS('{"a": 1}', '1', '$.a'), JSON_CONTAINS('{"a": 1}', '1', '$.b');
-- > | 1 | 1 | 1 | 0 | 1 | NULL |
SELECT JSON_CONTAINS('[1]', 1);
-- > error 3146
SELECT JSON_CONTAINS('[1]', '1', '$[*]');
-- > error 3149
SELECT JSON_CONTAINS_PATH(@document, 'one', '$[9]', '$[0].a'), JSON_CONTAINS_PATH(@document, 'ALL', '$[9]', '$[0].a'), JSON_CONTAINS_PATH(@document, 'all', '$**.b'), JSON_CONTAINS_PATH(@document, NULL, '$');
-- > | 1 | 0 | 1 | NULL |
SELECT JSON_CONTAINS_PATH(@document, 'some', '$');
-- > error 3154
SELECT JSON_OVERLAPS('[1, 2]', '[2.0, 3]'), JSON_OVERLAPS('[[1, 2]]', '[1]'), JSON_OVERLAPS('{"a": 1, "b": 2}', '{"b": 2}'), JSON_OVERLAPS('{"a": 1}', '{"a": 2}'), JSON_OVERLAPS('1', '[1]'), JSON_OVERLAPS('[{"a": 1}]', '{"a": 1}'), JSON_OVERLAPS('[]', '[]'), JSON_OVERLAPS('1', '1');
-- > | 1 | 0 | 1 | 0 | 1 | 1 | 0 | 1 |
SELECT 1 MEMBER OF ('[1, 2]'), '1' MEMBER OF ('[1]'), 'a' MEMBER OF ('"a"'), JSON_ARRAY(1) MEMBER OF ('[[1]]'), JSON_ARRAY(1) MEMBER OF ('[1]'), NULL MEMBER OF ('[null]'), 1.0 MEMBER OF ('[1]');
-- > | 1 | 0 | 1 | 1 | 0 | NULL | 1 |
SET @words = '["abc", [{"k": "10"}, "def"], {"x y": "ABC"}, {"z": "a%c"}, 10]';
-- > ok
SELECT JSON_SEARCH(@words, 'one', 'a_c'), JSON_SEARCH(@words, 'all', 'a_c'), JSON_SEARCH(@words, 'all', '10'), JSON_SEARCH(@words, 'all', 'x'), JSON_SEARCH(@words, 'all', 'a|%c', '|'), JSON_SEARCH(@words, 'all', '%', NULL, '$[3]', '$[1]', '$**.k'), JSON_SEARCH(CAST(@words AS JSON), 'all', 'abc'), JSON_SEARCH(@words, 'one', '%', NULL, '$[3]', '$[1]'), JSON_SEARCH(@words, 'all', 'a\\%c', '');
-- > | "$[0]" | ["$[0]", "$[3].z"] | "$[1][0].k" | NULL | "$[3].z" | ["$[3].z", "$[1][0].k", "$[1][1]"] | "$[0]" | "$[3].z" | NULL |
SELECT JSON_SEARCH(@words, 'all', 'a', 'xy');
-- > error 1210

-- Changing
SET @settings = '{"a": 1, "b": [2, 3]}';
-- > ok
SELECT JSON_SET(@settings, '$.a', 10, '$.c', '[1]', '$.d.e', 1), JSON_INSERT(@settings, '$.a', 10, '$.c', NULL), JSON_REPLACE(@settings, '$.a', TRUE, '$.c', 1), JSON_SET(@settings, '$', 1), JSON_SET(@settings, NULL, 1), JSON_SET(NULL, '$', 1);
-- > | {"a": 10, "b": [2, 3], "c": "[1]"} | {"a": 1, "b": [2, 3], "c": null} | {"a": true, "b": [2, 3]} | 1 | NULL | NULL |
SELECT JSON_SET(@settings, '$.b[9]', 4), JSON_SET(@settings, '$.b[last - 9]', 4), JSON_SET(@settings, '$.a[1]', 4), JSON_SET(@settings, '$.a[0]', 4), JSON_SET(@settings, '$.a[last - 1]', 4), JSON_INSERT(@settings, '$.a[0]', 4), JSON_SET(@settings, '$[0].c', 4), JSON_SET('[]', '$[last]', 4);
-- > | {"a": 1, "b": [2, 3, 4]} | {"a": 1, "b": [4, 2, 3]} | {"a": [1, 4], "b": [2, 3]} | {"a": 4, "b": [2, 3]} | {"a": [4, 1], "b": [2, 3]} | {"a": 1, "b": [2, 3]} | {"a": 1, "b": [2, 3], "c": 4} | [4] |
SELECT JSON_SET(@settings, '$.*', 1);
-- > error 3149
SELECT JSON_SET(@settings, '$.a', 1, '$.b');
-- > error 1582
SELECT JSON_ARRAY_APPEND(@settings, '$.b', 4, '$.a', 5, '$.c', 6), JSON_ARRAY_APPEND(@settings, '$', 1), JSON_ARRAY_INSERT(@settings, '$.b[1]', 'x', '$.b[9]', 'y', '$.a[0]', 'z'), JSON_ARRAY_INSERT(@settings, '$.b[last]', 0);
-- > | {"a": [1, 5], "b": [2, 3, 4]} | [{"a": 1, "b": [2, 3]}, 1] | {"a": 1, "b": [2, "x", 3, "y"]} | {"a": 1, "b": [2, 0, 3]} |
SELECT JSON_ARRAY_INSERT(@settings, '$.b', 1);
-- > error 3165
SELECT JSON_REMOVE(@settings, '$.a', '$.b[0]', '$.b[5]', '$.c'), JSON_REMOVE(@settings, '$.a[0]'), JSON_REMOVE(@settings, '$[0].a'), JSON_REMOVE(@settings, '$.b[last]');
-- > | {"b": [3]} | {"b": [2, 3]} | {"b": [2, 3]} | {"a": 1, "b": [2]} |
SELECT JSON_REMOVE(@settings, '$');
-- > error 3153
SELECT JSON_MERGE_PRESERVE('[1]', '2', '{"a": 1}'), JSON_MERGE_PRESERVE('{"a": 1, "b": {"c": 1}}', '{"a": [2], "b": {"d": 2}}'), JSON_MERGE('1', '2'), JSON_MERGE_PRESERVE('1', NULL);
-- > | [1, 2, {"a": 1}] | {"a": [1, 2], "b": {"c": 1, "d": 2}} | [1, 2] | NULL |
SELECT JSON_MERGE_PATCH('{"a": 1, "b": {"c": 1}}', '{"a": null, "b": {"d": 2}, "e": {"f": null}}'), JSON_MERGE_PATCH('[1]', '{"a": 1}'), JSON_MERGE_PATCH('{"a": 1}', '[2]'), JSON_MERGE_PATCH(NULL, '{}'), JSON_MERGE_PATCH(NULL, '1'), JSON_MERGE_PATCH('{}', NULL, '1', '{"a": 1}');
-- > | {"b": {"c": 1, "d": 2}, "e": {}} | {"a": 1} | [2] | NULL | 1 | {"a": 1} |

-- Columns
CREATE TABLE events (id INT PRIMARY KEY, body JSON, path VARCHAR(20));
-- > ok
INSERT INTO events VALUES (1, '{"user": "Zoë", "tags": ["a", "b"], "n": 10}', '$.n'), (2, '{"user": null, "n": 9.5}', '$.user'), (3, NULL, '$'), (4, '{"n": "10"}', NULL);
-- > ok affected=4
INSERT INTO events VALUES (5, '{"a": }', NULL);
-- > error 3140
SELECT body, body->'$.user', body->>'$.user', body->>'$.tags', JSON_EXTRACT(body, path) FROM events ORDER BY id;
-- > | {"n": 10, "tags": ["a", "b"], "user": "Zoë"} | "Zoë" | Zoë | ["a", "b"] | 10 |
-- > | {"n": 9.5, "user": null} | null | null | NULL | null |
-- > | NULL | NULL | NULL | NULL | NULL |
-- > | {"n": "10"} | NULL | NULL | NULL | NULL |
SELECT id FROM events WHERE body->'$.n' = 10;
-- > | 1 |
SELECT id FROM events WHERE body->>'$.user' = 'zoë';
-- > no rows
SELECT id FROM events WHERE 'b' MEMBER OF (body->'$.tags');
-- > | 1 |
SELECT id FROM events ORDER BY body->'$.n', id;
-- > | 3 |
-- > | 2 |
-- > | 1 |
-- > | 4 |
UPDATE events SET body = JSON_SET(body, '$.n', body->'$.n' + 1) WHERE id = 1;
-- > ok affected=1
SELECT body FROM events WHERE id = 1;
-- > | {"n": 11.0, "tags": ["a", "b"], "user": "Zoë"} |
