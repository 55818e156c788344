// @ts-check
// The pieces that more than one view shows.
import { count, h, percent } from './dom.js';

/** @import { Child } from './dom.js' */
/** @import { Component, Link, Page, Status, Tally } from './api.js' */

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

/** @param {Page} page */
export function badge(page) {
  if (!page.label) return h('span.badge', {}, 'no label yet');
  const source = page.label_source === 'user' ? 'yours' : percent(page.score);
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

/**
 * The terms that speak for and against a label, by component.
 * @param {string} title
 * @param {Component[]} components
 */
export function reasons(title, components) {
  const strongest = Math.max(...components.flatMap((c) => c.terms.map((t) => Math.abs(t.weight))));
  const term = (/** @type {Component['terms'][0]} */ t) => h(
    `span.term.${t.weight < 0 ? 'against' : 'for'}`,
    { '--strength': (Math.abs(t.weight) / strongest).toFixed(2), title: `${t.block}: ${signed(t.weight)}` },
    t.weight < 0 && '− ', t.term);
  const legend = h('small', {}, 'terms for, and − against; 0 is any digit');
  return card(title, legend, h('dl.components', {}, components.filter((c) => c.terms.length).map((c) => [
    h('dt', {}, componentNames[c.name], h('small', {}, signed(c.weight))),
    h('dd', {}, c.terms.map(term)),
  ])));
}

/** @param {number} weight */
export const signed = (weight) => `${weight < 0 ? '−' : '+'}${Math.abs(weight).toFixed(2)}`;
