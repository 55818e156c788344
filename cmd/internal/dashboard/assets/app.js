// @ts-check
// The frame around the views: the address chooses one, a timer refreshes it, and keys go to it.
import { get, post, Unanswered } from './api.js';
import { browse } from './browse.js';
import { fill, toast } from './dom.js';
import { sendKept } from './outbox.js';
import { page } from './page.js';
import { teach } from './teach.js';
import { watch } from './watch.js';

/** @import { Status } from './api.js' */
/** @import { View } from './parts.js' */

const refreshEvery = 1000;

/** A process that is suspended keeps its port, so its requests neither fail nor end. */
const patience = 5000;

/** @type {Map<string, (given: URLSearchParams) => View>} */
const views = new Map([['watch', watch], ['teach', teach], ['browse', browse], ['page', page]]);
const viewKeys = new Map([['w', '#watch'], ['t', '#teach'], ['b', '#browse']]);

const [main, state, pause, trouble] = ['view', 'state', 'pause', 'trouble'].map((id) => /** @type {HTMLElement} */ (document.getElementById(id)));

/** @type {View} */
let view;
/** @type {Status | undefined} */
let latest;
let timer = 0;

function route() {
  const [name, query] = location.hash.slice(1).split('?');
  const known = views.has(name) ? name : 'watch';
  view = (views.get(known) ?? watch)(new URLSearchParams(query));
  for (const tab of document.querySelectorAll('nav a')) {
    tab.ariaCurrent = tab.getAttribute('href') === `#${known === 'page' ? 'browse' : known}` ? 'page' : null;
  }
  document.title = `${known[0].toUpperCase()}${known.slice(1)} · Forage`;
  main.dataset.shown = '';
  main.replaceChildren(view.element);
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
  refresh().then(() => { main.dataset.shown = known; });
}

async function refresh() {
  clearTimeout(timer);
  const current = view;
  const overdue = setTimeout(() => showTrouble('Not answering', 'Forage does not answer: its process may be suspended, or very busy.'), patience);
  try {
    const status = latest = await get('status');
    showState(status);
    await sendKept(status);
    if (current === view) await current.refresh(status);
    trouble.hidden = true;
  } catch (error) {
    showTrouble('Not connected', /** @type {Error} */ (error).message + (error instanceof Unanswered ? howToRestart() : ''));
  }
  clearTimeout(overdue);
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(refresh, refreshEvery);
}

function howToRestart() {
  if (!latest) return '';
  const { command, look, hosted } = latest.budget;
  return hosted ? ` If it is not running, “${command} --ui” crawls on and prints a new address.`
    : ` If it is not running, “${look}” shows the crawl again, and “${command} --ui” also crawls on.`;
}

/**
 * @param {string} name of the state
 * @param {string} message
 */
function showTrouble(name, message) {
  trouble.textContent = message;
  trouble.hidden = false;
  state.textContent = name;
  state.className = 'state';
  pause.hidden = true;
}

/** @param {Status} status */
function showState(status) {
  const { paused } = status;
  const [kind, text] = paused ? ['paused', status.running ? 'Paused' : 'Stopped, and paused'] : status.running ? ['running', 'Crawling'] : ['', 'Stopped'];
  if (state.textContent !== text) state.textContent = text;
  state.className = `state ${kind}`;
  pause.hidden = !status.running && !paused;
  fill(pause, !paused ? 'Pause' : status.running ? 'Resume' : 'Lift the pause');
}

/** @param {KeyboardEvent} event */
function press(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches('input, select')) {
    if (key === 'escape') main.focus({ preventScroll: true });
    return;
  }
  // Enter belongs to the focused control, and a key that is held down must not label page after page.
  if ((key === 'enter' && target.matches('a, button, summary')) || (event.repeat && key !== 'j' && key !== 'k')) return;
  const address = viewKeys.get(key);
  if (address) location.hash = address;
  if (address || view.press?.(key)) event.preventDefault();
}

pause.addEventListener('click', () => post('pause', { paused: !latest?.paused }).then(refresh, toast));
// A button that was clicked with the mouse lets go of the focus, so that Enter does not press it again.
main.addEventListener('click', (event) => {
  if (event.detail && document.activeElement?.matches('button, summary')) main.focus({ preventScroll: true });
});
addEventListener('keydown', press);
addEventListener('hashchange', route);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
route();
