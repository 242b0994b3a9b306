// The console, in headless Chromium. Its port is in SINTER_HTTP_PORT, and CHROMIUM names the browser.
const mysql = require('mysql2/promise');
const { chromium } = require('playwright-core');
const { check, raised, run } = require('./common');

const MARKUP = '<img src=x onerror=document.title=1>';

async function signIn(page, user, password) {
  await page.getByLabel('SQL user').fill(user);
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign in' }).click();
}

async function operate(page, root, options) {
  const open = (title) => page.getByRole('link', { name: title }).click();
  const row = (text) => page.getByRole('row').filter({ has: page.locator('code', { hasText: text }) }).first();
  const press = (text, name) => row(text).getByRole('button', { name }).click();
  const reaches = (text, state) => row(text).locator('.badge', { hasText: new RegExp(`^${state}$`) }).waitFor();
  const columns = async () => (await root.query('SELECT * FROM orders'))[1].map(({ name }) => name);

  await signIn(page, 'keeper', 'wrong');
  await page.getByText('Access denied').waitFor();
  await signIn(page, 'keeper', 'right');
  await page.getByText(/^Writes \d/).waitFor();

  await open('Tables');
  await page.getByText(`${options.database}.${MARKUP}`).waitFor();
  await open('Statements');
  await row(`SELECT * FROM \`${MARKUP}\``).getByText('Plan').click();
  await page.locator('details[open]').getByText(`on ${MARKUP}`).waitFor();
  await open('Feeds and readers');
  await page.getByText('It ends at').waitFor();
  await open('Cluster');
  await page.getByText(process.env.SINTER_TEST_STORES ? 'Storage servers' : 'keeps its own data').waitFor();

  // The job waits for this transaction, and so stays to be watched.
  const [writer, developer] = await Promise.all(['root', 'developer'].map((user) => mysql.createConnection({ ...options, user })));
  await writer.query('BEGIN');
  await writer.query('INSERT INTO orders VALUES (2, 20)');
  check('a request', (await raised(developer.query('CREATE INDEX by_fare ON orders (fare)'))).errno, 9001);
  await open('Schema changes');
  await reaches('by_fare', 'requested');
  await press('by_fare', 'Approve');
  await row('by_fare').getByRole('progressbar').waitFor();
  await press('by_fare', 'Pause');
  await reaches('by_fare', 'paused');
  await press('by_fare', 'Resume');
  await reaches('by_fare', 'running');
  await writer.query('COMMIT');
  await reaches('by_fare', 'done');
  await Promise.all([writer.end(), developer.end()]);

  await root.query('ALTER TABLE orders DROP fare');
  check('columns', await columns(), ['id']);
  await press('DROP fare', 'Undo');
  await reaches('DROP fare', 'undone');
  check('columns after the undo', await columns(), ['id', 'fare']);
  await row(MARKUP).waitFor();
  check('images', await page.locator('main img').count(), 0);

  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('SQL user').waitFor();
}

run(async (options) => {
  const root = await mysql.createConnection({ ...options, multipleStatements: true });
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ['--disable-background-networking'] });
  try {
    await root.query(`
      CREATE TABLE orders (id INT PRIMARY KEY, fare INT); INSERT INTO orders VALUES (1, 10);
      CREATE TABLE \`${MARKUP}\` (id INT); INSERT INTO \`${MARKUP}\` VALUES (1);
      SELECT * FROM \`${MARKUP}\` WHERE SLEEP(1) = 0;
      CREATE USER keeper IDENTIFIED BY 'right' REQUIRE SSL; GRANT ALL ON *.* TO keeper;
      CREATE USER developer; GRANT ALL ON ${options.database}.* TO developer;
      SET GLOBAL sinter_schema_approval = ON`);
    const page = await browser.newPage({ ignoreHTTPSErrors: true });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('dialog', (dialog) => dialog.accept());
    await page.goto(`https://127.0.0.1:${process.env.SINTER_HTTP_PORT}`);
    await operate(page, root, options);
    check('faults of the page', faults, []);
  } finally {
    await browser.close();
    await root.query('SET GLOBAL sinter_schema_approval = OFF; DROP USER IF EXISTS keeper, developer');
    await root.end();
  }
});
