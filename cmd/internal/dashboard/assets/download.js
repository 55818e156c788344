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
 * A link for each format. A click first asks whether the pages can be had, since a browser does not show why a download failed.
 * @param {Record<string, string>} filter
 * @param {(error: Error) => void} [refused]
 */
export function downloadLinks(filter, refused = toast) {
  return formats.map(([name, format]) => {
    const href = address('export', { ...filter, ...format });
    const click = (/** @type {MouseEvent} */ event) => {
      event.preventDefault();
      get('pages', { ...filter, before: 1 }).then(() => h('a', { href, download: true }).click(), refused);
    };
    return h('a', { href, download: true, 'data-key': format.format, click }, name);
  });
}

/** The links to all the wanted pages, as they are at the click. */
export const corpusLinks = () => h('p.downloads', {}, downloadLinks({ wanted: 'true' }));

/** @param {number} wanted */
export function corpusCard(wanted) {
  if (!wanted) return card('Download', null, empty('No page is wanted yet.'));
  return card('Download', h('a', { href: '#browse?wanted=true', 'data-key': 'choose' }, 'Choose pages'),
    h('p.note', {}, `The ${counted(wanted, 'wanted page')}, with the main text of each.`), corpusLinks());
}
