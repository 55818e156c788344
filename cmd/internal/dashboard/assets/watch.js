// @ts-check
// Watch: how the crawl is going, and the controls that steer it.
import { get, post } from './api.js';
import { budgetCard, stopNotice } from './budget.js';
import { harvestChart } from './chart.js';
import { count, counted, fill, h, isAiming, percent, toast } from './dom.js';
import { corpusCard } from './download.js';
import { advice, bar, bars, browseAddress, card, empty, judgeReport, largestFirst, queueLegend, queueRow } from './parts.js';
import { action, addSeeds, block, seedList } from './steer.js';

/** @import { Harvest, Link, Model, Seeds, Site, Status } from './api.js' */
/** @import { Child } from './dom.js' */

/** @returns {import('./parts.js').View} */
export function watch() {
  const [stopped, advised, judged, labels, model, sites, queue, seeds, failures, corpus, prospect] = Array.from({ length: 11 }, () => h('div'));
  const budget = budgetCard();
  const figures = h('div.figures');
  const chart = h('div.chart');
  const legend = h('span.legend', {}, h('i.curve'), 'wanted pages against all pages', h('i.training'), 'retrained');
  const element = h('div.watch', {}, prospect, stopped, advised, figures,
    h('div.split', {},
      card('Harvest', legend, chart),
      h('div.stack', {}, card('Pages by label', h('a', { href: '#teach' }, 'Teach'), labels), corpus, budget.element)),
    h('div.thirds', {},
      card('Best sites', null, sites, action('Block a site', 'example.org', 'Block', (names) => block(names, true))),
      card('Next in the queue', queueLegend(), queue),
      card('Seeds', null, seeds, action('Add seeds', 'https://example.org/start', 'Add seeds', addSeeds))),
    h('div.thirds', {}, card('Failed and withheld', null, failures), card('What the model learns from', null, model), judged));

  /** @param {Status} status */
  async function refresh(status) {
    /** @type {[Harvest, Site[], Link[], Seeds]} */
    const [harvest, best, head, given] = await Promise.all([get('harvest'), get('sites', { limit: 8 }), get('queue', { limit: 6 }), get('seed-list')]);
    fill(figures, headline(status, harvest));
    if (isAiming()) return;
    fill(corpus, corpusCard(status.wanted));
    fill(prospect, status.outlook && h('p.notice.outlook', {}, h('strong', {}, status.outlook.text), ' ', status.outlook.next));
    fill(stopped, stopNotice(status));
    fill(advised, advice(status));
    budget.show(status);
    fill(seeds, seedList(given));
    fill(judged, status.judge && card('The judge', status.judge_labels > 0 && h('a', { href: '#teach?review' }, 'Review its labels'), judgeReport(status.judge, status.judge_labels)));
    fill(labels, labelBars(status));
    fill(model, reduction(status.model));
    fill(sites, siteTable(best, status.blocked));
    fill(queue, head.length ? h('ol.rows', {}, head.map((link) => queueRow(link))) : empty('The queue is empty. Add seeds to go on.'));
    fill(failures, notStored(status));
    fill(chart, harvest.points.length > 1
      ? harvestChart(harvest, chart.clientWidth, chart.clientHeight)
      : empty('The curve starts with the first page.'));
  }

  return { element, refresh };
}

/**
 * @param {Status} status
 * @param {Harvest} harvest
 */
function headline(status, { points }) {
  const figure = (/** @type {string} */ name, /** @type {string} */ value, /** @type {Child} */ note) =>
    h('div.card', {}, h('h2', {}, name), h('strong', {}, value), h('small', { dir: 'auto' }, note));
  const last = points[points.length - 1];
  const earlier = points[Math.floor(0.9 * (points.length - 1))];
  const span = last.pages - earlier.pages;
  return [
    figure('Wanted', count(status.wanted), status.topic ? `about “${status.topic}”` : status.targets.join(', ')),
    figure('Pages', count(status.pages), `${count(status.failed)} failed`),
    figure('Harvest', status.pages ? percent(status.wanted / status.pages) : '–',
      span >= 10 ? `${percent((last.wanted - earlier.wanted) / span)} of the last ${count(span)}` : 'share of pages wanted'),
    figure('Queued', count(status.queued), `on ${counted(status.hosts, 'host')}`),
  ];
}

/** @param {Status} status */
function labelBars({ labels, targets, choices: known, keeps_all: keepsAll }) {
  const given = largestFirst(labels).filter(([label]) => label);
  if (!given.length) return empty('Pages get their labels once the first model is trained.');
  const toggle = (/** @type {string} */ label, /** @type {boolean} */ wanted) => h('button.quiet', {
    type: 'button', 'data-key': `want ${label}`,
    click: () => post('want', { label, wanted }).then(() => toast(`Pages labelled “${label}” are ${wanted ? 'now' : 'no longer'} wanted.`), toast),
  }, wanted ? `Want “${label}”` : `Stop wanting “${label}”`);
  const choices = known.filter((label) => label !== 'other' && (targets.length > 1 || !targets.includes(label)));
  return [
    bars(given.map(([label, value]) =>
      ({ name: h('a', { href: browseAddress({ label }), 'data-key': label }, label), value, wanted: targets.includes(label) }))),
    !keepsAll && h('p.targets', {}, choices.map((label) => toggle(label, !targets.includes(label)))),
  ];
}

/** @param {Model} model */
function reduction(model) {
  if (!model.pages_total) return empty('No model has been trained yet.');
  const kept = (/** @type {string} */ name, /** @type {number} */ part, /** @type {number} */ whole) =>
    [h('span', {}, name), bar(part / whole), h('span.figure', {}, count(part), h('small', {}, ` of ${count(whole)}`))];
  return [
    h('div.bars', {}, kept('Pages', model.pages_kept, model.pages_total), kept('Terms', model.features_kept, model.features_total)),
    h('p.note', {}, `What model ${model.version} kept for training. When there is much, it keeps the most telling part, by HITS: a ranking of pages by their terms, and of terms by their pages.`),
  ];
}

/**
 * @param {Site[]} sites
 * @param {string[]} blocked
 */
function siteTable(sites, blocked) {
  const toggle = (/** @type {string} */ site) => {
    const wider = blocked.find((name) => site.endsWith(`.${name}`));
    if (wider && !blocked.includes(site)) return h('small', {}, `blocked with ${wider}`);
    const verb = blocked.includes(site) ? 'Unblock' : 'Block';
    return h('button.quiet', { type: 'button', 'data-key': `block ${site}`, 'aria-label': `${verb} ${site}`, click: () => block([site], verb === 'Block').catch(toast) }, verb);
  };
  const line = (/** @type {Site} */ s) => h(`tr.${blocked.some((name) => `.${s.site}`.endsWith(`.${name}`)) ? 'blocked' : ''}`, {},
    h('td', {}, h('a.clip', { href: browseAddress({ site: s.site }), 'data-key': s.site }, s.site)),
    h('td.figure', {}, count(s.wanted)), h('td.figure', {}, count(s.pages)), h('td.figure', {}, toggle(s.site)));
  const unlisted = blocked.filter((site) => !sites.some((s) => s.site === site));
  if (!sites.length && !unlisted.length) return empty('Sites are listed as their pages arrive.');
  return h('table', {},
    h('thead', {}, h('tr', {}, h('th', {}, 'Site'), h('th.figure', {}, 'Wanted'), h('th.figure', {}, 'Pages'), h('td'))),
    h('tbody', {}, sites.map(line),
      unlisted.map((site) => h('tr.blocked', {}, h('td', { colspan: 3 }, h('span.clip', {}, site)), h('td.figure', {}, toggle(site))))));
}

/** @param {Status} status */
function notStored({ failures, withheld, failing_hosts: hosts }) {
  const group = (/** @type {string} */ title, /** @type {import('./api.js').Tally} */ tally) =>
    largestFirst(tally).filter(([, n]) => n).slice(0, 6).map(([name, value], i) => ({ name, value, heading: i === 0 && title }));
  const reasons = [...group('Failed', failures), ...group('Withheld', withheld)];
  if (!reasons.length && !hosts.length) return empty('No fetch has failed, and nothing was withheld.');
  return [
    reasons.length > 0 && bars(reasons),
    hosts.length > 0 && h('h3', {}, `${counted(hosts.length, 'host')} failing now`),
    hosts.slice(0, 5).map((host) => h('p.clip', {}, host.host, h('small', {}, ` ${host.reason}`))),
  ];
}
