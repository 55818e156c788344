// @ts-check
// Teach: one page at a time, labelled by one key.
import { address, get, post } from './api.js';
import { labelChooser } from './chooser.js';
import { count, counted, fill, h, percent, toast } from './dom.js';
import { card, empty, kbd, outward, queueRow, reasons } from './parts.js';

/** @import { Link, Question, Status, Teaching } from './api.js' */

/** An estimate from fewer spot checks would say nothing. */
const fewestChecks = 5;

/**
 * What undo takes back. It outlives the view, as a look at another view should not cost the user their history.
 * @type {{question: Question, label?: string}[]}
 */
const answered = [];

/** @returns {import('./parts.js').View} */
export function teach() {
  /** @type {Question | null} */
  let question = null;
  /** @type {Status} */
  let status;
  let busy = false;

  const chooser = labelChooser((label) => act(() => answer(label)));
  const [heading, why, accuracy, change, queue] = Array.from({ length: 5 }, () => h('div'));
  const text = h('div.text', { tabindex: 0, dir: 'auto', role: 'region', 'aria-label': 'The page’s text' });
  const last = h('span.note.clip', { role: 'status' });
  const asking = h('div', { hidden: true }, heading, text, chooser.element);
  const nothing = h('div');
  /** @type {Record<string, () => Promise<void>>} */
  const keys = { enter: () => answer(question?.guess), s: skip, u: undo };
  const button = (/** @type {string} */ key, /** @type {string} */ name) =>
    h('button.quiet', { type: 'button', 'aria-keyshortcuts': key, click: () => press(key.toLowerCase()) }, kbd(key), name);
  const showQueue = queueMoves(queue);

  const element = h('div.split.teach', {},
    h('div.stack', {},
      h('section.card.question', {}, asking, nothing,
        h('footer', {}, button('Enter', 'Agree'), button('S', 'Skip'), button('U', 'Undo'), last)),
      why),
    h('div.stack', {},
      card('Accuracy', h('a', { href: address('export', { what: 'labels' }) }, 'Download labels'), accuracy),
      card('What changed', null, change),
      card('Next in the queue', h('small', {}, 'score'), queue)));

  /**
   * Runs one step at a time, so that a key pressed too early cannot label a page that the user has not seen.
   * @param {() => Promise<void>} step
   */
  async function act(step) {
    if (busy) return;
    busy = true;
    element.setAttribute('aria-busy', 'true');
    await step().catch(toast);
    element.removeAttribute('aria-busy');
    busy = false;
  }

  /** @param {string | undefined} label */
  async function answer(label) {
    if (!question || !label) return;
    await post('answer', { url: question.url, label, guess: question.guess ?? '', check: question.check });
    answered.push({ question, label });
    fill(last, 'Saved as ', h('strong', {}, label), `: ${question.page.title || question.url}`);
    await next();
  }

  async function skip() {
    if (!question) return;
    await post('skip', { url: question.url });
    answered.push({ question });
    fill(last, `Skipped: ${question.page.title || question.url}`);
    await next();
  }

  async function undo() {
    const step = answered.at(-1);
    if (!step) return fill(last, 'Nothing to undo.');
    if (step.label) await post('label', { url: step.question.url, label: '' });
    answered.pop();
    fill(last, step.label ? ['Took back ', h('strong', {}, step.label), '.'] : 'Back to the skipped page.');
    show(step.question);
  }

  async function next() {
    question = null; // if the request fails, the page on show is answered already; refresh asks again
    show((await get('question')).question);
  }

  /** @param {Question | null} q */
  function show(q) {
    question = q;
    asking.hidden = !q;
    fill(nothing, !q && empty(status.pages
      ? 'No page is left to ask about. Crawl more pages, or correct labels in Browse.'
      : 'There are no pages yet. The first question comes with the first page.'));
    fill(why, q?.components?.length ? reasons(`Why “${q.guess}”`, q.components) : null);
    if (!q) return;
    fill(heading, h('p.eyebrow', {}, q.check ? 'Spot check: a page drawn at random' : 'The model is unsure of this page'),
      h('h1.clip', { dir: 'auto' }, q.page.title || 'Untitled page'), outward(q.url));
    fill(text, q.text || 'This page has no text.');
    text.scrollTop = 0;
    chooser.show(status.choices, q.guess, q.scores);
  }

  /** @param {string} key */
  function press(key) {
    if (!Object.hasOwn(keys, key)) return Boolean(question) && chooser.press(key);
    act(keys[key]);
    return true;
  }

  /** @param {Status} latest */
  async function refresh(latest) {
    status = latest;
    if (!question) await act(next);
    /** @type {[Teaching, Link[]]} */
    const [teaching, head] = await Promise.all([get('teaching'), get('queue', { limit: 50 })]);
    fill(accuracy, estimate(teaching));
    fill(change, changes(teaching),
      h('p.note', {}, `The crawl steers toward: ${status.targets.join(', ')}.`));
    showQueue(head, teaching.model);
  }

  return { element, refresh, press };
}

/** @param {Teaching} teaching */
function estimate({ labelled, checks, right, low, high }) {
  const given = `You have labelled ${counted(labelled, 'page')}.`;
  if (checks < fewestChecks) {
    return h('p.note', {}, `${given} Every fifth question is a spot check; an estimate needs ${fewestChecks - checks} more of them.`);
  }
  return [
    h('p.estimate', {}, h('strong', {}, percent(right / checks)), ` likely ${percent(low)} to ${percent(high)}`),
    h('span.range', { '--low': low, '--high': high, '--at': right / checks }),
    h('p.note', {}, `The model had guessed ${right} of your last ${checks} spot checks before it saw your answer. ${given}`),
  ];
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
