// What is known of the daemon, which all views share, and whether it is still true.

import {getJson, repeat} from './api.js';

const STATUS_MS = 200;
const VALUES_MS = 50;

/** @typedef {'status' | 'schema' | 'retune' | 'unit'} Topic */

export const link = {
  /** @type {Status | null} null while the daemon cannot be reached */
  status: null,
  /** @type {Schema | null} */
  schema: null,
  trouble: 'connecting',
  readOnly: true,
  /** The name of the unit that is being looked at. */
  unit: '',
};

const news = new EventTarget();

/** @param {Topic} topic @param {() => void} listener */
export function on(topic, listener) {
  news.addEventListener(topic, listener);
}

/** @param {Topic} topic */
function tell(topic) {
  news.dispatchEvent(new Event(topic));
}

/** @param {string} name */
export function chooseUnit(name) {
  link.unit = name;
  tell('unit');
}

export function mayChange() {
  return link.status !== null && !link.readOnly;
}

/** @param {Status} status */
export function unitsIn(status) {
  return status.kinds.flatMap(({name, key}) =>
    /** @type {UnitStatus[]} */ (status[key]).map((unit) => ({kind: name, unit})));
}

/** The status of the unit that is being looked at, if it is known. */
export function chosenUnit() {
  const entry = link.status && unitsIn(link.status).find(({unit}) => unit.name === link.unit);
  return entry ? entry.unit : null;
}

/** By their paths below the unit.
 * @param {Schema | null} schema @param {string} name */
export function signalsOf(schema, name) {
  const unit = schema && schema.units.find((candidate) => candidate.name === name);
  const signals = schema && unit ? unit.slots.map((slot) => schema.kinds[unit.kind][slot]) : [];
  return new Map(signals.map((signal) => [signal.path, signal]));
}

/** By their whole paths.
 * @param {Schema} schema */
export function allSignals(schema) {
  return new Map(schema.units.flatMap(({name}) => [...signalsOf(schema, name)].map(
    ([path, signal]) => /** @type {[string, Signal]} */ ([`${name}/${path}`, signal]))));
}

/** @param {string} unit empty for the daemon's own @returns {Promise<Map<string, Parameter>>} */
export async function fetchParameters(unit) {
  /** @type {Parameter[]} */
  const list = await getJson('parameters', {unit});
  return new Map(list.map((parameter) => [parameter.path, parameter]));
}

/** @param {string} unit @param {(live: Live | null) => void} take null while they are unknown */
export function watchValues(unit, take) {
  return repeat(async (isWanted) => {
    const live = await getJson('values', {unit});
    if (isWanted()) take(link.status && live);
  }, VALUES_MS, () => take(null));
}

export function connect() {
  let pid = 0;
  repeat(async () => {
    const last = link.status;
    /** @type {Status} */
    const status = await getJson('status');
    if (!last) link.readOnly = (await getJson('rights')).readOnly;
    if (status.pid !== pid) {
      /** @type {Schema} */
      const schema = await getJson('schema');
      link.schema = schema;
      pid = status.pid;
      if (!schema.units.some(({name}) => name === link.unit)) link.unit = schema.units[0].name;
      tell('schema');
    }
    link.status = status;
    tell('status');
    if (!last || last.pid !== pid || last.hash !== status.hash ||
        last.setValues !== status.setValues) tell('retune');
  }, STATUS_MS, (reason) => {
    link.status = null;
    link.trouble = reason;
    tell('status');
  });
}
