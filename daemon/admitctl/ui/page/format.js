// Numbers as text, and the daemon's YAML values as numbers.

export const UNKNOWN = '–';

/** @param {number | undefined} value */
export function number(value, digits = 4) {
  if (value === undefined || Number.isNaN(value)) return UNKNOWN;
  if (!Number.isFinite(value)) return value > 0 ? '∞' : '-∞';
  if (Number.isInteger(value) && Math.abs(value) < 1e10) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-4 ? rounded.toExponential(1) : String(rounded);
}

/** @param {number | undefined} value @param {string} unit */
export function quantity(value, unit) {
  return unit && value !== undefined ? `${number(value)} ${unit}` : number(value);
}

/** @param {number} seconds */
export function duration(seconds) {
  const size = Math.abs(seconds);
  if (size >= 1 || size === 0) return `${number(seconds)} s`;
  return size >= 1e-3 ? `${number(seconds * 1e3)} ms` : `${number(seconds * 1e6, 3)} µs`;
}

/** The items of a value that is a list, one item, or null.
 * @param {string | undefined} yaml */
export function itemsOf(yaml) {
  if (!yaml || yaml === 'null') return [];
  return (yaml.match(/'(?:[^']|'')*'|[^\s,[\]]+/g) || []).map((item) =>
    item.startsWith("'") ? item.slice(1, -1).replace(/''/g, "'") : item);
}

/** NaN for what is not a number.
 * @param {string} text */
export function numberOf(text) {
  return text.trim() ? Number(text.replace('.inf', 'Infinity')) : NaN;
}

/** @param {string | undefined} yaml */
export function numbersOf(yaml) {
  return itemsOf(yaml).map(numberOf);
}

/** An item such as 1,5 is quoted, so that the daemon refuses it and never reads two.
 * @param {string[]} items */
export function listOf(items) {
  const safe = items.map((item) =>
    /^[\w.+-]+$/.test(item.trim()) ? item.trim() : `'${item.replace(/'/g, "''")}'`);
  return safe.length > 1 ? `[${safe.join(', ')}]` : safe[0] || 'null';
}

/** @param {string} path */
export function keyOf(path) {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {string} path */
export function parentOf(path) {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** Whether each word of a search is in the text.
 * @param {string} text @param {string} search */
export function matches(text, search) {
  return search.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}
