// The scope: which stretch of which signals is shown, and how.

import {getSamples} from './api.js';
import {ChartStack} from './chart.js';
import {button, download, h, oncePerFrame, refill, select, setOptions, setText} from './dom.js';
import {Feed} from './feed.js';
import {clamp, duration} from './format.js';
import {favourites} from './kinds.js';
import {allSignals, link, on, signalsOf} from './link.js';
import {marksIn, secondsAt, timePanels} from './panels.js';
import {listenToGestures} from './scope_gestures.js';
import {againstPanel, figures, spectrumPanels} from './scope_plots.js';
import {SignalList} from './signal_list.js';
import {Trace} from './trace.js';
import {Trigger} from './trigger.js';

const FEWEST_TICKS = 10;
const SHARE_AFTER_TRIGGER = 0.75;
const MARKS_LISTED = 4;
const FIGURES_MS = 250;
const REMEMBERED = 'admitd.scope';

/** @param {Schema} schema @param {string} unit */
function firstChoice(schema, unit) {
  return favourites(signalsOf(schema, unit)).map((path) => `${unit}/${path}`);
}

/** @param {string} name @param {number} value @param {() => void} oninput */
function cursorSlider(name, value, oninput) {
  return h('input', {type: 'range', min: 0, max: 1, step: 0.001, value, oninput,
    'aria-label': `Cursor ${name}`});
}

export class Scope {
  constructor() {
    this.redraw = oncePerFrame(() => this.draw());
    this.feed = new Feed(() => this.takeNews());
    this.stack = new ChartStack();
    this.list = new SignalList((paths) => this.takeChoice(paths));
    this.trigger = new Trigger(() => this.setPaused(false));
    /** @type {Schema | null} the daemon's, or the flight record's */
    this.schema = null;
    this.seconds = 10;
    /** While it is paused: the last tick in sight, and the one that is shown as 0 s. */
    this.end = 0;
    this.origin = 0;
    this.firedAt = NaN;
    this.recordNote = '';
    this.figuresDue = 0;
    this.columnsDrawn = '';

    this.mode = select('Plot', [['time', 'Time'], ['against', 'X–Y'], ['spectrum', 'Spectrum']],
      this.redraw);
    this.yChoice = select('Y', [], this.redraw);
    this.xChoice = select('X', [], this.redraw);
    this.highest = select('Highest frequency', [['Infinity', 'All frequencies'],
      ['100', 'To 100 Hz'], ['20', 'To 20 Hz']], this.redraw);
    this.pause = button('Pause', () => this.setPaused(!this.feed.isPaused), {class: 'primary'});
    this.width = h('output', {class: 'width', 'aria-label': 'Time in sight'});
    this.hasCursors = h('input', {type: 'checkbox', onchange: this.redraw});
    this.cursorChoice = h('label', {}, this.hasCursors, ' Cursors');
    this.cursors = [cursorSlider('A', 0.3, this.redraw), cursorSlider('B', 0.7, this.redraw)];
    this.note = h('span', {id: 'scope-note', role: 'status'});
    this.marks = h('div', {class: 'marks'});
    this.figures = h('div', {class: 'figures'});
    this.plots = h('div', {class: 'card plots'}, this.stack.element, this.marks, this.figures);
    this.element = h('div', {class: 'view', id: 'scope'},
      h('div', {class: 'bar tools'}, this.pause,
        button('−', () => this.zoom(2), {'aria-label': 'Zoom out'}), this.width,
        button('+', () => this.zoom(0.5), {'aria-label': 'Zoom in'}),
        this.mode, this.yChoice, this.xChoice, this.highest,
        this.cursorChoice, ...this.cursors, this.trigger.element,
        button('CSV', () => this.save()), this.note),
      this.list.element, this.plots);

    listenToGestures(this);
    on('status', () => link.status || this.redraw());
    on('unit', () => this.followUnit());
    on('schema', () => this.feed.record || this.offerLiveSignals());
  }

  show() {
    this.feed.start();
    this.redraw();
  }

  /** The feed goes on, so that a trigger can fire while another tab is in front. */
  hide() {}

  offerLiveSignals() {
    if (!link.schema) return;
    const signals = allSignals(link.schema);
    const remembered = (sessionStorage.getItem(REMEMBERED) || '').split(',')
      .filter((path) => signals.has(path));
    this.schema = link.schema;
    this.list.offer(signals, remembered.length ? remembered : firstChoice(link.schema, link.unit));
  }

  /** The signals follow the choice of unit, until the user has picked others. */
  followUnit() {
    const {schema} = link, chosen = this.list.chosen.join();
    if (!schema || this.feed.record) return;
    if (schema.units.some(({name}) => firstChoice(schema, name).join() === chosen)) {
      this.list.offer(this.list.signals, firstChoice(schema, link.unit));
    }
  }

  /** @param {string[]} paths */
  takeChoice(paths) {
    this.feed.paths = paths;
    if (!this.feed.record) sessionStorage.setItem(REMEMBERED, paths.join());
    this.trigger.offer(paths);
    for (const [unit, choice] of Object.entries({N: this.yChoice, m: this.xChoice})) {
      const isKept = paths.includes(choice.value);
      const usual = paths.find((path) => (this.list.signals.get(path) || {}).unit === unit);
      setOptions(choice, paths.map((path) => [path]));
      if (!isKept && usual) choice.value = usual;
    }
    this.redraw();
  }

  /** Shows a flight record, with its first fault at 0 s.
   * @param {string} name */
  async openRecord(name) {
    const samples = await getSamples('flight', {name, signals: []});
    const schema = /** @type {Schema} */ (samples.schema);
    const trace = new Trace(samples.period, samples.rows.length, samples.stream);
    trace.append([], samples);
    const fault = samples.marks.find(({kind}) => kind === 'fault');
    const unit = fault ? fault.text.split(':')[0] : schema.units[0].name;
    this.feed.switchTo(name, trace);
    this.trigger.setArmed(false);
    this.schema = schema;
    this.recordNote = samples.note || '';
    this.firedAt = NaN;
    this.origin = fault ? fault.tick : trace.last;
    this.end = trace.last;
    this.seconds = Math.max(FEWEST_TICKS, trace.last - trace.first) * trace.period;
    this.mode.value = 'time';
    this.list.offer(allSignals(schema), [...firstChoice(schema, unit), `${unit}/state`]);
    this.feed.start();
  }

  /** @param {boolean} isPaused */
  setPaused(isPaused) {
    if (this.feed.record && !isPaused) {
      this.feed.switchTo('');
      this.offerLiveSignals();
      this.feed.start();
    }
    if (isPaused && !this.feed.isPaused) this.end = this.origin = this.feed.trace.last;
    this.feed.isPaused = isPaused;
    this.firedAt = NaN;
    this.redraw();
  }

  get ticksInSight() {
    return this.seconds / this.feed.trace.period;
  }

  /** @param {number} factor @param {number} fixed the share of the axis that stays where it is */
  zoom(factor, fixed = 0.5) {
    const {trace} = this.feed, before = this.ticksInSight;
    if (!trace.count) return;
    this.seconds = clamp(before * factor, FEWEST_TICKS, trace.kept) * trace.period;
    if (this.feed.isPaused) this.pan((1 - fixed) * (1 - before / this.ticksInSight));
    this.redraw();
  }

  /** @param {number} share of the axis, toward later ticks */
  pan(share) {
    const {trace} = this.feed;
    this.setPaused(true);
    this.end = Math.min(trace.last,
      Math.max(this.end + share * this.ticksInSight, trace.first + this.ticksInSight));
  }

  takeNews() {
    const {trace, isPaused} = this.feed;
    const fired = isPaused ? NaN : this.trigger.look(trace);
    if (!Number.isNaN(fired)) {
      this.firedAt = fired;
      this.trigger.setArmed(false);
      trace.marks.push({tick: fired, kind: 'trigger', text: ''});
    }
    const {firedAt} = this, end = firedAt + SHARE_AFTER_TRIGGER * this.ticksInSight;
    if (trace.last >= end) {
      this.setPaused(true);
      [this.origin, this.end] = [firedAt, end];
    }
    const columns = [...trace.columns.keys()].join() + this.feed.trouble;
    if (!isPaused || columns !== this.columnsDrawn) this.redraw();
    this.columnsDrawn = columns;
  }

  shownCursors() {
    return this.hasCursors.checked && this.mode.value === 'time' ? this.cursors : [];
  }

  /** @param {Schema} schema @returns {import('./panels.js').Sight} */
  sight(schema) {
    const {trace, paths, isPaused} = this.feed;
    const end = isPaused ? this.end : trace.last, start = end - this.ticksInSight;
    return {trace, schema, paths, signals: this.list.signals, range: [start, end],
      origin: isPaused ? this.origin : end,
      cursors: this.shownCursors().map((slider) => start + slider.valueAsNumber * (end - start))};
  }

  save() {
    if (!this.schema) return;
    const {trace, paths, range} = this.sight(this.schema);
    download(`${this.feed.record.replace(/\.rec$/, '') || 'scope'}.csv`,
      new Blob([trace.csv(paths, range)], {type: 'text/csv'}));
  }

  stateInWords() {
    const {record, trouble, isPaused} = this.feed;
    if (record) return [`Flight record ${record}`, this.recordNote, trouble]
      .filter(Boolean).join('. ');
    if (isPaused) return 'Paused';
    if (trouble || !link.status) return `Not live: ${trouble || link.trouble}`;
    if (this.trigger.isArmed) return 'Waiting for the trigger';
    return Number.isNaN(this.firedAt) ? 'Live' : 'Triggered';
  }

  /** @param {import('./panels.js').Sight} sight */
  drawControls(sight) {
    const {record, isPaused, trouble} = this.feed, missing = sight.trace.missingIn(sight.range);
    this.xChoice.hidden = this.yChoice.hidden = this.mode.value !== 'against';
    this.cursorChoice.hidden = this.mode.value !== 'time';
    this.highest.hidden = this.mode.value !== 'spectrum';
    this.cursors.forEach((slider) => slider.hidden = !sight.cursors.length);
    this.trigger.element.hidden = record !== '';
    this.plots.classList.toggle('old', !isPaused && (trouble !== '' || !link.status));
    setText(this.pause, record ? 'Back to live' : isPaused ? 'Resume' : 'Pause');
    setText(this.width, duration(this.seconds));
    setText(this.note, this.stateInWords() + (missing ? `; ${missing} ticks are missing` : ''));
    refill(this.marks, ...marksIn(sight).slice(-MARKS_LISTED).map(({tick, kind, text}) =>
      h('p', {class: kind}, `${secondsAt(sight, tick).toFixed(isPaused ? 3 : 0)} s: ${kind} `,
        text.replace(/\n/g, '; '))));
    // Figures that change with every frame cannot be read.
    if (isPaused || performance.now() > this.figuresDue) {
      refill(this.figures, figures(sight));
      this.figuresDue = performance.now() + FIGURES_MS;
    }
  }

  draw() {
    if (this.element.hidden || !this.schema) return;
    const sight = this.sight(this.schema), mode = sight.paths.length ? this.mode.value : 'time';
    this.drawControls(sight);
    this.stack.draw(mode === 'time' ? timePanels(sight)
      : mode === 'spectrum' ? spectrumPanels(sight, Number(this.highest.value))
        : againstPanel(sight, this.xChoice.value, this.yChoice.value));
  }
}
