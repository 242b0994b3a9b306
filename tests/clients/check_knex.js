// A social feed on Knex and mysql2: migrations, fan-out, paging, prepared statements.
const knex = require('knex');
const mysql = require('mysql2/promise');
const { check, raised, run } = require('./common');

const migrations = {
  '1_tables': {
    up: (db) => db.schema
      .createTable('posts', (table) => {
        table.bigIncrements('id');
        table.bigInteger('author').notNullable().index();
        table.string('body').notNullable();
        table.json('media');
        table.timestamps(true, true);
      })
      .createTable('follows', (table) => {
        table.bigInteger('author');
        table.bigInteger('fan');
        table.primary(['author', 'fan']);
      })
      .createTable('inbox', (table) => {
        table.bigInteger('fan');
        table.bigInteger('post').unsigned();
        table.primary(['fan', 'post']);
      }),
    down: (db) => db.schema.dropTable('inbox').dropTable('follows').dropTable('posts'),
  },
  '2_likes': {
    up: (db) => db.schema.alterTable('posts', (table) => {
      table.integer('likes').notNullable().defaultTo(0).after('author').index();
      table.renameColumn('body', 'words');
    }),
    down: (db) => db.schema.alterTable('posts', (table) => table.dropColumn('likes')),
  },
  '3_constraints': {
    up: (db) => db.schema
      .alterTable('inbox', (table) => {
        table.foreign('post').references('posts.id').onDelete('CASCADE');
      })
      // Knex drops the foreign key, renames the column and adds the key again.
      .alterTable('inbox', (table) => table.renameColumn('post', 'post_id'))
      .alterTable('posts', (table) => {
        table.string('words', 500).notNullable().alter();
        table.enum('audience', ['all', 'fans']).defaultTo('all').comment('who sees it');
        table.unique(['author', 'words']);
      })
      .alterTable('posts', (table) => table.setNullable('author'))
      .createView('popular', (view) => view.as(db('posts').select('words').where('likes', '>', 0))),
    down: (db) => db.schema
      .dropView('popular')
      .alterTable('posts', (table) => table.dropUnique(['author', 'words']))
      .alterTable('inbox', (table) => table.dropForeign('post')),
  },
};
const migrationSource = {
  getMigrations: async () => Object.keys(migrations),
  getMigrationName: (name) => name,
  getMigration: (name) => migrations[name],
};

async function feed(db) {
  await db.migrate.up();
  const follows = [1, 2, 3].map((fan) => ({ author: 9, fan }));
  await db('follows').insert(follows);
  await db('follows').insert(follows).onConflict().ignore();
  for (let n = 0; n < 6; n++) {
    await db.transaction(async (transaction) => {
      const post = { author: 9, body: `post ${n} 🎉`, media: JSON.stringify({ n }) };
      const [id] = await transaction('posts').insert(post);
      await transaction.raw('INSERT INTO inbox SELECT fan, ? FROM follows WHERE author = 9', [id]);
    });
  }
  const page = () =>
    db('inbox').join('posts', 'id', 'post').where({ fan: 2 }).orderBy('post', 'desc').limit(2);
  const top = await page();
  check('newest first', top.map((post) => post.body), ['post 5 🎉', 'post 4 🎉']);
  const next = await page().where('post', '<', top[1].id);
  check('next page', next.map((post) => post.media), [{ n: 3 }, { n: 2 }]);
  const undone = await raised(db.transaction(async (transaction) => {
    await transaction('inbox').where({ fan: 1 }).del();
    await transaction('follows').insert(follows[0]);
  }));
  check('duplicate', undone.code, 'ER_DUP_ENTRY');
  check('rollback', await db('inbox').count({ n: '*' }), [{ n: 18 }]);
  return top[0].id;
}

async function likes(db, id) {
  check('second migration', (await db.migrate.up())[1], ['2_likes']);
  const { words, likes } = await db('posts').columnInfo();
  check('columnInfo', [words.type, words.maxLength, likes.defaultValue], ['varchar', 255, '0']);
  await Promise.all(Array.from({ length: 20 }, () => db('posts').where({ id }).increment('likes')));
  check('no lost likes', await db('posts').where('likes', '>', 0).pluck('likes'), [20]);
  await db('posts').insert({ id, author: 9, words: 'edited' }).onConflict('id').merge(['words']);
  const edited = await db('posts').where({ id }).first('words', 'likes');
  check('upsert', edited, { words: 'edited', likes: 20 });
}

async function constraints(db, id) {
  check('third migration', (await db.migrate.latest())[1], ['3_constraints']);
  check('view', await db('popular'), [{ words: 'edited' }]);
  const orphan = await raised(db('inbox').insert({ fan: 1, post_id: 999 }));
  check('foreign key', orphan.code, 'ER_NO_REFERENCED_ROW_2');
  await db('posts').where({ id: id - 1 }).del();
  check('cascade', await db('inbox').count({ n: '*' }), [{ n: 15 }]);
}

async function driver(connection) {
  const first = 'SELECT words, media, created_at FROM posts WHERE author = ? ORDER BY id LIMIT ?';
  const [[{ words, media, created_at }]] = await connection.execute(first, [9, '1']);
  check('binary row', [words, media, created_at instanceof Date], ['post 0 🎉', { n: 0 }, true]);
  const [result] = await connection.execute('UPDATE posts SET likes = ? WHERE author = ?', [20, 9]);
  check('matched and changed', [result.affectedRows, result.changedRows], [5, 4]);
  const both = 'SET @fan = 2; SELECT COUNT(*) AS n FROM inbox WHERE fan = @fan';
  const [sets] = await connection.query(both);
  check('multiple statements', sets[1], [{ n: 5 }]);
  await connection.changeUser({ user: 'root' });
  check('change user resets', (await connection.query('SELECT @fan AS fan'))[0], [{ fan: null }]);
}

run(async (options) => {
  const pool = { min: 0, max: 4 };
  const db = knex({ client: 'mysql2', connection: options, pool, migrations: { migrationSource } });
  const connection = await mysql.createConnection({ ...options, multipleStatements: true });
  try {
    const id = await feed(db);
    await likes(db, id);
    await constraints(db, id);
    await driver(connection);
    await db.migrate.rollback(undefined, true);
    check('migrations undone', await db.schema.hasTable('posts'), false);
  } finally {
    await Promise.all([db.destroy(), connection.end()]);
  }
});
