// @ts-check
// The controls for seeds and blocked sites.
import { post } from './api.js';
import { count, counted, h, toast } from './dom.js';
import { empty, pageAddress, shortURL } from './parts.js';

/** @import { Seeds } from './api.js' */

/**
 * A field with a button. The field keeps its text if the action fails.
 * @param {string} name
 * @param {string} placeholder
 * @param {string} verb
 * @param {(items: string[]) => Promise<unknown>} act
 */
export function action(name, placeholder, verb, act) {
  const field = /** @type {HTMLInputElement} */ (h('input', { 'aria-label': name, placeholder, required: true, autocomplete: 'off', spellcheck: 'false' }));
  const submit = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    act(splitURLs(field.value)).then(() => { field.value = ''; }, toast);
  };
  return h('form.inline.last', { submit }, field, h('button', {}, verb));
}

/**
 * Reads a list as it is pasted. A comma or a semicolon inside a URL's path or query stays there, unless another URL follows it.
 * @param {string} text
 */
function splitURLs(text) {
  return text.split(/\s+|[,;](?=["'<]?https?:\/\/)/i)
    .flatMap((item) => (/^[^/]*[,;]/.test(item) ? item.split(/[,;]/) : item))
    .map((item) => item.replace(/^["'<[]+|["'>,;]+$/g, ''))
    .filter(Boolean);
}

/** @param {string[]} urls */
export async function addSeeds(urls) {
  const added = await post('seeds', { urls });
  toast([
    added.queued > 0 && `${counted(added.queued, 'seed')} queued.`,
    added.known > 0 && `${count(added.known)} that the crawl had already ${added.known === 1 ? 'is now a seed' : 'are now seeds'}.`,
    added.out_of_scope > 0 && `${count(added.out_of_scope)} will not be fetched (${Object.keys(added.reasons).join(', ')}).`,
  ].filter(Boolean).join(' '));
}

/** @param {Seeds} seeds */
export function seedList({ urls, total, troubles }) {
  if (!total) return empty('The crawl has no seeds.');
  const remove = (/** @type {string} */ url) => post('unseed', { url }).then(() => toast(`${shortURL(url)} is a seed no more.`), toast);
  return [
    h('div.seeds', {}, h('table', {}, h('tbody', {}, urls.map((url) => h('tr', {},
      h('td', {}, h('a.clip', { href: pageAddress(url), 'data-key': url }, shortURL(url)),
        Object.hasOwn(troubles, url) && h('small.trouble', {}, troubles[url])),
      h('td.figure', {}, h('button.quiet', { type: 'button', 'data-key': `remove ${url}`, 'aria-label': `Remove ${url}`, click: () => remove(url) }, 'Remove'))))))),
    urls.length < total && h('p.note', {}, `The last ${count(urls.length)} of ${count(total)}.`),
  ];
}

/**
 * @param {string[]} sites
 * @param {boolean} blocked
 */
export async function block(sites, blocked) {
  const said = [];
  for (const site of sites) {
    const done = await post('block', { site, blocked });
    if (done.unknown) said.push(`The crawl has no link to ${done.site}: check the spelling. It is blocked in case one is found.`);
    else if (done.under) said.push(`${done.site} is still blocked, as part of ${done.under}.`);
    else said.push(blocked ? `Nothing more is fetched from ${done.site}, or from any host under it.` : `${done.site} is no longer blocked.`);
  }
  toast(said.join(' '));
}
