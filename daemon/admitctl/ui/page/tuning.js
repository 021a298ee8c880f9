// The tuning view: the form, what the draft would do, and Apply.

import {reasonOf} from './api.js';
import {ask, button, fill, h, refill, setText} from './dom.js';
import {Draft} from './draft.js';
import {buildForm, filterForm, flatten, placeRefusal} from './fields.js';
import {itemsOf} from './format.js';
import {tableInput} from './kinds.js';
import {chosenUnit, link, mayChange, on, watchValues} from './link.js';
import {Preview} from './preview.js';
import {fileDifferences, liveTrace, presetList} from './tuning_review.js';

/** @typedef {import('./fields.js').Field} Field */

class Tuning {
  constructor() {
    this.draft = new Draft(() => this.takeEdit());
    this.preview = new Preview(this.draft, (reason) => this.showRefusal(reason || this.refused));
    this.trace = liveTrace();
    this.differences = fileDifferences();
    this.presets = presetList((search) => {
      this.search.value = search;
      this.filter();
    });
    /** @type {Field[]} */
    this.sections = [];
    /** @type {Field[]} the same, with all their members */
    this.fields = [];
    this.builtFor = '';
    /** @type {Map<string, () => void>} what stops each unit's watch */
    this.watches = new Map();
    /** @type {Map<string, Live | null>} */
    this.live = new Map();
    this.stopDifferences = () => {};
    this.isBusy = false;
    this.activePreset = '';
    /** Why the daemon refused this very draft, which a preview cannot always foresee. */
    this.refused = '';

    const filter = () => this.filter();
    this.search = h('input', {type: 'search', placeholder: 'Find a parameter',
      'aria-label': 'Find a parameter', oninput: filter});
    this.showsFixed = h('input', {type: 'checkbox', onchange: filter});
    this.apply = button('Apply', () => this.applyDraft(),
      {class: 'primary', id: 'apply', title: 'Ctrl+Enter'});
    this.discard = button('Discard', () => this.draft.discard());
    this.undo = button('Undo', () => this.undoLast());
    this.pending = h('div', {id: 'pending'});
    this.refusal = h('p', {class: 'bad', role: 'alert', id: 'refusal'});
    this.outcome = h('p', {class: 'good', role: 'status', id: 'outcome'});
    this.form = h('div', {class: 'card form'});
    this.nothingFound = h('p', {class: 'muted'}, 'No parameter has these words.');
    const onkeydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) this.apply.click();
    };
    this.element = h('div', {class: 'view', id: 'tuning', onkeydown},
      h('div', {class: 'editing'},
        h('div', {class: 'bar'}, this.search,
          h('label', {}, this.showsFixed, ' Also what needs a restart')), this.form,
        h('div', {class: 'card actions'}, h('div', {class: 'report'}, this.pending, this.refusal,
          this.outcome, this.preview.newWarnings),
        h('div', {class: 'bar'}, this.apply, this.discard, this.undo))),
      h('div', {class: 'review'}, this.trace.element, this.preview.response, this.preview.check,
        this.presets.element, this.differences.element));

    on('retune', () => this.element.hidden || this.reload());
    on('status', () => this.element.hidden || this.takeStatus());
  }

  show() {
    if (!link.schema) return;
    const wanted = location.hash.split('?')[1];
    if (wanted !== undefined) this.search.value = wanted;
    this.draft.units.add(link.unit);
    this.trace.start(link.schema);
    this.stopDifferences = this.differences.start();
    this.reload();
  }

  hide() {
    this.trace.stop();
    this.stopDifferences();
    this.watches.forEach((stop) => stop());
    this.watches.clear();
    this.live.clear();
  }

  fetchRunning() {
    return this.draft.fetch(link.schema ? link.schema.units.map(({name}) => name) : []);
  }

  /** Takes in what runs now. Fields keep what was typed, and the focus. */
  async reload() {
    try {
      await this.fetchRunning();
    } catch (error) {
      return; // The banner says why, and the daemon's return brings another try.
    }
    const shape = [link.unit, ...this.draft.running.keys()].join();
    if (shape !== this.builtFor) {
      this.builtFor = shape;
      this.sections = buildForm(this.draft, link.unit);
      this.fields = flatten(this.sections);
      fill(this.form, ...this.sections.map(({element}) => element), this.nothingFound);
    }
    if (this.element.hidden) return;
    this.filter();
    this.showDraft();
    this.differences.look();
    this.watchUnits();
  }

  takeStatus() {
    const unit = chosenUnit(), active = unit && unit.presets[unit.activePreset - 1] || '';
    if (active !== this.activePreset) this.preview.ask();
    this.activePreset = active;
    this.presets.show(this.draft);
    this.showButtons();
  }

  /** Whether the tick reads this table, and not its like in another tuning.
   * @param {string} path */
  isInUse(path) {
    const start = `${link.unit}/presets/${this.activePreset}/`;
    if (path.startsWith(`${link.unit}/presets/`)) return path.startsWith(start);
    const overriding = this.draft.running.get(`${start}${path.slice(link.unit.length + 1)}/y`);
    return !overriding || overriding.isInherited;
  }

  /** The active preset's, or else the unit's own.
   * @param {string} path below the unit */
  valueInUse(path) {
    const inPreset = `${link.unit}/presets/${this.activePreset}/${path}`;
    return this.draft.runningValue(
      this.draft.running.has(inPreset) ? inPreset : `${link.unit}/${path}`);
  }

  filter() {
    this.nothingFound.hidden =
      filterForm(this.sections, this.search.value.trim(), this.showsFixed.checked);
  }

  /** The signal that drives a table in place of its usual input, or nothing.
   * @param {Field} field */
  driverOf({parameter}) {
    const [path] = itemsOf(this.draft.runningValue(`${parameter.path}/input`));
    return path && {unit: path.split('/')[0], path: path.slice(path.indexOf('/') + 1)};
  }

  watchUnits() {
    const drivers = this.fields.map((field) => field.editor && this.driverOf(field));
    for (const unit of [link.unit, ...drivers.map((driver) => driver && driver.unit)]) {
      if (!unit || this.watches.has(unit)) continue;
      this.watches.set(unit, watchValues(unit, (live) => {
        this.live.set(unit, live);
        this.showLive();
      }));
    }
  }

  showLive() {
    const own = this.live.get(link.unit) || null;
    this.trace.showFeel(own);
    for (const field of this.fields) {
      if (!field.editor) continue;
      const driver = this.driverOf(field), live = driver ? this.live.get(driver.unit) : own;
      const {path: table} = field.parameter;
      field.editor.operateAt(!live || !this.isInUse(table) ? NaN
        : driver ? Number(live.values[driver.path]) : tableInput(table, live.values,
          (path) => this.valueInUse(path)));
    }
  }

  takeEdit() {
    this.refused = '';
    setText(this.outcome, '');
    this.showDraft();
  }

  showDraft() {
    const {draft} = this;
    this.fields.forEach((field) => field.refresh());
    refill(this.pending, ...[...draft.edits].map(([path, text]) =>
      h('p', {}, `${path}: ${draft.written(path)} → `, h('b', {}, text))),
    !draft.edits.size && !this.outcome.textContent &&
      h('p', {class: 'muted'}, 'Edits take effect only with Apply, all in one tick.'));
    this.showButtons();
    this.preview.ask();
  }

  showButtons() {
    const isBlocked = !mayChange() || this.isBusy;
    this.apply.disabled = isBlocked || !this.draft.edits.size;
    this.undo.disabled = isBlocked || !this.draft.applied.length;
    this.discard.disabled = !this.draft.edits.size;
  }

  /** @param {string} reason or empty */
  showRefusal(reason) {
    setText(this.refusal, reason);
    placeRefusal(this.fields, reason);
  }

  /** @param {string} done @param {() => Promise<string>} change */
  async carryOut(done, change) {
    this.isBusy = true;
    this.refused = '';
    this.showButtons();
    try {
      setText(this.outcome, `${done}\n${await change()}`);
    } catch (error) {
      this.refused = reasonOf(error);
      setText(this.outcome, '');
    }
    this.isBusy = false;
    this.showRefusal(this.refused);
    this.showDraft();
  }

  applyDraft() {
    this.carryOut('Applied.', () => this.draft.apply(() => this.fetchRunning()));
  }

  async undoLast() {
    await this.reload();
    const overtaken = this.draft.overtaken();
    if (overtaken.length && !await ask('Undo over a newer change?',
      `Since your change, somebody else has changed ${overtaken.join(', ')}.`, 'Undo')) return;
    this.carryOut('Undone.', () => this.draft.undo(() => this.fetchRunning()));
  }
}

/** @returns {View} */
export function tuningView() {
  return new Tuning();
}
