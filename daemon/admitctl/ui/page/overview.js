// Each unit's state in words, its commands, the devices, and the tick's timing.

import {getText, reasonOf} from './api.js';
import {ask, button, card, fill, h, refill, setText, table} from './dom.js';
import {UNKNOWN, duration, number} from './format.js';
import {link, mayChange, on, unitsIn} from './link.js';

/** @type {Record<string, string>} */
const STATE_WORDS = {
  waiting: 'It has not started. It needs run from its source, and a start position.',
  running: 'It follows its inputs.',
  stopping: 'It is braking to rest.',
  faulted: 'It holds its setpoint. Remove the cause, and then press Clear.',
  idle: 'It holds its setpoint until its source sets run.',
};

const COMMANDS = [
  {name: 'tare', label: 'Tare', risk: 'The force that acts now becomes the zero. Take your ' +
    'hands off first, or the machine will move when you let go.'},
  {name: 'reset', label: 'Reset', risk: 'The setpoint jumps to the reference position. If the ' +
    'machine is not there, a drive that follows the setpoint will move.'},
  {name: 'clear', label: 'Clear', risk: 'If run is still set, the machine may move at once, and ' +
    'so may the rest of its group.'},
];

const TOLD_IN_WORDS = ['name', 'source', 'state', 'fault', 'faultText', 'warnings',
  'activePreset', 'presets'];

/** Whatever else the status holds, so that a new key shows by itself.
 * @param {unknown} value @returns {string} */
function inWords(value) {
  if (value === null) return UNKNOWN;
  if (typeof value === 'number') return number(Math.abs(value) < 1e-12 ? 0 : value);
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return value.map(inWords).join('\n');
  return Object.entries(Object(value)).map(([key, item]) => `${key} ${inWords(item)}`).join(', ');
}

/** @param {Record<string, unknown>} object @param {string[]} skipped */
function facts(object, skipped) {
  return table([], Object.entries(object)
    .filter(([key, value]) => value !== null && inWords(value) && !skipped.includes(key))
    .map(([key, value]) => [key, inWords(value)]));
}

/** @param {string} name */
function unitCard(name) {
  const badge = h('span'), about = h('span', {class: 'muted'});
  const words = h('div', {class: 'live words'}), values = h('div', {class: 'live facts'});
  const outcome = h('p', {role: 'status'});
  const buttons = COMMANDS.map((command) => button(command.label, async () => {
    if (!await ask(`${command.label} ${name}?`, command.risk, command.label)) return;
    try {
      setText(outcome, await getText(command.name, {unit: name}) || `${command.label}: accepted.`);
      outcome.className = 'muted';
    } catch (error) {
      setText(outcome, reasonOf(error));
      outcome.className = 'bad';
    }
  }));
  const element = h('section', {class: 'card', 'data-unit': name},
    h('div', {class: 'bar'}, h('h2', {}, name), badge, about, ...buttons), outcome, words, values);

  /** @param {{kind: string, unit: UnitStatus} | undefined} entry */
  function update(entry) {
    buttons.forEach((command) => command.toggleAttribute('disabled', !mayChange()));
    setText(badge, entry ? entry.unit.state : 'unknown');
    badge.className = `badge ${badge.textContent}`;
    if (!entry) {
      fill(words);
      fill(values);
      return;
    }
    const {kind, unit} = entry;
    setText(about, `${kind}, source ${unit.source}`);
    refill(words, unit.fault > 0 && h('p', {class: 'bad'}, unit.faultText),
      h('p', {}, STATE_WORDS[unit.state]),
      ...unit.warnings.map(({text}) => h('p', {class: 'warn'}, text)));
    refill(values, facts(unit, TOLD_IN_WORDS));
  }
  return {name, element, update};
}

/** @param {Status} status */
function timing(status) {
  const row = (/** @type {string} */ name, /** @type {Times} */ times) =>
    [name, ...[times.p50, times.p99, times.p999, times.max].map(duration)];
  const warning = (/** @type {boolean} */ holds, /** @type {string} */ text) =>
    holds && h('p', {class: 'warn'}, text);
  return [
    card('Tick',
      h('p', {}, `Every ${duration(status.period)} on the ${status.clock} clock: ` +
        `${status.ticks} ticks, ${status.missedTicks} missed.`),
      table(['', 'median', 'p99', 'p99.9', 'worst'],
        [row('lateness', status.lateness), row('compute time', status.computeTime)]),
      warning(!status.realtime, "It is not real-time. 'admitctl doctor' says what is missing.")),
    card('Daemon',
      facts({release: status.version, file: status.file, hash: status.hash,
        'values set': status.setValues}, []),
      warning(status.reloadRefused, "The file was refused, so the old tuning runs on. 'admitctl " +
        "reload' says why."),
      warning(!status.setValuesStored, 'The set values are not stored, so a restart may lose ' +
        'them. The log says why.')),
  ];
}

/** @param {Record<string, unknown>} device */
function deviceCard(device) {
  return card(`Device ${device.name}`,
    h('p', {class: device.cause ? 'bad' : ''},
      [device.state, device.cause].filter(Boolean).join(': ')),
    h('div', {class: 'facts'}, facts(device, ['name', 'state', 'cause'])));
}

/** @returns {View} */
export function overviewView() {
  const units = h('div', {class: 'cards'}), rest = h('div', {class: 'cards live'});
  const element = h('div', {class: 'view scrolls', id: 'overview'}, units, rest);
  /** @type {ReturnType<unitCard>[]} */
  let cards = [];

  function update() {
    if (element.hidden) return;
    const {status} = link;
    const entries = status ? unitsIn(status) : [];
    cards.forEach((one) => one.update(entries.find(({unit}) => unit.name === one.name)));
    refill(rest, ...status ? [...timing(status), ...(status.devices || []).map(deviceCard)] : []);
  }
  on('schema', () => {
    cards = link.schema ? link.schema.units.map(({name}) => unitCard(name)) : [];
    fill(units, ...cards.map((one) => one.element));
  });
  on('status', update);
  return {element, show: update, hide() {}};
}
