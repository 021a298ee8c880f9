// Beside the form: the live trace, the presets, and what differs from the file.

import {getText, reasonOf, repeat} from './api.js';
import {ChartStack} from './chart.js';
import {button, card, h, oncePerFrame, refill, setText} from './dom.js';
import {Feed} from './feed.js';
import {quantity} from './format.js';
import {effectiveFeel, favourites} from './kinds.js';
import {allSignals, chosenUnit, link, signalsOf} from './link.js';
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

/** @param {(search: string) => void} find shows only those parameters */
export function presetList(find) {
  const list = h('div', {id: 'presets'});
  const element = card('Presets', list,
    h('p', {class: 'muted'}, "The unit's source chooses one, through its input preset."));

  /** @param {import('./draft.js').Draft} draft @param {string} name @param {boolean} isActive */
  function entry(draft, name, isActive) {
    const start = `${link.unit}/presets/${name}/`;
    const overrides = [...draft.running.values()]
      .filter(({path, isInherited, value, fallback}) =>
        path.startsWith(start) && isInherited === false && value !== (fallback || 'null'));
    return h('div', {},
      h('div', {class: 'bar'}, h('b', {}, name),
        isActive && h('span', {class: 'badge running'}, 'active'),
        button('Edit', () => find(start), {class: 'quiet', 'aria-label': `Edit ${start}`})),
      ...overrides.map(({path, value}) => h('p', {}, `${path.slice(start.length)}: ${value}`)));
  }
  return {
    element,
    /** @param {import('./draft.js').Draft} draft */
    show(draft) {
      const {presets, activePreset} = chosenUnit() || {presets: [], activePreset: 0};
      element.hidden = !presets.length;
      refill(list, ...presets.map((name, index) => entry(draft, name, index + 1 === activePreset)));
    },
  };
}
