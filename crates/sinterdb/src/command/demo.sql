SET SESSION long_query_time = 60;

CREATE TABLE orders (
  id INT AUTO_INCREMENT PRIMARY KEY,
  rider_id INT NOT NULL,
  city VARCHAR(40) NOT NULL,
  state ENUM('open', 'taken', 'done') NOT NULL DEFAULT 'open',
  fare DECIMAL(8,2) NOT NULL,
  tip DECIMAL(6,2) NOT NULL DEFAULT 0,
  created DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP,
  note TEXT NOT NULL,
  KEY by_rider (rider_id)
);

INSERT INTO orders (id, rider_id, city, state, fare, tip, created, note)
WITH RECURSIVE steps (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM steps WHERE n < 999),
  numbers (id) AS (SELECT high.n * 1000 + low.n + 1 FROM steps high, steps low WHERE high.n < 100),
  seeds (id, seed) AS (SELECT id, CRC32(MD5(id)) FROM numbers)
SELECT id, seed % 5000, ELT(seed DIV 7 % 6 + 1, 'Oslo', 'Zürich', 'Lisbon', 'Nairobi', 'Osaka', 'Lima'), 'done',
  5 + seed DIV 11 % 6000 / 100, seed DIV 13 % 8 / 2, NOW() - INTERVAL (100000 - id) * 20 SECOND,
  IFNULL(ELT(seed DIV 17 % 40 + 1, 'Left an umbrella on the back seat', 'Waited at the airport',
    'Two large suitcases', 'Asked for a child seat', 'Picked up outside the café'), '')
FROM seeds;

CREATE SEARCH INDEX finder ON orders (city, fare, created, note);
