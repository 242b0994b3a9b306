-- Written by hand: MySQL has no feeds. This server has no queue.
CREATE TABLE t (id INT PRIMARY KEY);
-- > ok
SHOW FEEDS;
-- > no rows
CREATE FEED f FOR t INTO events FORMAT DEBEZIUM;
-- > error 9202
CREATE FEED f FOR t INTO `nats://127.0.0.1:1` FORMAT DEBEZIUM;
-- > error 9202
CREATE FEED `a.b` FOR t INTO events FORMAT CANAL;
-- > error 9203
CREATE FEED f FOR t INTO events FORMAT AVRO;
-- > error 1064
PAUSE FEED f;
-- > error 9201
RESUME FEED f;
-- > error 9201
DROP FEED f;
-- > error 9201
DROP FEED IF EXISTS f;
-- > ok
