// @ts-check
// Browse: the pages that pass a filter, newest first, or the best for a question. A list, its total and its downloads are all of one moment.
import { get } from './api.js';
import { count, counted, fill, h, isAiming, toast } from './dom.js';
import { downloadLinks } from './download.js';
import { badge, browseAddress, empty, kbd, row } from './parts.js';

/** @import { Listing, Page, Status } from './api.js' */

const pageSize = 50;
const mostRows = 1000; // of one request
const typingPause = 200;

/** Names this tab, whose lists are kept apart from those of the others. */
const asker = Math.random().toString(36).slice(2);

/** The choice of all the wanted labels. No label begins with a space. */
const allWanted = ' wanted';

/**
 * The place to return to, after a look at a page.
 * @type {{address: string, url: string, index: number, rows: number} | undefined}
 */
let left;

/**
 * Reads a score as it is shown, 80 or 80%, or as the commands take it, 0.8. Rows show whole percentages, so such a bound takes
 * in all that is rounded to it.
 * @param {string} typed
 * @param {number} outward -1 for a lower bound, and 1 for an upper one
 */
function probability(typed, outward) {
  const n = Number(typed.replace(',', '.').replace(/\s*%$/, ''));
  if (!(n >= 0 && n <= 100)) throw new Error(`A score is a percentage from 0 to 100, and not “${typed}”.`);
  const percentage = Number((n <= 1 && /^\d*[.,]\d*$/.test(typed) ? 100 * n : n).toFixed(6));
  const bound = Number.isInteger(percentage) ? percentage + outward / 2 : percentage;
  return String(Math.min(Math.max(bound, 0), 100) / 100);
}

/**
 * What changes a list.
 * @param {Status} status
 */
const stateOf = (status) => JSON.stringify([status.pages, status.model.version, status.user_labels, status.judge_labels, status.targets]);

/**
 * @param {Page} page
 * @param {boolean} byRelevance whether its badge gives the chance that it is wanted
 */
function pageRow(page, byRelevance) {
  const item = row(page.url, page.title, badge(page, byRelevance));
  if (page.passage) item.append(h('p.passage', { dir: 'auto' }, page.passage));
  return item;
}

/**
 * @param {URLSearchParams} given the filter, from the address
 * @returns {import('./parts.js').View}
 */
export function browse(given) {
  const field = (/** @type {string} */ name, /** @type {import('./dom.js').Attributes} */ attributes) =>
    h('input', { name, value: given.get(name) ?? '', autocomplete: 'off', ...attributes });
  const words = field('words', { type: 'search', placeholder: 'In the title or text' });
  const label = /** @type {HTMLSelectElement} */ (h('select', { name: 'label' }));
  const measure = h('span');
  let timer = 0;
  const form = /** @type {HTMLFormElement} */ (h('form.card.filters', { role: 'search', input: soon, submit: (event) => event.preventDefault() },
    h('label.wide', {}, h('span', {}, 'Words ', kbd('/')), words),
    h('label.wide', {}, 'Question', field('question', { placeholder: 'Lists the best answers first' })),
    h('label', {}, 'Label', label),
    h('label', {}, 'Site', field('site', { placeholder: 'example.org', spellcheck: 'false' })),
    h('label.narrow', {}, measure, field('min_score', { inputmode: 'decimal', placeholder: '0%' })),
    h('label.narrow', {}, 'to', field('max_score', { inputmode: 'decimal', placeholder: '100%' }))));
  const list = h('ol.rows', { click: (event) => leave(event.target.closest('a')) });
  const rows = () => [...list.querySelectorAll('a')];
  const summary = h('span', { role: 'status' });
  const renew = h('button.quiet', { type: 'button', hidden: true, click: () => start(pageSize) }, 'The crawl has changed: list again');
  const downloads = h('span.downloads');
  const foot = h('div');
  const element = h('div.stack.browse', {}, form, h('section.card', {}, h('header', {}, summary, renew, downloads), list, foot));

  /** The search under way. Starting another one ends it. */
  let search = { filter: /** @type {Record<string, string>} */ ({}), state: '', before: 0, found: 0 };
  /** @type {Status | undefined} */
  let status;

  function soon() {
    clearTimeout(timer);
    downloads.hidden = true;
    timer = setTimeout(() => element.isConnected && start(pageSize), typingPause);
  }

  /** @param {HTMLAnchorElement | null} a */
  function leave(a) {
    if (a) left = { address: location.hash, url: a.dataset.key ?? '', index: rows().indexOf(a), rows: search.found };
  }

  /**
   * @param {number} wanted rows
   * @param {() => void} [listed] called once there is something to show
   */
  async function start(wanted, listed) {
    const entries = [...new FormData(form)].map(([name, value]) => (name === 'label' && value === allWanted ? ['wanted', 'true'] : [name, String(value).trim()]));
    const filter = Object.fromEntries(entries.filter(([, value]) => value));
    fill(measure, filter.label || filter.wanted ? 'Chance of its label, from' : 'Chance it is wanted, from');
    history.replaceState(null, '', browseAddress(filter));
    const mine = search = { filter, state: status ? stateOf(status) : '', before: 0, found: 0 };
    renew.hidden = true;
    downloads.hidden = true;
    try {
      if (filter.min_score) filter.min_score = probability(filter.min_score, -1);
      if (filter.max_score) filter.max_score = probability(filter.max_score, 1);
      await more(wanted, listed);
    } catch (error) {
      fail(mine, error);
    }
    if (mine === search) tally().catch((error) => fail(mine, error));
  }

  /**
   * @param {typeof search} mine
   * @param {unknown} error
   */
  function fail(mine, error) {
    if (mine !== search) return;
    search = { ...mine };
    list.replaceChildren();
    fill(summary);
    downloads.hidden = true;
    renew.hidden = !mine.filter.view;
    fill(foot, h('p.notice.bad', { role: 'alert' }, /** @type {Error} */ (error).message));
  }

  /**
   * Each request searches for a short while, so a rare word on a large crawl takes several.
   * @param {number} wanted rows
   * @param {() => void} [listed]
   */
  async function more(wanted, listed) {
    const mine = search;
    const first = !mine.found;
    const goal = mine.found + wanted;
    fill(foot);
    do {
      /** @type {Listing} */
      const listing = await get('pages', { ...mine.filter, asker, before: mine.before || '', limit: Math.min(goal - mine.found, mostRows) });
      if (mine !== search || !element.isConnected) return;
      if (!mine.found) list.replaceChildren();
      list.append(...listing.pages.map((page) => pageRow(page, !mine.filter.label && !mine.filter.wanted)));
      mine.filter.view = listing.view;
      mine.found += listing.found;
      mine.before = listing.before;
      if (first) progress(mine.found, mine.before);
      listed?.();
    } while (mine.before && mine.found < goal);
    if (mine.before) fill(foot, h('button.more', { type: 'button', click: showMore }, 'Show more'));
    else if (!mine.found) fill(foot, empty(mine.filter.question ? 'No page answers that. Try other words.' : status?.pages ? 'No page passes this filter. Try fewer words, or another label.' : 'There are no pages yet. They are listed here as they arrive.'));
  }

  /** Counts the pages beyond those that are listed. */
  async function tally() {
    const mine = search;
    let { found, before } = mine;
    while (before) {
      /** @type {Listing} */
      const listing = await get('pages', { ...mine.filter, before, count: 'true' });
      if (mine !== search || !element.isConnected) return;
      found += listing.found;
      before = listing.before;
      progress(found, before);
    }
  }

  /**
   * @param {number} found
   * @param {number} before
   */
  function progress(found, before) {
    fill(summary, before ? `${count(found)} found; ${counted(before - 1, 'page')} still to search…` : counted(found, 'page'));
    fill(downloads, 'Download', downloadLinks(search.filter, (error) => {
      toast(error);
      renew.hidden = false;
    }));
    downloads.hidden = !found || Boolean(search.filter.question); // An export takes filters, and no question.
  }

  async function showMore() {
    const mine = search;
    const first = mine.found;
    await more(pageSize).catch((error) => fail(mine, error));
    rows()[first]?.focus();
  }

  /** @param {Status} latest */
  async function refresh(latest) {
    const wasEmpty = !status?.pages;
    const chosen = status ? label.value : given.has('wanted') ? allWanted : given.get('label') ?? '';
    status = latest;
    const names = chosen && chosen !== allWanted && !latest.choices.includes(chosen) ? [...latest.choices, chosen] : latest.choices;
    fill(label, h('option', { value: '' }, 'Any'), h('option', { value: allWanted }, 'All wanted'), names.map((name) => h('option', { value: name }, name)));
    label.value = chosen;
    if (!wasEmpty) {
      if (!isAiming()) renew.hidden &&= stateOf(latest) === search.state;
      return;
    }
    const place = left?.address === location.hash ? left : undefined;
    left = undefined;
    if (!place) return new Promise((listed) => { start(pageSize, () => listed(undefined)).then(listed); });
    await start(Math.max(place.rows, pageSize));
    // New pages push the row down, and a correction may have taken it out of the list.
    const find = () => rows().find((a) => a.dataset.key === place.url);
    if (!find() && search.before) await more(pageSize);
    const back = find() ?? rows()[place.index] ?? rows().at(-1);
    back?.focus();
    back?.scrollIntoView({ block: 'center' });
  }

  /** @param {string} key */
  function press(key) {
    const at = rows().findIndex((a) => a === document.activeElement);
    /** @type {Map<string, HTMLElement | undefined>} */
    const targets = new Map([['/', words], ['j', rows()[at + 1]], ['k', rows()[at - 1]]]);
    targets.get(key)?.focus();
    return targets.has(key);
  }

  return { element, refresh, press };
}
