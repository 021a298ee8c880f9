// Mouse, fingers and keys on the scope's plots. Places and distances are shares of the time axis.

import {clamp} from './format.js';

const GRAB_PIXELS = 16;
const SLACK_PIXELS = 4;
const WHEEL_PIXELS_PER_DOUBLING = 300;

/** @param {import('./scope.js').Scope} scope */
export function listenToGestures(scope) {
  const {element} = scope.stack;
  const shareAt = (/** @type {number} */ x) => (x - scope.stack.span()[0]) / scope.stack.span()[1];
  /** @type {Map<number, number>} where each pointer that is down was last */
  const pointers = new Map();
  /** @type {HTMLInputElement | undefined} */
  let cursor;

  element.addEventListener('pointerdown', (event) => {
    if (scope.mode.value !== 'time') return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event.clientX);
    const reach = GRAB_PIXELS / scope.stack.span()[1];
    cursor = scope.shownCursors().find((slider) =>
      Math.abs(slider.valueAsNumber - shareAt(event.clientX)) < reach);
  });
  element.addEventListener('pointermove', ({pointerId, clientX}) => {
    const before = pointers.get(pointerId);
    if (before === undefined) return;
    if (!scope.feed.isPaused && Math.abs(clientX - before) < SLACK_PIXELS) return;
    const other = [...pointers].find(([id]) => id !== pointerId);
    pointers.set(pointerId, clientX);
    if (other) {
      const factor = Math.abs(before - other[1]) / Math.max(1, Math.abs(clientX - other[1]));
      scope.zoom(clamp(factor, 0.5, 2), shareAt(other[1]));
    } else if (cursor) {
      cursor.valueAsNumber = clamp(shareAt(clientX), 0, 1);
      scope.redraw();
    } else {
      scope.pan(shareAt(before) - shareAt(clientX));
    }
  });
  element.addEventListener('lostpointercapture', ({pointerId}) => pointers.delete(pointerId));
  element.addEventListener('wheel', (event) => {
    event.preventDefault();
    scope.zoom(2 ** (event.deltaY / WHEEL_PIXELS_PER_DOUBLING), shareAt(event.clientX));
  }, {passive: false});

  /** @type {Record<string, () => void>} */
  const keys = {
    ' ': () => scope.setPaused(!scope.feed.isPaused),
    '+': () => scope.zoom(0.5),
    '-': () => scope.zoom(2),
    'ArrowLeft': () => scope.pan(-0.1),
    'ArrowRight': () => scope.pan(0.1),
  };
  element.tabIndex = 0;
  element.setAttribute('aria-label', 'Plots. Space pauses, + and - zoom, and the arrows pan.');
  element.addEventListener('keydown', (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}
