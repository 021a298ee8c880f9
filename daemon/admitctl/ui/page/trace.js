// Ticks of some signals, whole. Its memory is taken once; the oldest ticks make room.

const SPARE_SHARE = 0.25;
const MAX_MARKS = 256;

export class Trace {
  /** @param {number} period seconds @param {number} kept ticks @param {number} stream */
  constructor(period, kept, stream) {
    this.period = period;
    this.kept = kept;
    this.stream = stream;
    this.count = 0;
    this.ticks = new Float64Array(Math.ceil(kept * (1 + SPARE_SHARE)));
    /** @type {Map<string, Float64Array>} */
    this.columns = new Map();
    /** @type {Mark[]} */
    this.marks = [];
  }

  get first() {
    return this.count ? this.ticks[0] : 0;
  }

  get last() {
    return this.count ? this.ticks[this.count - 1] : -1;
  }

  /** The first row at or after a tick.
   * @param {number} tick */
  rowAt(tick) {
    let low = 0, high = this.count;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.ticks[middle] < tick) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** From and before which row.
   * @param {Pair} range ticks @returns {Pair} */
  rowsIn([from, until]) {
    return [this.rowAt(from), this.rowAt(Math.floor(until) + 1)];
  }

  /** @param {string} path @param {Pair} range */
  valuesIn(path, range) {
    return (this.columns.get(path) || new Float64Array()).subarray(...this.rowsIn(range));
  }

  /** NaN for a tick that it lacks.
   * @param {string} path @param {number} tick */
  valueAt(path, tick) {
    const values = this.valuesIn(path, [Math.round(tick), Math.round(tick)]);
    return values.length ? values[0] : NaN;
  }

  /** @param {Pair} range */
  missingIn(range) {
    const [from, until] = this.rowsIn(range);
    return until > from ? this.ticks[until - 1] - this.ticks[from] + 1 - (until - from) : 0;
  }

  /** @param {string} path */
  column(path) {
    const column = this.columns.get(path) || new Float64Array(this.ticks.length).fill(NaN);
    this.columns.set(path, column);
    return column;
  }

  /** @param {string[]} paths all its columns @param {Samples} samples of later ticks */
  append(paths, {rows, marks}) {
    const width = paths.length + 1, total = rows.length / width;
    const fresh = Math.min(total, this.kept);
    const arrays = [this.ticks, ...paths.map((path) => this.column(path))];
    if (this.count + fresh > this.ticks.length) {
      const dropped = this.count + fresh - this.kept;
      arrays.forEach((array) => array.copyWithin(0, dropped, this.count));
      this.count -= dropped;
    }
    arrays.forEach((array, column) => {
      for (let row = 0; row < fresh; row++) {
        array[this.count + row] = rows[(total - fresh + row) * width + column];
      }
    });
    this.count += fresh;
    if (marks.length) this.marks = [...this.marks, ...marks].slice(-MAX_MARKS);
  }

  /** Adds columns for the ticks that it has.
   * @param {string[]} paths @param {Float64Array} rows */
  backfill(paths, rows) {
    const columns = paths.map((path) => this.column(path));
    for (let at = 0; at < rows.length; at += paths.length + 1) {
      const row = this.rowAt(rows[at]);
      if (row < this.count && this.ticks[row] === rows[at]) {
        columns.forEach((column, index) => column[row] = rows[at + 1 + index]);
      }
    }
  }

  /**
   * Rows of the tick and the signals, for a plot that is `slices` wide. Each slice keeps its lowest
   * and highest value, so a peak of one tick shows. A row of NaN breaks the line at a gap.
   * @param {string[]} paths @param {Pair} range @param {number} slices
   */
  thinned(paths, range, slices) {
    const [from, until] = this.rowsIn([range[0] - 1, range[1] + 1]);
    const size = Math.max(1, Math.ceil((range[1] - range[0]) / slices));
    const columns = paths.map((path) => this.columns.get(path));
    const rows = [];
    for (let start = from, end; start < until; start = end) {
      const tick = this.ticks[start];
      if (start > from && tick - this.ticks[start - 1] > size) {
        rows.push([tick - 0.5, ...paths.map(() => NaN)]);
      }
      // Slices begin at whole multiples, so that a scrolling trace does not shimmer.
      end = Math.min(until, this.rowAt((Math.floor(tick / size) + 1) * size));
      const early = [tick], late = [this.ticks[end - 1]];
      for (const column of columns) {
        const [one, other] = column ? extremes(column, start, end) : [NaN, NaN];
        early.push(one);
        late.push(other);
      }
      rows.push(early);
      if (end - start > 1) rows.push(late);
    }
    return rows;
  }

  /** As `admitctl record` writes it.
   * @param {string[]} paths @param {Pair} range */
  csv(paths, range) {
    const [from, until] = this.rowsIn(range);
    const columns = paths.map((path) => this.valuesIn(path, range));
    // A spreadsheet would run a name that starts with a minus sign.
    const lines = [['time', ...paths.map((path) => path.replace(/^-/, "'-"))].join()];
    for (let row = 0; row < until - from; row++) {
      const time = (this.ticks[from + row] - this.ticks[from]) * this.period;
      lines.push([Number(time.toPrecision(15)), ...columns.map((column) =>
        Number.isFinite(column[row]) ? column[row] : 'nan')].join());
    }
    return `${lines.join('\n')}\n`;
  }
}

/** The least and the greatest finite value, in the order in which they come.
 * @param {Float64Array} values @returns {Pair} */
export function extremes(values, start = 0, end = values.length) {
  let least = Infinity, most = -Infinity, rises = true;
  for (let row = start; row < end; row++) {
    const value = values[row];
    if (!Number.isFinite(value)) continue;
    if (value < least) {
      least = value;
      rises = false;
    }
    if (value > most) {
      most = value;
      rises = true;
    }
  }
  if (least > most) return [NaN, NaN];
  return rises ? [least, most] : [most, least];
}
