// Keeps a trace filled with the chosen signals, from the daemon or from a flight record.

import {getSamples, repeat} from './api.js';
import {Trace} from './trace.js';

const KEPT_SECONDS = 60;
const MAX_TICKS = 600000;
const REST_MS = 50;

export class Feed {
  /** @param {() => void} onNews called after each look, and on trouble */
  constructor(onNews) {
    this.onNews = onNews;
    /** @type {string[]} */
    this.paths = [];
    this.trace = new Trace(1, 0, -1);
    this.isPaused = false;
    /** Why the trace is not live, or empty. */
    this.trouble = '';
    /** @type {(() => void) | null} */
    this.stopRepeating = null;
    /** The flight record's name, or empty. */
    this.record = '';
  }

  start() {
    if (this.stopRepeating) return;
    this.stopRepeating = repeat(async (isWanted) => {
      await this.matchColumns(isWanted);
      if (!this.record) await this.takeTicks(isWanted);
      this.trouble = '';
      this.onNews();
    }, REST_MS, (reason) => {
      this.trouble = reason;
      this.onNews();
    });
  }

  stop() {
    if (this.stopRepeating) this.stopRepeating();
    this.stopRepeating = null;
  }

  /** @param {string} record its name, or empty for the daemon @param {Trace} trace */
  switchTo(record, trace = new Trace(1, 0, -1)) {
    this.stop();
    this.record = record;
    this.trace = trace;
    this.isPaused = record !== '';
  }

  /** A signal that is added gets its past too.
   * @param {() => boolean} isWanted */
  async matchColumns(isWanted) {
    const {trace} = this;
    for (const path of trace.columns.keys()) {
      if (!this.paths.includes(path)) trace.columns.delete(path);
    }
    const signals = this.paths.filter((path) => !trace.columns.has(path));
    if (!signals.length || !trace.count) return;
    const samples = await (this.record ? getSamples('flight', {name: this.record, signals})
      : getSamples('samples', {signals, from: trace.first, until: trace.last}));
    if (!isWanted()) return;
    trace.backfill(signals, samples.stream === trace.stream ? samples.rows : new Float64Array());
  }

  /** @param {() => boolean} isWanted */
  async takeTicks(isWanted) {
    const {stream, last, count, columns} = this.trace, {isPaused} = this;
    const signals = count ? [...columns.keys()] : this.paths;
    // A paused page asks for no ticks, which keeps the server collecting them for later.
    const samples = await getSamples('samples',
      {signals, stream, from: last + 1, until: isPaused ? -1 : undefined});
    if (!isWanted() || this.isPaused) return;
    if (isPaused) {
      await this.takeTicks(isWanted);
      return;
    }
    if (samples.stream !== stream) {
      const kept = Math.min(MAX_TICKS, Math.ceil(KEPT_SECONDS / samples.period));
      this.trace = new Trace(samples.period, kept, samples.stream);
    }
    this.trace.append(signals, samples);
  }
}
