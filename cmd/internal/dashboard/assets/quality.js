// @ts-check
// How right the corpus is, and whether to go on teaching.
import { counted, h, percent } from './dom.js';
import { corpusLinks } from './download.js';

/** @import { Estimate, Teaching } from './api.js' */

/**
 * @param {Estimate} estimate
 * @param {string} meaning
 */
function share({ value, low, high }, meaning) {
  return [
    h('p.estimate', {}, h('strong', {}, percent(value)), ` ${meaning} `, h('small', {}, `(${percent(low)} to ${percent(high)})`)),
    h('span.range', { '--low': low, '--high': high, '--at': value }),
  ];
}

/** @param {Teaching} teaching */
export function quality({ labelled, quality: known }) {
  const given = `You have labelled ${counted(labelled, 'page')}.`;
  if (!known) return h('p.note', {}, `${given} Every fifth question is a spot check, and an estimate needs about four of them.`);
  return [
    share(known.precision, 'of the corpus is right'),
    share(known.recall, 'of the right pages are in it'),
    h('p.note', {}, `Estimated from ${counted(known.checks, 'spot check')}, for the pages fetched so far. More of them narrow the ranges. ${given}`),
  ];
}

/**
 * Says that teaching is done, if it is, and offers the corpus.
 * @param {Teaching} teaching
 */
export function settledNotice({ settling }) {
  if (!settling?.settled) return null;
  const { answers, changed, wanted } = settling;
  return h('div.notice.settled', { role: 'status' },
    h('p', {}, h('strong', {}, 'More answers would change little. '),
      `The last ${answers} changed ${changed || 'none'} of ${counted(wanted, 'wanted page')} that were compared. Download the corpus:`),
    corpusLinks());
}
