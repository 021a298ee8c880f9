// What the draft would do, by the real loader, `admitctl check` and the real engine.

import {getJson, reasonOf} from './api.js';
import {ChartStack, colourOf} from './chart.js';
import {card, fill, h, refill, select, setOptions, setText, table} from './dom.js';
import {numberOf} from './format.js';
import {pushesOf} from './kinds.js';
import {chosenUnit, link, signalsOf} from './link.js';

const SETTLE_MS = 150;
const RUNNING_COLOUR = '#7a8494';

/** check's indented lines: a label in 20 columns, and its value.
 * @param {Verdict} verdict @param {number} preset */
function figuresIn({report}, preset) {
  const parts = report.split('\n\n');
  const part = parts.find((text) => text.includes(`, preset ${preset}, `)) || parts[1] || '';
  /** @type {Map<string, string>} */
  const figures = new Map();
  let heading = '';
  for (const line of part.split('\n').filter((text) => text.startsWith('  '))) {
    const [, label, value] = line.match(/^(.{22}\S*) +(.*)$/) || ['', line, ''];
    const isNested = line.startsWith('    ');
    if (!isNested) heading = label.trim();
    if (value) figures.set(isNested ? `${heading}: ${label.trim()}` : heading, value);
  }
  return figures;
}

/** @param {string} text about a place in the dump, which nobody sees */
function withoutPlace(text) {
  return text.replace(/^\/dev\/stdin[:\d]* /, '');
}

/** @param {Verdict} verdict */
function warningsIn({warnings}) {
  return warnings.split('\n').filter(Boolean).map((line) =>
    withoutPlace(line).replace(' warning:', ''));
}

export class Preview {
  /** @param {import('./draft.js').Draft} draft @param {(reason: string) => void} onVerdict */
  constructor(draft, onVerdict) {
    this.draft = draft;
    this.onVerdict = onVerdict;
    this.timer = 0;
    this.asked = 0;
    /** One request at a time: a browser has few connections, and the status needs one. */
    this.queue = Promise.resolve();
    const oninput = () => this.ask();
    const input = (/** @type {string} */ label, /** @type {string} */ value) =>
      h('input', {'aria-label': label, value, class: 'short', oninput});
    this.size = input('Push', '5');
    this.sizeUnit = h('span');
    this.direction = select('Direction', [], oninput);
    this.preset = select('Preset', [], oninput);
    this.seconds = input('Length of the push', '1');
    this.stiffness = input('Contact stiffness', '');
    this.delay = input('Delay', '0ms');
    this.stack = new ChartStack();
    this.notes = h('div');
    this.figures = h('div', {class: 'verdict'});
    this.warnings = h('div', {id: 'check-warnings'});
    /** For beside Apply, where they cannot be missed. */
    this.newWarnings = h('div', {id: 'new-warnings'});
    this.response = card('Predicted response',
      h('div', {class: 'bar'}, 'Push with', this.size, this.sizeUnit, this.direction, 'for',
        this.seconds, 's, from where it is now', this.preset), this.stack.element, this.notes);
    this.check = card('Check', this.warnings, this.figures,
      h('div', {class: 'bar'}, 'Judge contact at', this.stiffness, 'N/m, with a delay of',
        this.delay));
  }

  ask() {
    clearTimeout(this.timer);
    const turn = ++this.asked;
    this.setOutdated(true);
    this.timer = setTimeout(() => {
      this.queue = this.queue.then(() => turn === this.asked ? this.fetch(turn) : undefined);
    }, SETTLE_MS);
  }

  /** @param {boolean} isOutdated */
  setOutdated(isOutdated) {
    for (const element of [this.stack.element, this.notes, this.figures, this.warnings]) {
      element.classList.toggle('old', isOutdated);
    }
  }

  /** Unless one is chosen: the preset that was edited last, or else the one that is active. */
  choosePreset() {
    const {presets, activePreset} = chosenUnit() || {presets: [], activePreset: 0};
    const names = ['its own tuning', ...presets.map((name) => `preset ${name}`)];
    const last = [...this.draft.edits.keys()].pop() || '';
    const edited = 1 + presets.findIndex((name) =>
      last.startsWith(`${link.unit}/presets/${name}/`));
    const usual = edited || activePreset;
    setOptions(this.preset, [['', `with ${names[usual]}`],
      ...names.map((name, number) => [String(number), `always ${name}`])]).hidden = !presets.length;
    return this.preset.value ? Number(this.preset.value) : usual;
  }

  /** @param {number} turn */
  async fetch(turn) {
    const {unit} = link, pushes = pushesOf(signalsOf(link.schema, unit));
    setOptions(this.direction, pushes.map(({name}) => [name])).hidden = pushes.length < 2;
    const way = pushes.find(({name}) => name === this.direction.value);
    const size = numberOf(this.size.value), seconds = 2 * numberOf(this.seconds.value);
    const shows = way ? way.shows : [], stiffness = this.stiffness.value.trim();
    const preset = this.choosePreset();
    this.response.hidden = !way;
    setText(this.sizeUnit, way ? way.unit : '');
    try {
      /** @type {{running: Verdict, changed?: Verdict}} */
      const {running, changed} = await getJson('preview', {
        unit, changes: this.draft.changes,
        contact: stiffness ? {stiffness, delay: this.delay.value} : undefined,
        push: way && Number.isFinite(size + seconds) ? {hand: way.hand, size, seconds, preset,
          signals: shows.map((path) => `${unit}/${path}`)} : undefined,
      });
      if (turn !== this.asked) return;
      this.showCheck(preset, running, changed);
      this.showResponse(shows, running, changed);
      this.setOutdated(false);
      this.onVerdict('');
    } catch (error) {
      if (turn !== this.asked) return;
      fill(this.newWarnings);
      this.onVerdict(withoutPlace(reasonOf(error)));
    }
  }

  /** @param {number} preset @param {Verdict} running @param {Verdict | undefined} changed */
  showCheck(preset, running, changed) {
    const now = figuresIn(running, preset), next = figuresIn(changed || running, preset);
    const differs = (/** @type {string} */ label) => now.get(label) !== next.get(label);
    const labels = [...new Set([...now.keys(), ...next.keys()])]
      .sort((one, other) => Number(differs(other)) - Number(differs(one)));
    refill(this.figures, table(changed ? ['', 'running', 'after Apply'] : [], labels.map((label) =>
      [label, now.get(label), ...changed
        ? [differs(label) ? h('b', {}, next.get(label)) : 'the same'] : []])));
    const old = warningsIn(running), warnings = warningsIn(changed || running);
    refill(this.warnings, !warnings.length && h('p', {class: 'good'}, 'No warnings.'),
      ...warnings.map((text) => h('p', {class: 'warn'}, text)));
    refill(this.newWarnings, ...warnings.filter((text) => !old.includes(text))
      .map((text) => h('p', {class: 'warn'}, text)));
  }

  /** @param {string[]} shows @param {Verdict} running @param {Verdict | undefined} changed */
  showResponse(shows, running, changed) {
    const before = running.response, {response, noResponse} = changed || running;
    const signals = signalsOf(link.schema, link.unit);
    fill(this.notes, ...(response ? response.notes : [noResponse || 'The push needs two numbers.'])
      .map((text) => h('p', {class: 'warn'}, text)));
    this.stack.draw(!before || !response ? [] : shows.map((path, index) => ({
      title: `${path}, ${(signals.get(path) || {}).unit}`,
      series: changed ? [{name: 'running', colour: RUNNING_COLOUR, isDashed: true},
        {name: 'after Apply', colour: colourOf(0)}] : [{name: 'running', colour: colourOf(0)}],
      rows: before.rows.map((row, at) =>
        [row[0], row[index + 1], ...changed ? [response.rows[at][index + 1]] : []]),
      xRange: [0, before.rows[before.rows.length - 1][0]],
      xUnit: 's',
    })));
  }
}
