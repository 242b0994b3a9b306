// Each page turns what `api/<name>` returns into elements.

import { chart } from './chart.js';
import {
  badge, box, bytes, card, code, count, element, microseconds, milliseconds, problem, seconds, table, tile,
} from './elements.js';

/** @typedef {import('./elements.js').Row} Row */
/** @typedef {(path: string) => void} Post */

const SERIES_COLORS = 6;

/** @param {Row} server */
function overview({ version, uptime, connections, transactions, memory, samples }) {
  const series = (/** @type {string} */ name) => samples.map((/** @type {Row} */ sample) => sample[name]);
  return [
    box('tiles',
      tile('Connections', count(connections)),
      tile('Open transactions', count(transactions)),
      tile('Memory', bytes(memory)),
      tile('Up for', seconds(uptime)),
      tile('Version', version)),
    chart('Statements a second', count, { Reads: series('reads'), Writes: series('writes') }),
    chart('Latency', microseconds, { Median: series('median'), '99th percentile': series('p99') }),
    chart('Errors a second', count, { Errors: series('errors') }),
  ];
}

/** @param {Record<string, Row[]>} lists */
function tables({ tables, indexes, fed }) {
  const key = (/** @type {Row} */ row) => JSON.stringify([row.table_schema, row.table_name]);
  const indexesOf = Map.groupBy([...indexes, ...fed], key);
  // The first index is the primary key, which holds the rows.
  const rows = tables.flatMap((it) => [it, ...(indexesOf.get(key(it)) ?? []).slice(1)]);
  const name = (/** @type {Row} */ row) =>
    row.index_name ? box('indented', row.index_name) : element('strong', {}, `${row.table_schema}.${row.table_name}`);
  return [card('Tables and indexes', table(rows, 'This account sees no tables.', [
    ['Name', (row) => [name(row), problem(row.error ?? null)]],
    ['Kind', (row) => box('quiet', [row.index_type ?? 'TABLE', row.sink].filter(Boolean).join(' in '))],
    ['State', (row) => row.state ? badge(row.state) : null],
    ['Lag', (row) => row.state ? milliseconds(row.lag_milliseconds) : null, 'number'],
    ['Rows, about', (row) => row.index_name ? null : count(row.table_rows), 'number'],
    ['Size', (row) => bytes(row.size_bytes ?? row.data_length), 'number'],
  ]))];
}

/** @type {Record<string, string[]>} */
const ACTIONS = { requested: ['Approve', 'Reject'], running: ['Pause', 'Cancel'], paused: ['Resume', 'Cancel'] };
const HARMLESS_ACTIONS = ['Pause', 'Resume'];

/**
 * @param {Row} change
 * @param {Post} post
 */
function buttons({ id, state, statement, is_undoable }, post) {
  const button = (/** @type {string} */ action) => {
    const onclick = () => {
      if (HARMLESS_ACTIONS.includes(action) || confirm(`${action} change ${id}?\n\n${statement}`)) {
        post(`changes/${id}/${action.toLowerCase()}`);
      }
    };
    return element('button', { onclick, id: `${action}-${id}` }, action);
  };
  return box('buttons', ...(ACTIONS[state] ?? (state === 'done' && is_undoable ? ['Undo'] : [])).map(button));
}

/** @param {string | null} stage */
function progress(stage) {
  const percent = stage?.match(/(\d+)%/);
  return stage && box('quiet', element('progress', percent ? { max: 100, value: Number(percent[1]) } : {}), stage);
}

/**
 * @param {Record<string, Row[]>} lists
 * @param {Post} post
 */
function changes({ changes }, post) {
  const origin = (/** @type {Row} */ { requested, account, db, reviewer }) => [
    new Date(requested * 1000).toLocaleString(),
    account && `by ${account}`,
    db && `in ${db}`,
    reviewer && `reviewed by ${reviewer}`,
  ].filter(Boolean).join(' · ');
  return [card('Schema changes', table(changes, 'This account sees no schema changes.', [
    ['Id', (row) => String(row.id), 'number'],
    ['State', (row) => badge(row.state)],
    ['Statement', (row) => [code(row.statement), box('quiet', origin(row)), progress(row.progress), problem(row.error)]],
    ['', (row) => buttons(row, post)],
  ]))];
}

/** @param {Record<string, Row[]>} lists */
function streams({ feeds, log: [head], readers }) {
  return [
    card('Binary log',
      element('p', {}, 'It ends at ', code(`${head.file}:${head.position}`)),
      box('quiet', code(head.executed_gtid_set))),
    card('Readers of this node', table(readers, 'No replica or other reader is connected.', [
      ['Connection', (row) => String(row.id)],
      ['User', (row) => row.user],
      ['Host', (row) => row.host],
      ['Reading for', (row) => seconds(row.time), 'number'],
    ])),
    card('Feeds', table(feeds, 'There are no feeds. CREATE FEED sends changes to NATS or Kafka.', [
      ['Name', (row) => [row.name, problem(row.last_error)]],
      ['State', (row) => badge(row.state)],
      ['Tables', (row) => row.tables],
      ['To', (row) => `${row.queue}, as ${row.format}`],
      ['Transactions behind', (row) => count(row.lag_transactions), 'number'],
      ['Lag', (row) => seconds(row.lag_seconds), 'number'],
    ])),
  ];
}

/** @param {Record<string, Row[]>} lists */
function statements({ statements }) {
  const plan = (/** @type {Row} */ { plan, shape, user, db }) => plan
    && element('details', { id: JSON.stringify([shape, user, db]) }, element('summary', {}, 'Plan'), element('pre', {}, plan));
  return [card('Statements, by the time that they have taken', table(statements, 'No statement has run yet.', [
    ['Shape', (row) => [code(row.shape), box('quiet', [row.user, row.db].filter(Boolean).join(' in ')), plan(row)]],
    ['Total', (row) => microseconds(row.total_microseconds), 'number'],
    ['Runs', (row) => count(row.runs), 'number'],
    ['Mean', (row) => microseconds(row.total_microseconds / row.runs), 'number'],
    ['Longest', (row) => microseconds(row.max_microseconds), 'number'],
    ['Rows read a run', (row) => count(row.rows_examined / row.runs), 'number'],
    ['Errors', (row) => count(row.errors), 'number'],
  ]))];
}

/** @param {{ servers: Row[] | null, partitions: number[], nodes: Row[] | null, moving: Row | null }} map */
function cluster({ servers, partitions, nodes, moving }) {
  if (!servers) return [card('Cluster', box('quiet', 'This server keeps its own data. With --store it is a node of a cluster.'))];
  const color = (/** @type {Row} */ server) => `series-${servers.indexOf(server) % SERIES_COLORS}`;
  const square = (/** @type {number} */ partition) => {
    const holder = servers.find((server) => server.partitions?.includes(partition));
    const className = `partition ${holder ? color(holder) : 'lost'}`;
    return element('div', { className, title: holder?.address ?? 'No server answers for it' }, String(partition));
  };
  return [
    card('Partitions',
      box('partitions', ...partitions.map(square)),
      moving && element('p', {}, `Partition ${moving.partition} is moving from ${moving.from} to ${moving.to}.`)),
    card('Storage servers', table(servers, '', [
      ['Address', (row) => [box(`key ${color(row)}`, row.address), problem(row.problem)]],
      ['Holds', (row) => row.role],
      ['State', (row) => badge(row.state)],
      ['Partitions', (row) => count(row.partitions?.length), 'number'],
    ])),
    card('Nodes', table(nodes ?? [], 'The list of nodes is on a server that does not answer.', [
      ['Id', (row) => String(row.id)],
      ['Address', (row) => row.address],
      ['State', (row) => badge(row.state)],
      ['Last seen', (row) => `${seconds(row.silence)} ago`, 'number'],
    ])),
  ];
}

/** @type {{ name: string, title: string, render: (content: any, post: Post) => HTMLElement[] }[]} */
export const PAGES = [
  { name: 'overview', title: 'Overview', render: overview },
  { name: 'tables', title: 'Tables', render: tables },
  { name: 'changes', title: 'Schema changes', render: changes },
  { name: 'streams', title: 'Feeds and readers', render: streams },
  { name: 'statements', title: 'Statements', render: statements },
  { name: 'cluster', title: 'Cluster', render: cluster },
];
