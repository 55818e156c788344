// @ts-check
// One URL in full: a stored page with its components, links and neighbours, or a link with its evidence.
import { Conflict, get, post } from './api.js';
import { labelChooser } from './chooser.js';
import { count, counted, fill, h, isAiming, toast } from './dom.js';
import { badge, bar, behindAClick, card, componentNames, empty, kbd, outward, reasons, row, signed } from './parts.js';

/** @import { Detail, Link, Page, Similar, Status } from './api.js' */

/** How many pages the quick search for similar ones compares. */
const quickSearch = 1000;

/**
 * @param {URLSearchParams} given
 * @returns {import('./parts.js').View}
 */
export function page(given) {
  let url = given.get('url') ?? '';
  /** @type {Status | undefined} */
  let status;
  /** @type {Detail | undefined} */
  let detail;
  let corrected = false;
  const chooser = labelChooser(relabel);
  const [heading, main, side, similar] = [h('div'), h('div.stack'), h('div.stack'), h('div')];
  const labelling = h('div', { hidden: true }, chooser.element);
  const element = h('div.stack.page', {}, h('section.card', {}, heading, labelling), h('div.split', {}, main, h('div.stack', {}, similar, side)));
  const back = h('button.quiet', { type: 'button', click: () => history.back() }, kbd('Esc'), 'Back');

  /** @param {string} label */
  async function relabel(label) {
    try {
      await post('label', { url, label, was: detail?.page?.label_source === 'user' ? detail.page.label : '' });
      corrected = true;
      toast(label ? `Saved as ${label}.` : 'The label is taken back.');
      await load();
    } catch (error) {
      toast(/** @type {Error} */ (error));
      if (error instanceof Conflict) await load().catch(toast);
    }
  }

  const isGiven = () => ['user', 'judge'].includes(detail?.page?.label_source ?? '');

  async function load() {
    const d = detail = /** @type {Detail} */ (await get('page', { url }));
    url = d.url;
    const takeBack = isGiven()
      && h('button.quiet', { type: 'button', click: () => relabel('') }, kbd('U'), d.page?.label_source === 'user' ? 'Take my label back' : 'Take the judge’s label back');
    fill(heading, h('header', {}, h('h1', { dir: 'auto' }, d.page ? d.page.title || 'Untitled page' : `Link: ${d.state}`), back),
      outward(d.url), d.page && h('p.facts', {}, facts(d.page), takeBack),
      h('p.summary', { dir: 'auto' }, d.summary, d.judge_reason && ` Its reason: ${d.judge_reason}`));
    labelling.hidden = !d.page;
    if (status) chooser.show(status, d.page?.label, d.scores);
    fill(main, d.page ? contents(d) : evidence(d));
    fill(side, links('In-links', d.in_links, d.in_links_total), d.page && links('Out-links', d.out_links, d.out_links_total));
  }

  /** @param {number} among 0 is every page */
  async function findSimilar(among) {
    fill(similar, card('Similar pages', null, empty('Comparing…')));
    /** @type {Similar} */
    const found = await get('similar', { url, among, limit: 6 });
    const all = found.compared < found.pages
      && h('button.quiet', { type: 'button', click: () => findSimilar(0).catch(toast) }, `Compare all ${count(found.pages)}`);
    fill(similar, card('Similar pages', all, found.neighbors.length
      ? h('ol.rows', {}, found.neighbors.map((p) => row(p.url, p.title, badge(p))))
      : empty('No other page shares a term with this one.'),
    all && h('p.note', {}, `Among ${counted(found.compared, 'page')}: its neighbours in the link graph, and a sample.`)));
  }

  /** @param {Status} latest */
  async function refresh(latest) {
    const first = !status;
    status = latest;
    if (!first) {
      if (!detail || isAiming()) return;
      if (corrected && detail.model !== latest.model.version) await load();
      else chooser.show(latest, detail.page?.label, detail.scores);
      return;
    }
    await load().catch((error) => fill(heading, h('header', {}, h('h1', {}, 'Nothing to show'), back), empty(error.message)));
    if (detail?.page) findSimilar(quickSearch).catch(toast);
  }

  /** @param {string} key */
  function press(key) {
    if (detail?.page && chooser.press(key)) return true;
    if (key === 'escape') history.back();
    else if (key === 'u' && isGiven()) relabel('');
    else return false;
    return true;
  }

  return { element, refresh, press };
}

/** @param {Page} p */
function facts(p) {
  const fetched = new Date(p.fetched_at).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' });
  return [badge(p), h('span', {}, `Depth ${p.depth}`), h('span', {}, `Fetched ${fetched}`)];
}

/** @param {Detail} d */
function contents(d) {
  const component = (/** @type {[string, string]} */ [key, name]) => [
    h('dt', {}, name),
    h('dd', {}, d.terms[key].length ? d.terms[key].map((t) => h('span.term', {}, t.term, t.count > 1 && h('small', {}, t.count))) : h('small', {}, 'empty')),
  ];
  return [
    card('Text', null, h('div.text', { tabindex: 0, dir: 'auto', role: 'region', 'aria-label': 'The page’s text' }, d.text || 'This page has no text.')),
    reasons(d),
    card('Six components', h('small', {}, 'commonest terms, stemmed'), h('dl.components', {}, Object.entries(componentNames).map(component))),
  ];
}

/** @param {Detail} d */
function evidence(d) {
  if (!d.evidence?.length) return null;
  const most = Math.max(...d.evidence.map((e) => Math.abs(e.weight)));
  return card('Why it has its place in the queue', null, behindAClick(d.why, h('p.note', {}, 'What each piece of evidence adds to its score, in log-odds.'), h('div.bars.evidence', {}, d.evidence.map((e) =>
    [h('span', {}, e.name), bar(Math.abs(e.weight) / most, e.weight > 0), h('span.figure', {}, signed(e.weight))]))));
}

/**
 * @param {string} title
 * @param {Link[]} shown
 * @param {number} total
 */
function links(title, shown, total) {
  const note = h('small', {}, shown.length < total ? `${count(shown.length)} of ${count(total)}` : count(total));
  const state = (/** @type {Link} */ link) => link.state !== 'stored' && h('span.badge', {}, link.state);
  return card(title, note, total ? h('ol.rows.scroll', {}, shown.map((link) => row(link.url, link.title, state(link)))) : empty('None.'));
}
