// Waits for a signal to cross a level, or for a fault.

import {button, h, select, setOptions, setText} from './dom.js';
import {numberOf} from './format.js';

export class Trigger {
  /** @param {() => void} onArm */
  constructor(onArm) {
    this.kind = select('Trigger', [['rising', 'Rising past'], ['falling', 'Falling past'],
      ['fault', 'Any fault']], () => this.show());
    this.level = h('input', {'aria-label': 'Trigger level', value: '1', class: 'short',
      oninput: () => this.show()});
    this.signal = select('Trigger signal', [], () => {});
    this.button = button('Arm the trigger', () => {
      this.setArmed(!this.isArmed);
      if (this.isArmed) onArm();
    });
    this.element = h('span', {class: 'bar'}, this.kind, this.level, this.signal, this.button);
    this.isArmed = false;
    /** The last tick that has been looked at; NaN before the first look. */
    this.seen = NaN;
    this.stream = -1;
  }

  /** @param {string[]} paths */
  offer(paths) {
    setOptions(this.signal, paths.map((path) => [path]));
  }

  /** @param {boolean} isArmed */
  setArmed(isArmed) {
    this.isArmed = isArmed;
    this.seen = NaN;
    this.show();
  }

  show() {
    const onFault = this.kind.value === 'fault';
    const isBad = !onFault && !Number.isFinite(numberOf(this.level.value));
    this.level.hidden = this.signal.hidden = onFault;
    this.level.setAttribute('aria-invalid', String(isBad));
    this.button.disabled = isBad && !this.isArmed;
    this.button.setAttribute('aria-pressed', String(this.isArmed));
    setText(this.button, this.isArmed ? 'Disarm' : 'Arm the trigger');
  }

  /** The tick at which it fires, among those that are new; else NaN.
   * @param {import('./trace.js').Trace} trace */
  look(trace) {
    const since = trace.stream === this.stream ? this.seen : NaN;
    this.seen = trace.last;
    this.stream = trace.stream;
    if (!this.isArmed || Number.isNaN(since)) return NaN;
    if (this.kind.value === 'fault') {
      const fault = trace.marks.find(({kind, tick}) => kind === 'fault' && tick > since);
      return fault ? fault.tick : NaN;
    }
    const sign = this.kind.value === 'rising' ? 1 : -1, level = sign * numberOf(this.level.value);
    const row = trace.valuesIn(this.signal.value, [since, trace.last]).findIndex(
      (value, index, values) => sign * values[index - 1] < level && sign * value >= level);
    return row < 0 ? NaN : trace.ticks[trace.rowAt(since) + row];
  }
}
