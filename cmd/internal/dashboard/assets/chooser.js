// @ts-check
// The buttons and keys that give a page its label.
import { fill, h, percent } from './dom.js';
import { kbd } from './parts.js';

/** @import { Tally } from './api.js' */

/** @param {(label: string) => void} choose */
export function labelChooser(choose) {
  /**
   * The labels by their number keys, as the crawl keeps them. A key that is free has an empty one.
   * @type {string[]}
   */
  let keys = [];
  const buttons = h('div.choices', { role: 'group', 'aria-label': 'Labels' });
  const name = /** @type {HTMLInputElement} */ (h('input', {
    'aria-label': 'New label', placeholder: 'Name the label, then Enter', maxlength: 100, autocomplete: 'off',
    keydown: (/** @type {KeyboardEvent} */ event) => event.key === 'Escape' && close(),
  }));
  const form = h('form.inline', { hidden: true, submit }, name,
    h('button.primary', {}, 'Label'), h('button', { type: 'button', click: close }, 'Cancel'));

  function open() {
    form.hidden = false;
    name.focus();
  }

  function close() {
    name.value = '';
    name.blur();
    form.hidden = true;
  }

  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    const typed = name.value.trim();
    close();
    if (typed) choose(keys.find((label) => label.toLowerCase() === typed.toLowerCase()) ?? typed);
  }

  /**
   * @param {string[]} latest
   * @param {string | undefined} marked the model's guess, or the page's label
   * @param {Tally} [scores]
   */
  function show(latest, marked, scores = {}) {
    keys = latest;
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
    const label = keys[Number(key) - 1];
    if (label) choose(label);
    else if (key === 'n') open();
    return Boolean(label) || key === 'n';
  }

  return { element: h('div.chooser', {}, buttons, form), show, press };
}
