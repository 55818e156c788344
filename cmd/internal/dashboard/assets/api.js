// @ts-check
// The JSON API, as docs/api.md describes it. The page's address holds the token, so relative paths carry it.

/**
 * @typedef {Record<string, number>} Tally
 * @typedef {{version: number, pages_total: number, pages_kept: number, features_total: number, features_kept: number}} Model
 * @typedef {{pages: number, wanted: number, queued: number, hosts: number, failed: number, labels: Tally,
 *   targets: string[], choices: string[], topic: string, running: boolean, paused: boolean, stop_reason: string,
 *   withheld: Tally, failures: Tally, failing_hosts: {host: string, reason: string}[], blocked: string[], model: Model,
 *   keys: string[], user_labels: number, judge_labels: number, judge?: Judge, advice?: {text: string}, budget: Budget,
 *   began?: string, keeps_all: boolean, outlook?: {state: string, text: string, next: string}}} Status
 * @typedef {{model: string, standing: string, pages: number, budget: number, tokens_in: number, tokens_out: number,
 *   checks: number, agreed: number, trouble?: string}} Judge
 * @typedef {{max_pages: number, max_relevant: number, max_seconds: number, hosted: boolean, command: string, look: string}} Budget
 * @typedef {{urls: string[], total: number, troubles: Record<string, string>}} Seeds
 * @typedef {{site: string, pages: number, wanted: number, queued: number, failed: number}} Site
 * @typedef {{points: {pages: number, wanted: number}[], trainings: {version: number, pages: number}[], sampled: boolean}} Harvest
 * @typedef {{url: string, state: string, title?: string, anchor?: string, relevance: number}} Link
 * @typedef {{url: string, title: string, site: string, label: string, score: number, relevance: number,
 *   wanted: boolean, label_source: string, seed?: boolean, depth: number, fetched_at: string, duplicate_of?: string, passage?: string}} Page
 * @typedef {{name: string, weight: number, terms: {term: string, block: string, weight: number}[]}} Component
 * @typedef {{url: string, state: string, summary: string, model: number, page?: Page, guess?: string, scores?: Tally, components?: Component[],
 *   against?: string, total?: number, baseline?: number, neighbours?: number, listing?: number, why?: string, judge_reason?: string,
 *   evidence?: {name: string, weight: number}[], referrals?: Link[]}} Explanation
 * @typedef {Explanation & {page: Page, text: string, check: boolean, disputed?: boolean}} Question
 * @typedef {Explanation & {text: string, terms: Record<string, {term: string, count: number}[]>,
 *   in_links: Link[], in_links_total: number, out_links: Link[], out_links_total: number}} Detail
 * @typedef {{value: number, low: number, high: number}} Estimate
 * @typedef {{labelled: number, model: number, behind: boolean, trouble?: string,
 *   quality?: {precision: Estimate, recall: Estimate, checks: number},
 *   settling?: {answers: number, wanted: number, changed: number, settled: boolean},
 *   change?: {from: number, to: number, compared: number, changed: number, moves: {from: string, to: string, pages: number}[]}}} Teaching
 * @typedef {{pages: Page[], found: number, before: number, view: string}} Listing
 * @typedef {{neighbors: (Page & {similarity: number})[], compared: number, pages: number}} Similar
 */

/** A request that did not reach Forage, or reached one that has been started again with another token. */
export class Unanswered extends Error {}

/** A label that was not recorded, since the page has been given another elsewhere. */
export class Conflict extends Error {
  /** @param {string} label the page's present one, or empty if that was taken back */
  constructor(label) {
    super(label ? `You have since labelled this page “${label}” elsewhere.` : 'You have since taken back this page’s label elsewhere.');
    this.label = label;
  }
}

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query] empty values are left out
 */
export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== '');
  return `api/${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * @param {string} path
 * @param {Record<string, string | number>} [query]
 */
export function get(path, query) {
  return send(address(path, query), {});
}

/**
 * @param {string} path
 * @param {object} body
 */
export function post(path, body) {
  return send(`api/${path}`, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });
}

/**
 * @param {string} url
 * @param {RequestInit} init
 * @returns {Promise<any>}
 */
async function send(url, init) {
  const response = await fetch(url, init).catch(() => {
    throw new Unanswered('Forage does not answer: its process may have ended.');
  });
  if (response.status === 401) throw new Unanswered('Forage has been started again. Open the address that it printed.');
  const answer = await response.json();
  if (response.status === 409 && 'label' in answer) throw new Conflict(answer.label);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
