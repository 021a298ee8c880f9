// The signals to choose from, found by words of their paths, units and help.

import {button, fill, h, setText} from './dom.js';
import {matches} from './format.js';

/** As in ui/samples.h. */
const MAX_CHOSEN = 32;
const MAX_LISTED = 200;

export class SignalList {
  /** @param {(paths: string[]) => void} onChoice */
  constructor(onChoice) {
    this.onChoice = onChoice;
    /** @type {Map<string, Signal>} */
    this.signals = new Map();
    /** @type {string[]} */
    this.chosen = [];
    this.search = h('input', {type: 'search', placeholder: 'Find a signal',
      'aria-label': 'Find a signal', oninput: () => this.show(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        const first = this.list.querySelector('input');
        if (event.key === 'Enter' && first) first.click();
      }});
    this.list = h('div', {class: 'choices'});
    this.note = h('span', {class: 'muted', role: 'status'});
    this.element = h('aside', {class: 'card signals'}, this.search, this.list,
      h('div', {class: 'bar'}, button('None', () => this.offer(this.signals, [])), this.note));
  }

  /** @param {Map<string, Signal>} signals @param {string[]} chosen */
  offer(signals, chosen) {
    this.signals = signals;
    this.choose(chosen.filter((path) => signals.has(path)));
    this.show();
  }

  /** @param {string[]} paths */
  choose(paths) {
    this.chosen = paths.slice(0, MAX_CHOSEN);
    setText(this.note, `${this.chosen.length} of at most ${MAX_CHOSEN}`);
    this.onChoice(this.chosen);
  }

  /** @param {string} path @param {Signal} signal */
  row(path, signal) {
    const box = h('input', {type: 'checkbox', value: path, checked: this.chosen.includes(path),
      onchange: () => {
        const others = this.chosen.filter((other) => other !== path);
        this.choose(box.checked ? [...others, path] : others);
        box.checked = this.chosen.includes(path);
      }});
    return h('label', {title: signal.help || ''}, box,
      h('span', {}, ...path.split(/(?=\/)/).flatMap((part) => [part, h('wbr')])),
      h('span', {class: 'muted'}, signal.unit));
  }

  show() {
    const search = this.search.value.trim();
    const rank = (/** @type {string} */ path) =>
      Number(search ? matches(path, search) : this.chosen.includes(path));
    const found = [...this.signals]
      .filter(([path, {unit, help}]) => matches(`${path} ${unit} ${help}`, search))
      .sort(([one], [other]) => rank(other) - rank(one));
    const more = found.length - MAX_LISTED;
    fill(this.list, ...found.slice(0, MAX_LISTED).map(([path, signal]) => this.row(path, signal)),
      more > 0 && h('p', {class: 'muted'}, `Search to find the other ${more}.`),
      !found.length && h('p', {class: 'muted'}, 'No signal has these words.'));
  }
}
