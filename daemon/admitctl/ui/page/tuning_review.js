// Beside the form: the live trace, the presets, and what differs from the file.

import {getText, reasonOf, repeat} from './api.js';
import {ChartStack} from './chart.js';
import {button, card, h, oncePerFrame, refill, setText} from './dom.js';
import {Feed} from './feed.js';
import {itemsOf, quantity} from './format.js';
import {effectiveFeel, favourites} from './kinds.js';
import {allSignals, link, signalsOf} from './link.js';
import {timePanels} from './panels.js';

const TRACE_SECONDS = 10;
const TRACE_PANELS = 2;
/** The file may be edited without the daemon's knowing. */
const DIFF_MS = 2000;

export function liveTrace() {
  const stack = new ChartStack(), feel = h('div', {class: 'feel'});
  const element = card('Live', feel, stack.element);
  /** @type {Map<string, Signal>} */
  let signals = new Map();
  const feed = new Feed(oncePerFrame(() => {
    const {trace, paths, trouble} = feed, {schema} = link;
    stack.element.classList.toggle('old', trouble !== '' || !link.status);
    if (!schema || !element.offsetParent) return;
    stack.draw(timePanels({trace, schema, signals, paths, origin: trace.last, cursors: [],
      range: [trace.last - TRACE_SECONDS / trace.period, trace.last]}).slice(0, TRACE_PANELS));
  }));
  return {
    element,
    /** @param {Schema} schema */
    start(schema) {
      signals = allSignals(schema);
      feed.paths = favourites(signalsOf(schema, link.unit)).map((path) => `${link.unit}/${path}`);
      feed.switchTo('');
      feed.start();
    },
    stop: () => feed.stop(),
    /** @param {Live | null} live */
    showFeel(live) {
      refill(feel, ...effectiveFeel(live ? live.values : {}).map(([name, value, unit]) =>
        h('span', {}, h('span', {class: 'muted'}, name), h('b', {}, quantity(value, unit)))));
    },
  };
}

export function fileDifferences() {
  const yaml = h('pre', {id: 'diff', tabindex: 0}), note = h('p', {class: 'muted'});
  // The clipboard is closed to a page that is not on localhost; there the text is left selected.
  const copy = button('Copy', () => {
    const selection = getSelection();
    if (selection) selection.selectAllChildren(yaml);
    if (navigator.clipboard) navigator.clipboard.writeText(yaml.textContent || '').catch(() => {});
  });
  const show = (/** @type {string} */ text, /** @type {string} */ words) => {
    setText(yaml, text);
    setText(note, words);
    yaml.hidden = copy.hidden = !text;
  };
  const look = () => getText('diff').then(
    (text) => show(text, text ? 'Paste these into the file to keep them there.' : 'Nothing.'),
    (error) => show('', reasonOf(error)));
  return {element: card('What differs from the file', note, yaml, copy), look,
    start: () => repeat(look, DIFF_MS, () => {})};
}

export function presetList() {
  const list = h('div', {class: 'live', id: 'presets'});
  const element = card('Presets', list,
    h('p', {class: 'muted'}, "The unit's source chooses one, through its input preset."));
  return {
    element,
    /** @param {import('./draft.js').Draft} draft @param {Live | null} live */
    show(draft, live) {
      const names = [...draft.running.values()]
        .filter(({path}) => new RegExp(`^${link.unit}/presets/[^/]+/name$`).test(path))
        .map(({value}) => itemsOf(value)[0]);
      element.hidden = !names.length;
      refill(list, ...['its own tuning', ...names].map((name, index) => h('p', {},
        `${index}: ${name} `, live !== null && live.values.activePreset === index &&
          h('span', {class: 'badge running'}, 'active'))));
    },
  };
}
