// @ts-check
// How far the crawl may go, and how to make it go on.
import { get, post } from './api.js';
import { count, fill, h, toast } from './dom.js';
import { bar, card } from './parts.js';

/** @import { Status } from './api.js' */

/**
 * A limit that has been reached is doubled.
 * @param {number} limit
 * @param {number} spent
 */
const raised = (limit, spent) => (limit && spent >= limit ? 2 * spent : limit);

/** @param {{max_pages?: number, max_relevant?: number}} limits */
async function resume(limits) {
  await post('resume', limits);
  toast(afterResuming(await get('status')));
}

/** @param {Status} status */
function afterResuming({ paused, queued, running, pages, wanted, budget }) {
  if (budget.max_pages && pages >= budget.max_pages) return `The budget is spent already: the crawl has ${count(pages)} pages.`;
  if (budget.max_relevant && wanted >= budget.max_relevant) return `The budget is spent already: the crawl has ${count(wanted)} wanted pages.`;
  if (paused) return 'The budget is set. The crawl stays paused until you resume it.';
  if (!queued && !running) return 'The budget is set, but no link is left to fetch. Add seeds or unblock a site.';
  return 'The crawl goes on.';
}

/**
 * Reads a whole number, whose thousands may be set apart in any of the usual ways.
 * @param {string} typed
 */
function wholeNumber(typed) {
  if (!/^(\d+|\d{1,3}([,.'’\s]\d{3})+)$/.test(typed)) throw new Error(`A limit is a whole number, such as 1500, and not “${typed}”.`);
  return Number(typed.replace(/\D/g, ''));
}

/**
 * Says that the crawl has stopped, and offers the next step.
 * @param {Status} status
 */
export function stopNotice({ running, stop_reason: reason, budget, pages, wanted, queued, outlook }) {
  if (running) return null;
  const why = [h('strong', {}, 'Not crawling. '), reason && `${reason[0].toUpperCase()}${reason.slice(1).replace(/\.?$/, '.')} `];
  if (!queued) {
    const after = budget.hosted ? '.' : [', then run ', h('code', {}, budget.command)];
    return h('p.notice.stopped', {}, why, 'You can still teach and browse. To go on, add seeds or unblock a site in Watch', after);
  }
  const limits = {
    ...(raised(budget.max_pages, pages) !== budget.max_pages && { max_pages: 2 * pages }),
    ...(raised(budget.max_relevant, wanted) !== budget.max_relevant && { max_relevant: 2 * wanted }),
  };
  const promising = !outlook || ['finding', 'thinning'].includes(outlook.state);
  if (!promising && Object.keys(limits).length) {
    return h('p.notice.stopped', {}, why, 'A larger budget would probably bring little. You can still teach and browse.');
  }
  const goOn = promising ? 'go on' : 'go on anyway';
  if (!budget.hosted) return h('p.notice.stopped', {}, why, `You can still teach and browse. To ${goOn}, run `, h('code', {}, budget.command));
  const goal = limits.max_pages ? ` to ${count(limits.max_pages)} pages` : limits.max_relevant ? ` to ${count(limits.max_relevant)} wanted pages` : '';
  return h('p.notice.stopped', {}, why, 'You can still teach and browse. ',
    h('button', { type: 'button', 'data-key': 'go on', click: () => resume(limits).catch(toast) }, promising ? `Go on${goal}` : 'Go on anyway'));
}

/** The card that shows the limits, and changes them if this process runs the crawl. */
export function budgetCard() {
  const spent = h('div');
  const field = (/** @type {string} */ label) => /** @type {HTMLInputElement} */ (
    h('input', { 'aria-label': label, placeholder: label, inputmode: 'numeric', autocomplete: 'off' }));
  const fields = { max_pages: field('Most pages'), max_relevant: field('Most wanted') };
  const form = /** @type {HTMLFormElement} */ (h('form.inline', { hidden: true, submit }, Object.values(fields), h('button', {}, 'Set')));

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    const typed = Object.entries(fields).filter(([, input]) => input.value.trim());
    try {
      await resume(Object.fromEntries(typed.map(([name, input]) => [name, wholeNumber(input.value.trim())])));
      form.reset();
    } catch (error) {
      toast(/** @type {Error} */ (error));
    }
  }

  /** @param {Status} status */
  function show({ budget, pages, wanted }) {
    const line = (/** @type {string} */ name, /** @type {number} */ part, /** @type {number} */ limit) => limit > 0
      && [h('span', {}, name), bar(Math.min(part / limit, 1)), h('span.figure', {}, count(part), h('small', {}, ` of ${count(limit)}`))];
    const time = budget.max_seconds < 120 ? `${count(budget.max_seconds)} s` : `${count(Math.round(budget.max_seconds / 60))} min`;
    fill(spent, h('div.bars.budget', {}, line('Pages', pages, budget.max_pages), line('Wanted', wanted, budget.max_relevant)),
      budget.max_seconds > 0 && h('p.note', {}, `Each run lasts at most ${time}, pauses apart.`),
      !budget.max_pages && !budget.max_relevant && !budget.max_seconds && h('p.note', {}, 'The crawl has no limit.'));
    form.hidden = !budget.hosted;
  }

  return { element: card('Budget', h('small', {}, '0 is no limit'), spent, form), show };
}
