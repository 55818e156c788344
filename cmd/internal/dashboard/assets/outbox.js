// @ts-check
// Answers on their way to Forage. They wait in the browser's storage, which outlives both the tab and the token.
import { post, Unanswered } from './api.js';
import { toast } from './dom.js';

/** @typedef {{url: string, label: string, guess: string, check: boolean, was: string}} Answer */

/**
 * Another crawl may be served at this port next, so each has its own keys.
 * @param {import('./api.js').Status} status
 */
const prefix = (status) => `answer ${status.began} `;

/** The keys of the answers that this tab is sending now. */
const underWay = new Set();

/**
 * Sends an answer, and keeps it if it does not arrive.
 * @param {import('./api.js').Status} status
 * @param {Answer} answer
 */
export async function send(status, answer) {
  const key = prefix(status) + answer.url;
  localStorage.setItem(key, JSON.stringify(answer));
  underWay.add(key);
  try {
    await post('answer', answer);
    localStorage.removeItem(key);
  } catch (error) {
    if (!(error instanceof Unanswered)) localStorage.removeItem(key);
    throw error;
  } finally {
    underWay.delete(key);
  }
}

/**
 * @param {import('./api.js').Status} status
 * @param {string} url
 */
export const isWaiting = (status, url) => localStorage.getItem(prefix(status) + url) !== null;

/**
 * Sends the answers that were kept. One that arrives twice does no harm.
 * @param {import('./api.js').Status} status
 */
export async function sendKept(status) {
  for (const [key, kept] of Object.entries(localStorage)) {
    if (!key.startsWith(prefix(status)) || underWay.has(key)) continue;
    const answer = JSON.parse(kept);
    await send(status, answer).then(
      () => toast(`Your earlier answer “${answer.label}” is saved now.`),
      (error) => toast(new Error(`Your earlier answer “${answer.label}” is not saved. ${error.message}`)));
  }
}
