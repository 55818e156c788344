// @ts-check
// Browse: the pages that pass a filter, newest first.
import { address, get } from './api.js';
import { count, counted, fill, h } from './dom.js';
import { badge, browseAddress, empty, kbd, row } from './parts.js';

/** @import { Listing, Status } from './api.js' */

const pageSize = 50;
const typingPause = 200;

/**
 * The row to return to, after a look at its page.
 * @type {string | undefined}
 */
let lastOpened;

/**
 * @param {URLSearchParams} given the filter, from the address
 * @returns {import('./parts.js').View}
 */
export function browse(given) {
  const field = (/** @type {string} */ name, /** @type {import('./dom.js').Attributes} */ attributes) =>
    h('input', { name, value: given.get(name) ?? '', autocomplete: 'off', ...attributes });
  const score = { type: 'number', min: 0, max: 1, step: 'any' };
  const words = field('words', { type: 'search', placeholder: 'In the title or text' });
  const label = /** @type {HTMLSelectElement} */ (h('select', { name: 'label' }));
  const measure = h('span');
  let timer = 0;
  const form = /** @type {HTMLFormElement} */ (h('form.card.filters', { role: 'search', input: soon, submit: (event) => event.preventDefault() },
    h('label.wide', {}, h('span', {}, 'Words ', kbd('/')), words),
    h('label', {}, 'Label', label),
    h('label', {}, 'Site', field('site', { placeholder: 'example.org', spellcheck: 'false' })),
    h('label.narrow', {}, measure, field('min_score', { ...score, placeholder: '0' })),
    h('label.narrow', {}, 'to', field('max_score', { ...score, placeholder: '1' }))));
  const list = h('ol.rows', { click: (event) => { lastOpened = event.target.closest('a')?.dataset.key; } });
  const summary = h('span', { role: 'status' });
  const downloads = h('span.downloads');
  const foot = h('div');
  const element = h('div.stack.browse', {}, form, h('section.card', {}, h('header', {}, summary, downloads), list, foot));

  /** The search under way. Starting another one ends it. */
  let search = { filter: /** @type {Record<string, string>} */ ({}), before: 0, found: 0 };
  let pages = -1;

  function soon() {
    clearTimeout(timer);
    timer = setTimeout(() => element.isConnected && start(), typingPause);
  }

  /** @param {(value?: unknown) => void} [listed] called once there is something to show */
  function start(listed) {
    const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    const filter = Object.fromEntries(entries.filter(([, value]) => value));
    fill(measure, filter.label ? 'Score from' : 'Relevance from');
    history.replaceState(null, '', browseAddress(filter));
    fill(downloads, 'Download', [['jsonl', 'JSON Lines'], ['csv', 'CSV'], ['parquet', 'Parquet'], ['warc', 'WARC']].map(
      ([format, name]) => h('a', { href: address('export', { ...filter, format }) }, name)));
    search = { filter, before: 0, found: 0 };
    more(listed).then(listed);
  }

  /**
   * Each request searches for a short while, so a rare word on a large crawl takes several.
   * @param {() => void} [listed]
   */
  async function more(listed) {
    const mine = search;
    const goal = mine.found + pageSize;
    try {
      do {
        /** @type {Listing} */
        const listing = await get('pages', { ...mine.filter, before: mine.before || '', limit: goal - mine.found });
        if (mine !== search || !element.isConnected) return;
        if (!mine.found) list.replaceChildren();
        list.append(...listing.pages.map((page) => row(page.url, page.title, badge(page))));
        mine.found += listing.pages.length;
        mine.before = listing.before;
        report(mine.before > 0 && mine.found < goal);
        listed?.();
      } while (mine.before && mine.found < goal);
    } catch (error) {
      if (mine !== search) return;
      list.replaceChildren();
      fill(summary);
      downloads.hidden = true;
      fill(foot, h('p.notice.bad', { role: 'alert' }, /** @type {Error} */ (error).message));
    }
  }

  /** @param {boolean} searching */
  function report(searching) {
    const { found, before } = search;
    if (searching) fill(summary, `${count(found)} found; ${counted(before - 1, 'page')} still to search…`);
    else fill(summary, before ? `The newest ${count(found)} that match` : counted(found, 'page'));
    downloads.hidden = !found;
    if (searching) fill(foot);
    else if (before) fill(foot, h('button.more', { type: 'button', click: showMore }, 'Show more'));
    else fill(foot, !found && empty(pages ? 'No page passes this filter. Try fewer words, or another label.' : 'There are no pages yet. They are listed here as they arrive.'));
  }

  async function showMore() {
    const first = search.found;
    fill(foot);
    await more();
    list.querySelectorAll('a')[first]?.focus();
  }

  /** @param {Status} status */
  async function refresh(status) {
    const wasEmpty = pages <= 0;
    const chosen = pages < 0 ? given.get('label') ?? '' : label.value;
    pages = status.pages;
    fill(label, h('option', { value: '' }, 'Any'), status.choices.map((name) => h('option', { value: name }, name)));
    label.value = chosen;
    if (!wasEmpty) return;
    await new Promise((listed) => start(listed));
    [...list.querySelectorAll('a')].find((a) => a.dataset.key === lastOpened)?.focus();
  }

  /** @param {string} key */
  function press(key) {
    const rows = [...list.querySelectorAll('a')];
    const at = rows.findIndex((a) => a === document.activeElement);
    /** @type {Map<string, HTMLElement | undefined>} */
    const targets = new Map([['/', words], ['j', rows[at + 1]], ['k', rows[at - 1]]]);
    targets.get(key)?.focus();
    return targets.has(key);
  }

  return { element, refresh, press };
}
