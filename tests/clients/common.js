// Shared by the Node checks. The server is on 127.0.0.1, at the port in SINTER_PORT.
const assert = require('node:assert/strict');
const path = require('node:path');
const mysql = require('mysql2/promise');

const HANG_MILLISECONDS = 300_000;
const server = { host: '127.0.0.1', port: Number(process.env.SINTER_PORT), user: 'root' };
assert.ok(server.port, 'SINTER_PORT is not set');

function check(label, got, want) {
  assert.deepEqual(got, want, `${label}: got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

const raised = (promise) => promise.then(() => assert.fail('no error'), (error) => error);

// Calls `main` with the connection options of a scratch database.
async function run(main) {
  const { name } = path.parse(process.argv[1]);
  const database = `${name}_${process.pid}`;
  setTimeout(() => assert.fail('timed out'), HANG_MILLISECONDS).unref();
  const owner = await mysql.createConnection(server);
  await owner.query(`CREATE DATABASE ${database} CHARACTER SET utf8mb4`);
  try {
    await main({ ...server, database });
  } finally {
    await owner.query(`DROP DATABASE ${database}`);
    await owner.end();
  }
  console.log(`${name}: passed`);
}

module.exports = { check, raised, run };
