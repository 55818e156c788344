// @ts-check
// The harvest curve: wanted pages against all pages, with a mark for each retraining.
import { count, percent, svg } from './dom.js';

/** @import { Harvest } from './api.js' */

const margin = { left: 48, right: 20, top: 12, bottom: 28 };

/**
 * Round numbers from 0 to `most` or just past it.
 * @param {number} most
 * @param {number} about how many steps
 */
function ticks(most, about) {
  const rough = Math.max(1, most / about);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((m) => m * power >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

/**
 * @param {Harvest} harvest
 * @param {number} width
 * @param {number} height
 */
export function harvestChart({ points, trainings }, width, height) {
  const last = points[points.length - 1];
  const rows = ticks(last.wanted, 5);
  const columns = ticks(last.pages, width / 90).filter((t) => t <= last.pages);
  const x = (/** @type {number} */ pages) => margin.left + (width - margin.left - margin.right) * Math.min(1, pages / last.pages);
  const y = (/** @type {number} */ wanted) => height - margin.bottom - (height - margin.top - margin.bottom) * wanted / rows[rows.length - 1];
  const line = points.map((p) => `${x(p.pages).toFixed(1)},${y(p.wanted).toFixed(1)}`).join(' ');
  const summary = `${count(last.wanted)} wanted pages among ${count(last.pages)}, or ${percent(last.wanted / last.pages)}`;

  return svg('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': summary },
    rows.map((t) => [
      svg('line.grid', { x1: x(0), x2: x(last.pages), y1: y(t), y2: y(t) }),
      svg('text', { x: x(0) - 8, y: y(t) + 4, 'text-anchor': 'end' }, count(t)),
    ]),
    columns.map((t) => svg('text', { x: x(t), y: height - 8, 'text-anchor': 'middle' }, count(t))),
    svg('polygon.area', { points: `${line} ${x(last.pages)},${y(0)}` }),
    svg('polyline.curve', { points: line }),
    svg('circle.tip', { cx: x(last.pages), cy: y(last.wanted), r: 4 }),
    trainings.map((t) => svg('line.training', { x1: x(t.pages), x2: x(t.pages), y1: y(0) - 5, y2: y(0) + 4 },
      svg('title', {}, `Model ${t.version}, trained at ${count(t.pages)} pages`))));
}
