// Elements are built from nodes, never from markup, so that text stays text.

/** @typedef {Node | string | null | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((e: any) => void)>} Traits */

/**
 * @template {Element} E
 * @param {E} element @param {Traits} traits @param {Child[]} children
 */
function dress(element, traits, children) {
  for (const [name, value] of Object.entries(traits)) {
    if (typeof value === 'function') element.addEventListener(name.slice('on'.length), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  if (children.length) fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Traits} traits @param {Child[]} children
 */
export function h(tag, traits = {}, ...children) {
  return dress(document.createElement(tag), traits, children);
}

/**
 * @template {keyof SVGElementTagNameMap} T
 * @param {T} tag @param {Traits} traits @param {Child[]} children
 */
export function svg(tag, traits = {}, ...children) {
  return dress(document.createElementNS('http://www.w3.org/2000/svg', tag), traits, children);
}

/** @param {Element} element @param {Traits} traits */
export function setTraits(element, traits) {
  dress(element, traits, []);
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/** Leaves the element alone if it would look the same, so that a selection in it lasts.
 * @param {Element} element @param {Child[]} children */
export function refill(element, ...children) {
  const next = /** @type {Element} */ (element.cloneNode(false));
  fill(next, ...children);
  if (!next.isEqualNode(element)) element.replaceChildren(...next.childNodes);
}

/** @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} label @param {() => void} onclick @param {Traits} traits */
export function button(label, onclick, traits = {}) {
  return h('button', {type: 'button', onclick, ...traits}, label);
}

/** @param {HTMLSelectElement} element @param {string[][]} options value and, if other, label */
export function setOptions(element, options) {
  const chosen = element.value;
  refill(element, ...options.map(([value, label]) => h('option', {value}, label || value)));
  element.selectedIndex = Math.max(0, options.findIndex(([value]) => value === chosen));
  return element;
}

/** @param {string} label @param {string[][]} options @param {() => void} onchange */
export function select(label, options, onchange) {
  return setOptions(h('select', {'aria-label': label, onchange}), options);
}

/** @param {string} title @param {Child[]} children */
export function card(title, ...children) {
  return h('section', {class: 'card', 'aria-label': title}, h('h2', {}, title), ...children);
}

/** @param {string[]} headings @param {Child[][]} rows the first cell names its row */
export function table(headings, rows) {
  return h('table', {},
    headings.length > 0 && h('tr', {}, ...headings.map((text) => h('th', {scope: 'col'}, text))),
    ...rows.map(([name, ...cells]) => h('tr', {}, h('th', {scope: 'row'}, name),
      ...cells.map((cell) => h('td', {}, cell)))));
}

/** @param {string} colour */
export function swatch(colour) {
  const element = h('span', {class: 'swatch'});
  element.style.background = colour;
  return element;
}

/** Cancel has the focus, so that a stray Enter moves nothing.
 * @param {string} title @param {string} text @param {string} verb @returns {Promise<boolean>} */
export function ask(title, text, verb) {
  return new Promise((resolve) => {
    /** @type {HTMLDialogElement} */
    const dialog = h('dialog', {'aria-label': title}, h('h2', {}, title), h('p', {}, text),
      h('div', {class: 'bar'}, button('Cancel', () => dialog.close(), {autofocus: true}),
        button(verb, () => dialog.close(verb), {class: 'danger'})));
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === verb);
    });
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** @param {string} name @param {Blob} content */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  h('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** Calls `draw` in the next frame, however often it is asked to.
 * @param {() => void} draw */
export function oncePerFrame(draw) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}
