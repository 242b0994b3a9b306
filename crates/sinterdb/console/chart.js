// A line chart of the last three minutes, with a sample for each second.

import { box, element } from './elements.js';

const SAMPLES = 180;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** @param {number} highest */
function roundUp(highest) {
  const power = 10 ** Math.floor(Math.log10(highest));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= highest) ?? 10);
}

/**
 * A missing value breaks the line.
 * @param {(number | null)[]} values
 * @param {number} top
 */
function outline(values, top) {
  const step = (/** @type {number | null} */ value, /** @type {number} */ place) => {
    if (value === null) return '';
    const point = `${SAMPLES - values.length + place},${1 - value / top}`;
    return (values[place - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  };
  return values.map(step).join('');
}

/**
 * @param {string} title
 * @param {import('./elements.js').Format} format
 * @param {Record<string, (number | null)[]>} series
 */
export function chart(title, format, series) {
  const lines = Object.entries(series);
  const top = roundUp(Math.max(1, ...lines.flatMap(([, values]) => values.map((value) => value ?? 0))));
  const plot = shape('svg', { viewBox: `0 0 ${SAMPLES - 1} 1`, preserveAspectRatio: 'none', role: 'img', 'aria-label': title });
  plot.append(
    ...[0, 0.5, 1].map((y) => shape('line', { x1: 0, x2: SAMPLES - 1, y1: y, y2: y })),
    ...lines.map(([, values], place) => shape('path', { d: outline(values, top), class: `series-${place}` })),
  );
  const keys = lines.map(([name, values], place) => box(`key series-${place}`, `${name} ${format(values.at(-1))}`));
  const scale = box('scale quiet', ...[top, top / 2, 0].map((value) => box('', format(value))));
  const times = box('times quiet', ...['3 min ago', '2 min', '1 min', 'now'].map((time) => box('', time)));
  return box('card', box('row', element('h2', {}, title), ...keys), box('chart', scale, plot, times));
}
