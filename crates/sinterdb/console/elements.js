// Building blocks of the pages. A string always becomes a text node, so no name or statement is ever markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, any>} Row */
/** @typedef {[heading: string, cell: (row: Row) => Child | Child[], className?: string]} Column */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
export const box = (className, ...children) => element('div', { className }, ...children);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const card = (title, ...children) =>
  element('section', { className: 'card' }, element('h2', {}, title), ...children);

/** @type {(label: string, figure: string) => HTMLElement} */
export const tile = (label, figure) => box('card', box('quiet', label), box('figure', figure));

/** @type {(text: string) => HTMLElement} */
export const code = (text) => element('code', {}, text);

/** @type {(message: string | null) => Child} */
export const problem = (message) => message && box('bad', message);

const MOODS = {
  good: ['up', 'done', 'following', 'running'],
  wait: ['requested', 'paused', 'building', 'snapshot', 'draining'],
  bad: ['down', 'refused', 'expelled', 'failed', 'failing', 'held'],
};

/** @param {string} state */
export function badge(state) {
  const [mood] = Object.entries(MOODS).find(([, states]) => states.includes(state)) ?? ['quiet'];
  return element('span', { className: `badge ${mood}` }, state);
}

/**
 * @param {Row[]} rows
 * @param {string} whenEmpty
 * @param {Column[]} columns
 */
export function table(rows, whenEmpty, columns) {
  if (rows.length === 0) return box('quiet', whenEmpty);
  const headings = columns.map(([heading, , className = '']) => element('th', { className }, heading));
  /** @param {Row} row */
  const cells = (row) => columns.map(([, cell, className = '']) => element('td', { className }, ...[cell(row)].flat()));
  const body = element('tbody', {}, ...rows.map((row) => element('tr', {}, ...cells(row))));
  return element('table', {}, element('thead', {}, element('tr', {}, ...headings)), body);
}

/** @typedef {(value: number | null | undefined) => string} Format */

/**
 * Shows a value in the largest unit that it reaches.
 * @param {[size: number, name: string][]} units
 * @returns {Format}
 */
const inUnits = (...units) => (value) => {
  if (value === null || value === undefined) return '–';
  const [size, name] = units.findLast(([size]) => value >= size) ?? units[0];
  return (value / size).toLocaleString('en', { maximumSignificantDigits: 3 }) + name;
};

export const count = inUnits([1, ''], [1e3, 'k'], [1e6, 'M'], [1e9, 'G']);
export const bytes = inUnits([1, ' B'], [1e3, ' kB'], [1e6, ' MB'], [1e9, ' GB'], [1e12, ' TB']);
export const microseconds = inUnits([1, ' µs'], [1e3, ' ms'], [1e6, ' s']);
export const milliseconds = inUnits([1, ' ms'], [1e3, ' s'], [6e4, ' min']);
export const seconds = inUnits([1, ' s'], [60, ' min'], [3600, ' h'], [86400, ' days']);
