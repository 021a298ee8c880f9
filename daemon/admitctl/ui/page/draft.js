// The edits that have not been applied, and the way back from those that have.

import {getText} from './api.js';
import {fetchParameters} from './link.js';

/** @typedef {Record<string, string>} Changes YAML by path */

/** For a value in a preset: it follows the unit's own. */
export const INHERITED = 'inherited';

export class Draft {
  /** @param {() => void} onEdit */
  constructor(onEdit) {
    this.onEdit = onEdit;
    /** @type {Map<string, Parameter>} what runs, for every unit that has been looked at */
    this.running = new Map();
    /** @type {Set<string>} */
    this.units = new Set(['']);
    /** @type {Map<string, string>} */
    this.edits = new Map();
    /** @type {{before: Changes, after: Changes}[]} */
    this.applied = [];
    this.fetchesBegun = 0;
    this.newestFetch = 0;
  }

  /** @param {string[]} units all that the daemon has */
  async fetch(units) {
    const turn = ++this.fetchesBegun;
    const known = [...this.units].filter((unit) => !unit || units.includes(unit));
    const lists = await Promise.all(known.map(fetchParameters));
    if (turn < this.newestFetch) return;
    this.newestFetch = turn;
    this.running = new Map(lists.flatMap((list) => [...list]));
  }

  /** @param {string} path */
  runningValue(path) {
    return (this.running.get(path) || {}).value || 'null';
  }

  /** What would set it as it is now.
   * @param {string} path */
  written(path) {
    return (this.running.get(path) || {}).isInherited ? INHERITED : this.runningValue(path);
  }

  /** As typed, or else as it runs.
   * @param {string} path */
  value(path) {
    const edit = this.edits.get(path);
    return edit === undefined ? this.runningValue(path) : edit;
  }

  /** @param {Changes} changes */
  edit(changes) {
    for (const [path, text] of Object.entries(changes)) {
      if ([this.runningValue(path), this.written(path)].includes(text)) this.edits.delete(path);
      else this.edits.set(path, text);
    }
    this.onEdit();
  }

  discard() {
    this.edits.clear();
    this.onEdit();
  }

  /** @returns {Changes} */
  get changes() {
    return Object.fromEntries(this.edits);
  }

  /** @param {Changes} changes @returns {Changes} */
  asWritten(changes) {
    return Object.fromEntries(Object.keys(changes).map((path) => [path, this.written(path)]));
  }

  /** One request, so all or nothing. A refusal is thrown, and the edits stay.
   * @param {() => Promise<void>} refresh fetches what runs */
  async apply(refresh) {
    const {changes} = this;
    await refresh();
    const before = this.asWritten(changes);
    const report = await getText('set', {changes});
    await refresh();
    this.applied.push({before, after: this.asWritten(changes)});
    for (const [path, text] of Object.entries(changes)) {
      if (this.edits.get(path) === text) this.edits.delete(path);
    }
    return report;
  }

  /** The paths that somebody else has changed since the last apply. */
  overtaken() {
    const {after} = this.applied[this.applied.length - 1];
    return Object.keys(after).filter((path) => after[path] !== this.written(path));
  }

  /** @param {() => Promise<void>} refresh */
  async undo(refresh) {
    const report = await getText('set', {changes: this.applied[this.applied.length - 1].before});
    this.applied.pop();
    await refresh();
    return report;
  }
}
