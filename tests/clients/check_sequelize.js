// A shop on Sequelize: sync, associations, transactions, parsed errors, and sync with alter.
const { DataTypes, Op, Sequelize, Transaction, col, fn } = require('sequelize');
const { check, raised, run } = require('./common');

const PRODUCT = {
  code: { type: DataTypes.STRING(20), allowNull: false, unique: 'one_code' },
  price: { type: DataTypes.DECIMAL(8, 2), allowNull: false },
  stock: { type: DataTypes.INTEGER.UNSIGNED, allowNull: false, defaultValue: 10 },
  details: DataTypes.JSON,
  remark: DataTypes.TEXT,
};

function defineModels(db) {
  const Customer = db.define('customer', {
    email: { type: DataTypes.STRING(80), allowNull: false, unique: 'one_email' },
    token: { type: DataTypes.UUID, defaultValue: DataTypes.UUIDV4 },
    born: DataTypes.DATEONLY,
  }, { paranoid: true });
  const Order = db.define('order', {
    state: { type: DataTypes.ENUM('open', 'paid'), defaultValue: 'open' },
    gift: { type: DataTypes.BOOLEAN, defaultValue: false },
  }, { version: true, indexes: [{ fields: ['state', { name: 'createdAt', order: 'DESC' }] }] });
  const Product = db.define('product', PRODUCT);
  const Line = db.define('line', { quantity: DataTypes.SMALLINT }, { timestamps: false });
  const owner = { foreignKey: { allowNull: false }, onDelete: 'RESTRICT' };
  Customer.hasMany(Order, owner);
  Order.belongsTo(Customer, owner);
  Order.belongsToMany(Product, { through: Line });
}

async function associations({ customer, order, product }) {
  const sample = (n) => ({ code: `p${n}`, price: n * 2.5, details: { size: { grams: n * 100 } } });
  const products = await product.bulkCreate([1, 2, 3].map(sample));
  check('ids of a bulk insert', products.map(({ id }) => id), [1, 2, 3]);
  const ann = await customer.create(
    { email: 'ann', born: '1990-02-28', orders: [{ gift: true }, {}] },
    { include: order },
  );
  await customer.create({ email: 'bob' });
  await ann.orders[0].addProducts(products.slice(0, 2), { through: { quantity: 2 } });
  const { count, rows } = await customer.findAndCountAll({
    include: { model: order, include: product },
    order: ['email', [order, 'id'], [order, product, 'code']],
    distinct: true,
    limit: 1,
  });
  const codes = rows[0].orders.map((each) => [each.gift, each.products.map(({ code }) => code)]);
  check('a page with includes', [count, codes], [2, [[true, ['p1', 'p2']], [false, []]]]);
  check('date', rows[0].born, '1990-02-28');
  const counted = await customer.findAll({
    attributes: ['email', [fn('COUNT', col('orders.id')), 'n']],
    include: { model: order, attributes: [] },
    group: 'customer.id',
    order: ['email'],
    raw: true,
  });
  check('grouping', counted, [{ email: 'ann', n: 2 }, { email: 'bob', n: 0 }]);
  const heavy = await product.findAll({ where: { 'details.size.grams': { [Op.gt]: 250 } } });
  check('JSON path', heavy.map(({ code, price }) => [code, price]), [['p3', '7.50']]);
  check('upsert of a new row', (await product.upsert({ code: 'p4', price: 1 }))[1], true);
  check('upsert of an old row', (await product.upsert({ code: 'P4', price: 2 }))[1], false);
  await customer.destroy({ where: { email: 'bob' } });
  check('soft delete', [await customer.count(), await customer.count({ paranoid: false })], [1, 2]);
}

async function transactions(db, { order, product }) {
  const sellOne = () => db.transaction(async (transaction) => {
    const item = await product.findByPk(1, { transaction, lock: Transaction.LOCK.UPDATE });
    await item.update({ stock: item.stock - 1 }, { transaction });
  });
  await Promise.all(Array.from({ length: 8 }, sellOne));
  check('no lost sale', (await product.findByPk(1)).stock, 2);

  const isolationLevel = Transaction.ISOLATION_LEVELS.READ_COMMITTED;
  await db.transaction({ isolationLevel }, async (transaction) => {
    await product.decrement('stock', { where: { id: 2 }, transaction });
    const oversold = await raised(db.transaction({ transaction }, async (nested) => {
      await product.decrement('stock', { where: { id: 2 }, transaction: nested });
      await product.decrement('stock', { by: 5, where: { id: 1 }, transaction: nested });
    }));
    check('unsigned stock', oversold.parent.errno, 1690);
    check('unseen before the commit', (await product.findByPk(2)).stock, 10);
  });
  check('savepoint', (await product.findByPk(2)).stock, 9);

  const [mine, theirs] = [await order.findByPk(1), await order.findByPk(1)];
  await theirs.update({ state: 'paid' });
  const stale = await raised(mine.update({ gift: false }));
  check('optimistic lock', stale.name, 'SequelizeOptimisticLockError');
}

// Sequelize takes these details from the text of the server's messages.
async function errors({ customer, order }) {
  const duplicate = await raised(customer.create({ email: 'ANN' }));
  check('unique', duplicate.name, 'SequelizeUniqueConstraintError');
  check('its fields', duplicate.fields, { email: 'ANN' });
  const details = (error) => [error.name, error.reltype, error.table, error.fields, error.index];
  const expected = (side) =>
    ['SequelizeForeignKeyConstraintError', side, 'customers', ['customerId'], 'orders_ibfk_1'];
  check('no parent', details(await raised(order.create({ customerId: 99 }))), expected('child'));
  const removal = customer.destroy({ where: { email: 'ann' }, force: true });
  check('has children', details(await raised(removal)), expected('parent'));
  const [, isNew] = await customer.findOrCreate({ where: { email: 'Ann' } });
  check('findOrCreate', isNew, false);
}

async function alter(db) {
  const schema = db.getQueryInterface();
  const before = await schema.describeTable('orders');
  const product = db.define('product', {
    code: { ...PRODUCT.code, type: DataTypes.STRING(40) },
    price: { ...PRODUCT.price, type: DataTypes.DECIMAL(10, 3) },
    stock: PRODUCT.stock,
    details: PRODUCT.details,
    colour: { type: DataTypes.STRING(10), allowNull: false, defaultValue: 'red' },
  });
  await db.sync({ alter: true });
  check('an unchanged model', await schema.describeTable('orders'), before);
  const { code, remark } = await schema.describeTable('products');
  check('a changed model', [code.type, remark], ['VARCHAR(40)', undefined]);
  const { price, colour } = await product.findByPk(1);
  check('an old row', [price, colour], ['2.500', 'red']);
  const keys = await schema.getForeignKeyReferencesForTable('lines');
  check('foreign keys', keys.map((key) => key.referencedTableName).sort(), ['orders', 'products']);
  await product.destroy({ where: { id: 1 } });
  check('cascade', await db.models.line.count(), 1);
  await schema.dropAllTables();
  check('dropped', await schema.showAllTables(), []);
}

run(async ({ database, user, host, port }) => {
  const db = new Sequelize(database, user, null, { dialect: 'mysql', host, port, logging: false });
  try {
    defineModels(db);
    await db.sync();
    await associations(db.models);
    await transactions(db, db.models);
    await errors(db.models);
    await alter(db);
  } finally {
    await db.close();
  }
});
