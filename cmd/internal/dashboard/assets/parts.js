// @ts-check
// The pieces that more than one view shows.
import { count, counted, h, percent } from './dom.js';

/** @import { Child } from './dom.js' */
/** @import { Component, Explanation, Link, Page, Status, Tally } from './api.js' */

/**
 * A view lives from one change of the address to the next.
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(status: Status) => Promise<void>} refresh called at once, and then about every second
 * @property {(key: string) => boolean} [press] handles a key pressed outside a field, and says whether it did
 */

/** @type {Record<string, string>} */
export const componentNames = {
  url: 'URL', title: 'Title', text: 'Text', anchor: 'Anchors', in_links: 'In-links', out_links: 'Out-links',
};

/**
 * @param {string} title
 * @param {Child} aside
 * @param {...Child} body
 */
export function card(title, aside, ...body) {
  return h('section.card', {}, h('header', {}, h('h2', {}, title), aside), body);
}

/** @param {...Child} advice */
export const empty = (...advice) => h('p.empty', {}, advice);

/** @param {string} key */
export const kbd = (key) => h('kbd', { 'aria-hidden': 'true' }, key);

/** @param {string} url */
export const shortURL = (url) => url.replace(/^https?:\/\//, '');

/** @param {string} url */
export const pageAddress = (url) => `#page?${new URLSearchParams({ url })}`;

/** @param {Record<string, string>} filter */
export const browseAddress = (filter) => `#browse?${new URLSearchParams(filter)}`;

/**
 * A link to the live page. Anything but http and https stays text.
 * @param {string} url
 */
export function outward(url) {
  if (!/^https?:\/\//i.test(url)) return h('span.url', {}, url);
  return h('a.url', { href: url, target: '_blank', rel: 'noopener noreferrer' }, url);
}

/**
 * @param {number} share from 0 to 1
 * @param {boolean} [wanted]
 */
export const bar = (share, wanted = true) => h(`span.bar.${wanted ? 'wanted' : ''}`, { '--share': share.toFixed(3) });

/**
 * @param {Page} page
 * @param {boolean} [byRelevance] shows the chance that it is wanted, and not that of its label
 */
export function badge(page, byRelevance = false) {
  if (!page.label) return h('span.badge', {}, 'no label yet');
  const chance = byRelevance ? `${percent(page.relevance)} wanted` : percent(page.score);
  const certain = page.seed && page.score === 1 ? 'seed' : chance;
  const source = { user: 'yours', judge: 'judge' }[page.label_source] ?? certain;
  return h(`span.badge.${page.wanted ? 'wanted' : ''}`, {}, h('span.clip', {}, page.label), h('small', {}, source));
}

/**
 * A row that opens a page or a link in the dashboard.
 * @param {string} url
 * @param {string | undefined} title
 * @param {...Child} after
 */
export function row(url, title, ...after) {
  const name = [h('span.clip', { dir: 'auto' }, title || shortURL(url)), title && h('small.clip', {}, shortURL(url))];
  return h('li', {}, h('a.row', { href: pageAddress(url), 'data-key': url }, h('span.name', {}, name), after));
}

/**
 * @param {Link} link
 * @param {Child} [note]
 */
export const queueRow = (link, note) => row(link.url, link.anchor, note, h('span.figure', {}, link.relevance.toFixed(2)));

/** What the figures of such rows are. */
export const queueLegend = () => h('small', {}, 'how promising, from 0 to 1');

/**
 * @param {Tally} tally
 * @returns {[string, number][]}
 */
export const largestFirst = (tally) => Object.entries(tally).sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));

/**
 * Named bars on one scale. An item with a heading begins a group.
 * @param {{name: Child, value: number, wanted?: boolean, heading?: string | false}[]} items
 */
export function bars(items) {
  const most = Math.max(1, ...items.map((item) => item.value));
  return h('div.bars', {}, items.map(({ name, value, wanted = false, heading }) =>
    [heading && h('h3', {}, heading), h('span.clip', {}, name), bar(value / most, wanted), h('span.figure', {}, count(value))]));
}

/** Whoever opens the weights of one page wants those of the next too. */
let weightsShown = false;

/**
 * A sentence with the main reasons, and the weights for those who ask.
 * @param {string | undefined} why
 * @param {...Child} weights
 */
export function behindAClick(why, ...weights) {
  const toggle = (/** @type {ToggleEvent} */ event) => { weightsShown = event.newState === 'open'; };
  return [
    why && h('p.why', { dir: 'auto' }, why),
    h('details', { open: weightsShown, toggle }, h('summary', {}, 'The weights'), weights),
  ];
}

/**
 * What speaks for the model's guess and against it, as a sum.
 * @param {Explanation} explanation
 */
export function reasons({ guess, against, components = [], neighbours = 0, listing = 0, baseline = 0, total = 0, why }) {
  if (!against) return null;
  const strongest = Math.max(...components.flatMap((c) => c.terms.map((t) => Math.abs(t.weight))));
  const term = (/** @type {Component['terms'][0]} */ t) => h(
    `span.term.${t.weight < 0 ? 'against' : 'for'}`,
    { '--strength': (Math.abs(t.weight) / strongest).toFixed(2), title: signed(t.weight) },
    t.weight < 0 && '− ', t.term);
  const line = (/** @type {string} */ name, /** @type {number} */ weight, /** @type {Child} */ detail) =>
    [h('dt', {}, name, h('small', {}, signed(weight))), h('dd', {}, detail)];
  const note = (/** @type {string} */ text) => h('small', {}, text);
  return card(`Why the model says “${guess}”, and not “${against}”`, null, behindAClick(why,
    h('p.note', {}, 'Log-odds, with the strongest terms for, and − against. In a term, 0 is any digit.'),
    h('dl.components.sum', {},
      components.map((c) => line(componentNames[c.name], c.weight, c.terms.map(term))),
      neighbours !== 0 && line('Neighbours', neighbours, note('how it matches the goal, and the pages that it is like or is linked with')),
      listing !== 0 && line('Listing', listing, note('that it mainly lists other pages')),
      line('Baseline', baseline, note('what a page with no words would get')),
      line('Total', total, note(total < 7 ? `“${guess}” is ${Math.exp(total).toFixed(1)} times as likely` : `“${guess}” is all but certain`)))));
}

/**
 * Says that the crawl needs teaching, if it does.
 * @param {Status} status
 */
export function advice({ advice: given, judge }) {
  return given && h('p.notice.advice', {}, given.text, ' ', h('a', { href: '#teach', 'data-key': 'teach' }, 'Teach it now'),
    judge ? '.' : [', or crawl with ', h('code', {}, '--judge'), ' and let a language model do it.']);
}

/**
 * What the judge has done.
 * @param {import('./api.js').Judge} judge
 * @param {number} labels that it has given and still hold
 */
export function judgeReport(judge, labels) {
  const checks = judge.checks > 0 && ` The classifier agreed with it on ${judge.agreed} of ${counted(judge.checks, 'spot check')}.`;
  return [
    h('p.note', {}, `${judge.model} has read ${count(judge.pages)} of at most ${counted(judge.budget, 'page')}, for `,
      `${counted(judge.tokens_in + judge.tokens_out, 'token')}, and ${counted(labels, 'page')} ${labels === 1 ? 'has' : 'have'} its label.`, checks),
    judge.trouble && h('p.notice.bad', {}, `${judge.trouble[0].toUpperCase()}${judge.trouble.slice(1)}.`),
  ];
}

/** @param {number} weight */
export const signed = (weight) => `${weight < 0 ? '−' : '+'}${Math.abs(weight).toFixed(2)}`;
