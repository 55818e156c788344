// @ts-check
// Taking pages away as a file.
import { address, get } from './api.js';
import { counted, h, toast } from './dom.js';
import { card, empty } from './parts.js';

/** @type {[string, Record<string, string>][]} */
const formats = [
  ['Markdown files (zip)', { format: 'files' }],
  ['JSON Lines', { format: 'jsonl', content: 'main' }],
  ['CSV', { format: 'csv', content: 'main' }],
  ['Parquet', { format: 'parquet', content: 'main' }],
  ['WARC', { format: 'warc' }],
];

/**
 * A table for each of the commonest schema.org types on the wanted pages. It takes reading them, so it is empty until asked for.
 * @type {typeof formats}
 */
let tables = [];

async function findTables() {
  const { types } = /** @type {{ types: Record<string, number> }} */ (await get('markup'));
  const commonest = Object.keys(types).sort((a, b) => types[b] - types[a]).slice(0, 4);
  tables = commonest.map((type) => [`${type} records (CSV)`, { format: 'csv', records: type }]);
  if (!tables.length) throw new Error('The wanted pages have no schema.org records. forage export --column takes fields by CSS selector.');
}

/**
 * A link for each format. A click first asks whether the pages can be had, since a browser does not show why a download failed.
 * @param {Record<string, string>} filter
 * @param {(error: Error) => void} [refused]
 */
export function downloadLinks(filter, refused = toast) {
  const link = (/** @type {(typeof formats)[number]} */ [name, format]) => {
    const href = address('export', { ...filter, ...format });
    const click = (/** @type {MouseEvent} */ event) => {
      event.preventDefault();
      get('pages', { ...filter, before: 1 }).then(() => h('a', { href, download: true }).click(), refused);
    };
    return h('a', { href, download: true, 'data-key': format.records ?? format.format, click }, name);
  };
  const offerTables = (/** @type {MouseEvent} */ event) => {
    event.preventDefault();
    const offer = /** @type {HTMLElement} */ (event.currentTarget);
    findTables().then(() => offer.replaceWith(...tables.map(link)), toast);
  };
  const offer = h('a', { href: '#', 'data-key': 'records', click: offerTables }, 'Records…');
  return [...formats.map(link), ...(tables.length ? tables.map(link) : [offer])];
}

/** The links to all the wanted pages, as they are at the click. */
export const corpusLinks = () => h('p.downloads', {}, downloadLinks({ wanted: 'true' }));

/** @param {number} wanted */
export function corpusCard(wanted) {
  if (!wanted) return card('Download', null, empty('No page is wanted yet.'));
  return card('Download', h('a', { href: '#browse?wanted=true', 'data-key': 'choose' }, 'Choose pages'),
    h('p.note', {}, `The ${counted(wanted, 'wanted page')}, with the main text of each.`), corpusLinks());
}
