// @ts-check
// Teach: one page at a time, labelled by one key.
import { address, Conflict, get, post, Unanswered } from './api.js';
import { stopNotice } from './budget.js';
import { labelChooser } from './chooser.js';
import { count, counted, fill, h, isAiming, toast } from './dom.js';
import { isWaiting, send } from './outbox.js';
import { card, empty, judgeReport, kbd, outward, queueLegend, queueRow, reasons } from './parts.js';
import { quality, settledNotice } from './quality.js';

/** @import { Link, Question, Status, Teaching } from './api.js' */

/** Names this tab, so that no other is asked about the same page. */
const asker = sessionStorage.asker ??= Math.random().toString(36).slice(2);

/** Nobody reads a page in less, so a key that comes sooner is a second press for the page before. */
const glance = 350;

/** From this probability on, the model counts as sure. */
const sureAt = 0.9;

/**
 * What undo takes back. It outlives the view, as a look at another view should not cost the user their history.
 * @type {{question: Question, label?: string, was: string}[]}
 */
const answered = [];

/**
 * @param {URLSearchParams} given with review, the questions are the judge's labels
 * @returns {import('./parts.js').View}
 */
export function teach(given) {
  const review = given.has('review');
  /** @type {Question | null} */
  let question = null;
  /** The label of theirs that the user knows the page on show to have. */
  let was = '';
  /** @type {Status} */
  let status;
  let busy = false;
  /** The label for the page on show that has not reached Forage yet. */
  let unsent = '';

  const chooser = labelChooser((label) => act(() => answer(label)));
  const [settled, stopped, heading, warning, why, judged, accuracy, change, queue] = Array.from({ length: 9 }, () => h('div'));
  const text = h('div.text', { tabindex: 0, dir: 'auto', role: 'region', 'aria-label': 'The page’s text' });
  const last = h('span.note.clip', { role: 'status' });
  const asking = h('div', { hidden: true }, heading, text, chooser.element);
  const nothing = h('div');
  const proposed = () => (question?.page.label_source === 'judge' ? question.page.label : question?.guess);
  /** @type {Record<string, () => Promise<void>>} */
  const keys = { enter: () => answer(proposed()), s: skip, u: undo };
  const button = (/** @type {string} */ key, /** @type {string} */ name) =>
    h('button.quiet', { type: 'button', 'aria-keyshortcuts': key, click: () => press(key.toLowerCase()) }, kbd(key), name);
  const showQueue = queueMoves(queue);

  const element = h('div.split.teach', {},
    h('div.stack', {},
      h('section.card.question', {}, asking, nothing, warning,
        h('footer', {}, button('Enter', 'Agree'), button('S', 'Skip'), button('U', 'Undo'), last)),
      why),
    h('div.stack', {}, settled, stopped, judged,
      card('How right the corpus is', h('a', { href: address('export', { what: 'labels' }) }, 'Download labels'), accuracy),
      card('What changed', null, change),
      card('Next in the queue', queueLegend(), queue)));

  /**
   * Runs one step at a time, so that a key pressed too early cannot label a page that the user has not seen.
   * @param {() => Promise<void>} step
   */
  async function act(step) {
    if (busy) return;
    busy = true;
    element.setAttribute('aria-busy', 'true');
    const before = question;
    await step().catch(toast);
    if (before && question !== before) await new Promise((done) => { setTimeout(done, glance); });
    element.removeAttribute('aria-busy');
    busy = false;
  }

  /** @param {string} message */
  const warn = (message) => fill(warning, h('p.notice.bad', { role: 'alert' }, message));

  /** @param {string | undefined} label */
  async function answer(label) {
    if (!question || !label) return;
    unsent = '';
    try {
      await send(status, { url: question.url, label, guess: question.guess ?? '', check: question.check, was });
    } catch (error) {
      if (error instanceof Conflict) {
        was = error.label;
        return warn(`${error.message} Answer again to replace that, or skip the page.`);
      }
      if (error instanceof Unanswered) unsent = label;
      return warn(`“${label}” is not saved${unsent ? ' yet. This browser keeps it, and sends it when the dashboard is next open at this port' : ''}. ${/** @type {Error} */ (error).message}`);
    }
    answered.push({ question, label, was });
    fill(last, 'Saved as ', h('strong', {}, label), `: ${question.page.title || question.url}`);
    await next();
  }

  async function skip() {
    if (!question) return;
    await post('skip', { url: question.url });
    answered.push({ question, was });
    fill(last, `Skipped: ${question.page.title || question.url}`);
    await next();
  }

  async function undo() {
    const step = answered.at(-1);
    if (!step) return fill(last, 'Nothing to undo.');
    try {
      if (step.label) await post('label', { url: step.question.url, label: step.was, was: step.label });
    } catch (error) {
      if (!(error instanceof Conflict)) throw error;
      answered.pop();
      return fill(last, error.label ? ['Kept your later correction, ', h('strong', {}, error.label), '.'] : 'That answer was taken back already.');
    }
    answered.pop();
    fill(last, step.label ? ['Took back ', h('strong', {}, step.label), '.'] : 'Back to the skipped page.');
    show(step.question, step.was);
  }

  async function next() {
    question = null; // if the request fails, the page on show is answered already; refresh asks again
    const response = await get('question', { asker, review: String(review) });
    status.keys = response.keys;
    show(response.question, '');
  }

  /**
   * @param {Question | null} q
   * @param {string} held the user's label for it
   */
  function show(q, held) {
    question = q;
    was = held;
    unsent = '';
    chooser.close();
    asking.hidden = !q;
    fill(warning);
    fill(nothing, !q && empty(nothingLeft(status, review)));
    fill(why, q && reasons(q));
    if (!q) return;
    fill(heading, h('p.eyebrow', {}, occasion(q)), h('h1.clip', { dir: 'auto' }, q.page.title || 'Untitled page'), outward(q.url),
      q.judge_reason && h('p.summary', { dir: 'auto' }, `Its reason: ${q.judge_reason}`));
    fill(text, q.text || 'This page has no text.');
    text.scrollTop = 0;
    chooser.show(status, proposed(), q.scores);
  }

  /** @param {string} key */
  function press(key) {
    if (question && chooser.press(key)) return true;
    if (!Object.hasOwn(keys, key)) return false;
    act(keys[key]);
    return true;
  }

  async function dismiss() {
    if (!confirm('Take back every label that the judge gave? It will not read those pages again.')) return;
    toast(`Took back ${counted((await post('dismiss', {})).removed, 'label')}.`);
    await next();
  }

  /** @param {Status} latest */
  async function refresh(latest) {
    status = latest;
    // The outbox has delivered it. Answering once more either moves on, or shows why it was refused.
    if (unsent && question && !isWaiting(latest, question.url)) await act(() => answer(unsent));
    if (!question) await act(next);
    else if (!isAiming()) chooser.show(latest, proposed(), question.scores);
    /** @type {[Teaching, Link[]]} */
    const [teaching, head] = await Promise.all([get('teaching'), get('queue', { limit: 50 })]);
    const other = review ? h('a', { href: '#teach' }, 'Back to the questions') : latest.judge_labels > 0 && h('a', { href: '#teach?review' }, 'Review its labels');
    if (isAiming() && !element.querySelector('.question:hover')) return; // the question's buttons stay where they are
    fill(settled, settledNotice(teaching));
    fill(stopped, stopNotice(latest));
    fill(judged, latest.judge && card('The judge', other, judgeReport(latest.judge, latest.judge_labels),
      review && latest.judge_labels > 0 && h('p', {}, h('button.quiet', { type: 'button', 'data-key': 'dismiss', click: () => act(dismiss) }, 'Take back all its labels'))));
    fill(accuracy, quality(teaching));
    fill(change, changes(teaching),
      h('p.note', {}, `The crawl steers toward: ${latest.targets.join(', ')}.`));
    showQueue(head, teaching.model);
  }

  return { element, refresh, press };
}

/**
 * Why a page is asked about.
 * @param {Question} q
 */
function occasion(q) {
  if (q.page.label_source === 'judge') return `The judge says “${q.page.label}”, and the model ${q.disputed ? `says “${q.guess}”` : 'agrees'}`;
  if (q.check) return 'Spot check: a page drawn at random';
  if (!q.guess) return 'There is no model yet';
  return q.page.score < sureAt ? 'The model is unsure of this page' : 'The model is fairly sure of this page, and there is no closer call';
}

/**
 * @param {Status} status
 * @param {boolean} review
 */
function nothingLeft({ pages }, review) {
  if (review) return 'No label of the judge’s is left to review.';
  if (pages) return 'No page is left to ask about. Crawl more pages, or correct labels in Browse.';
  return 'There are no pages yet. The first question comes with the first page.';
}

/** @param {Teaching} teaching */
function changes({ behind, trouble, change, model }) {
  if (trouble) return h('p.notice', {}, trouble);
  const state = h(`p.state.${behind ? 'paused' : 'running'}`, {}, behind ? 'Retraining on your labels…' : `Model ${model} is up to date`);
  if (!change) return [model > 0 && state, h('p.note', {}, 'Label a page, and the model retrains within seconds.')];
  return [state,
    h('p.note', {}, `Since model ${change.from}, ${count(change.changed)} of a sample of ${counted(change.compared, 'page')} changed label.`),
    h('div.moves', {}, change.moves.slice(0, 4).map((move) =>
      [h('span.clip', {}, move.from, h('small', {}, ' → '), move.to), h('span.figure', {}, count(move.pages))]))];
}

/**
 * Shows the head of the queue, and marks the links that the newest model has lifted.
 * @param {HTMLElement} element
 */
function queueMoves(element) {
  let shown = { model: -1, urls: /** @type {string[]} */ ([]) };
  /** @type {string[]} */
  let earlier = [];
  return (/** @type {Link[]} */ head, /** @type {number} */ model) => {
    if (model !== shown.model) earlier = shown.urls;
    shown = { model, urls: head.map((link) => link.url) };
    const lift = (/** @type {Link} */ link, /** @type {number} */ rank) => {
      const was = earlier.indexOf(link.url);
      if (!earlier.length || (was >= 0 && was <= rank)) return null;
      return h('span.lift', {}, was < 0 ? 'new' : `↑ ${was - rank}`);
    };
    fill(element, head.length
      ? h('ol.rows', {}, head.slice(0, 6).map((link, rank) => queueRow(link, lift(link, rank))))
      : empty('The queue is empty. Add seeds in Watch.'));
  };
}
