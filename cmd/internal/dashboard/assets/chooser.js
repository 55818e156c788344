// @ts-check
// The buttons and keys that give a page its label.
import { post } from './api.js';
import { fill, h, percent, toast } from './dom.js';
import { kbd } from './parts.js';

/** @import { Status, Tally } from './api.js' */

/** @param {(label: string) => void} choose */
export function labelChooser(choose) {
  /**
   * The labels by their number keys, as the crawl keeps them. A key that is free has an empty one.
   * @type {string[]}
   */
  let keys = [];
  let keepsAll = false;
  const buttons = h('div.choices', { role: 'group', 'aria-label': 'Labels' });
  const name = /** @type {HTMLInputElement} */ (h('input', {
    'aria-label': 'New label', placeholder: 'Name the label, then Enter', maxlength: 100, autocomplete: 'off',
    keydown: (/** @type {KeyboardEvent} */ event) => event.key === 'Escape' && close(),
  }));
  const form = h('form.inline', { hidden: true, submit }, name,
    h('button.primary', {}, 'Label'), h('button', { type: 'button', click: close }, 'Cancel'));

  const question = h('div.inline.wanting', { hidden: true });
  /** The new label, while the user is asked whether they want its pages. */
  let pending = '';

  function open() {
    close();
    form.hidden = false;
    name.focus();
  }

  function close() {
    name.value = '';
    name.blur();
    form.hidden = true;
    question.hidden = true;
    pending = '';
  }

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    const typed = name.value.trim();
    close();
    if (!typed) return;
    const known = keys.find((label) => label.toLowerCase() === typed.toLowerCase());
    if (known) choose(known);
    else if (keepsAll) choose(typed);
    else ask(typed);
  }

  /** @param {string} label */
  function ask(label) {
    pending = label;
    fill(question, h('span', { role: 'alert' }, `Do you want pages labelled “${label}” in the corpus?`),
      h('button', { type: 'button', 'aria-keyshortcuts': 'y', click: () => decide(true) }, kbd('Y'), 'Yes'),
      h('button', { type: 'button', 'aria-keyshortcuts': 'n', click: () => decide(false) }, kbd('N'), 'No'),
      h('button.quiet', { type: 'button', click: close }, kbd('Esc'), 'Cancel'));
    question.hidden = false;
  }

  /** @param {boolean} wanted */
  function decide(wanted) {
    const label = pending;
    close();
    post('want', { label, wanted }).then(() => choose(label), toast);
  }

  /**
   * @param {Status} status
   * @param {string | undefined} marked the model's guess, or the page's label
   * @param {Tally} [scores]
   */
  function show(status, marked, scores = {}) {
    keys = status.keys;
    keepsAll = status.keeps_all;
    const button = (/** @type {string} */ label, /** @type {number} */ i) => {
      const score = Object.hasOwn(scores, label) ? scores[label] : undefined;
      return label !== '' && h(`button.choice.${label === marked ? 'marked' : ''}`,
        { type: 'button', 'data-key': label, 'aria-keyshortcuts': i < 9 && i + 1, '--share': score ?? 0, click: () => choose(label) },
        i < 9 && kbd(String(i + 1)), h('span.clip', {}, label), score !== undefined && h('small', {}, percent(score)));
    };
    fill(buttons, keys.map(button),
      h('button.choice.new', { type: 'button', 'aria-keyshortcuts': 'n', click: open }, kbd('N'), 'New label'));
  }

  /** @param {string} key */
  function press(key) {
    if (pending) {
      if (key === 'y' || key === 'n') decide(key === 'y');
      if (key === 'escape') close();
      return ['y', 'n', 'escape', 'enter'].includes(key);
    }
    const label = keys[Number(key) - 1];
    if (label) choose(label);
    else if (key === 'n') open();
    return Boolean(label) || key === 'n';
  }

  return { element: h('div.chooser', {}, buttons, form, question), show, press, close };
}
