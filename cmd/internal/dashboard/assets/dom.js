// @ts-check
// Building the page. Strings only ever become text nodes, so nothing that was crawled can become markup.

/** @typedef {Node | string | number | false | null | undefined | any[]} Child arrays hold more of the same */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * Makes an element. `tag` may carry classes, as in "p.muted". A function among the attributes listens for that event.
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  return dress(document.createElement(name), classes, attributes, children);
}

/**
 * Makes an SVG element, as `h` does an HTML one.
 * @param {string} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  return dress(document.createElementNS('http://www.w3.org/2000/svg', name), classes, attributes, children);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {string[]} classes
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function dress(element, classes, attributes, children) {
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (name.startsWith('--')) element.style.setProperty(name, String(value));
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? '' : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child === false || child === null || child === undefined) return [];
  return [child instanceof Node ? child : String(child)];
}

/**
 * Replaces an element's children, unless they would look the same. Focus moves to the child with the same data-key.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const next = h('div', {}, ...children);
  const before = element.childNodes;
  if (before.length === next.childNodes.length && [...next.childNodes].every((node, i) => node.isEqualNode(before[i]))) return;
  const key = element.contains(document.activeElement) && document.activeElement?.getAttribute('data-key');
  element.replaceChildren(...next.childNodes);
  const heir = key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
}

/** For this long after a click, the user waits to see what it did. */
const afterClick = 2500;
const pointer = { down: false, hovers: false, clickedAt: -Infinity };
for (const type of ['pointerdown', 'pointermove', 'pointerup', 'pointercancel']) {
  addEventListener(type, (event) => {
    const { buttons, pointerType } = /** @type {PointerEvent} */ (event);
    pointer.down = buttons === 1;
    pointer.hovers = pointerType !== 'touch';
  });
}
addEventListener('click', () => { pointer.clickedAt = performance.now(); });

/** Whether the user is clicking, or about to. A redraw would then swallow the click, or put another button under it. */
export function isAiming() {
  if (pointer.down) return true;
  return pointer.hovers && performance.now() - pointer.clickedAt > afterClick && Boolean(document.querySelector('main button:hover'));
}

/** @param {number} n */
export const count = (n) => n.toLocaleString('en');

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/**
 * @param {number} n
 * @param {string} noun
 */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;

let toastTimer = 0;

/**
 * Says briefly what an action did, or why it failed.
 * @param {string | Error} message
 */
export function toast(message) {
  const element = /** @type {HTMLElement} */ (document.getElementById('toast'));
  const failed = message instanceof Error;
  element.textContent = failed ? message.message : message;
  element.className = failed ? 'toast shown bad' : 'toast shown';
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.classList.remove('shown'), failed ? 8000 : Math.max(3500, 60 * element.textContent.length));
}
