// The list of flight records.

import {getJson, reasonOf, repeat} from './api.js';
import {button, card, fill, h, setText, table} from './dom.js';
import {number} from './format.js';
import {link} from './link.js';

const LOOK_MS = 1000;

/** @typedef {{name: string, bytes: number, time: number}} FlightRecord */

/** @param {import('./scope.js').Scope} scope @returns {View} */
export function recordsView(scope) {
  const list = h('div');
  const listTrouble = h('p', {class: 'bad'}), openTrouble = h('p', {class: 'bad', role: 'alert'});
  let stop = () => {}, listed = '';

  /** @param {string} name */
  async function open(name) {
    try {
      await scope.openRecord(name);
      location.hash = '#scope';
    } catch (error) {
      setText(openTrouble, reasonOf(error));
    }
  }

  /** @param {FlightRecord} record */
  function row({name, bytes, time}) {
    const [, unit, code] = name.match(/^flight-\d+-(.*)-fault(\d+)\.rec$/) || [];
    const fault = link.schema && link.schema.faults[Number(code)];
    return [name, new Date(time * 1000).toLocaleString(), unit, fault && `${code}, ${fault}`,
      `${number(bytes / 1e6, 2)} MB`,
      button('Open', () => open(name), {'aria-label': `Open ${name}`})];
  }

  async function look() {
    /** @type {FlightRecord[]} */
    const records = await getJson('flights');
    records.sort((one, other) => other.name.localeCompare(one.name, 'en', {numeric: true}));
    setText(listTrouble, '');
    if (JSON.stringify(records) === listed) return;
    listed = JSON.stringify(records);
    fill(list, records.length
      ? table(['record', 'written', 'unit', 'fault', 'size', ''], records.map(row))
      : h('p', {class: 'muted'}, 'There are none. The daemon writes one after each fault.'));
  }

  return {
    element: h('div', {class: 'view scrolls', id: 'records'},
      card('Flight records', listTrouble, openTrouble, list)),
    show() {
      setText(openTrouble, '');
      stop = repeat(look, LOOK_MS, (reason) => setText(listTrouble, reason));
    },
    hide: () => stop(),
  };
}
