// The frame of the page: its tabs, the choice of unit, and the state of the link.

import {PATIENCE_MS} from './api.js';
import {armView} from './arm.js';
import {diagramView} from './diagram.js';
import {fill, h, select, setOptions, setText} from './dom.js';
import {chooseUnit, chosenUnit, connect, link, on} from './link.js';
import {overviewView} from './overview.js';
import {recordsView} from './records.js';
import {Scope} from './scope.js';
import {tuningView} from './tuning.js';

const scope = new Scope();
/** @type {{id: string, label: string, view: View}[]} */
const tabs = [
  {id: 'overview', label: 'Overview', view: overviewView()},
  {id: 'scope', label: 'Scope', view: scope},
  {id: 'tuning', label: 'Tuning', view: tuningView()},
  {id: 'model', label: 'Model', view: diagramView()},
  {id: 'arm', label: 'Arm', view: armView()},
  {id: 'records', label: 'Flight records', view: recordsView(scope)},
];
const anchors = tabs.map(({id, label}) => h('a', {href: `#${id}`}, label));
const unitChoice = select('Unit', [], () => chooseUnit(unitChoice.value));
const state = h('span', {id: 'unit-state'});
const mode = h('span', {id: 'mode'});
const banner = h('div', {id: 'banner', role: 'alert'});
/** @type {View | null} */
let shown = null;
let lastTick = {count: NaN, at: 0};

function showTab() {
  const tab = tabs.find(({id}) => location.hash.split('?')[0] === `#${id}`) || tabs[0];
  tabs.forEach((other, index) => {
    other.view.element.hidden = other !== tab;
    anchors[index].setAttribute('aria-current', other === tab ? 'page' : 'false');
  });
  if (shown) shown.hide();
  shown = link.schema && tab.view;
  if (shown) shown.show();
}

function showLink() {
  const {status} = link;
  const chosen = chosenUnit();
  const word = chosen ? chosen.state : 'unknown';
  document.body.classList.toggle('stale', !status);
  document.title = status ? `admitd: ${link.unit} is ${word}` : 'admitd: no connection';
  setText(banner, status ? '' : `No connection, so nothing here is live: ${link.trouble}`);
  setText(state, word);
  state.className = `badge ${word}`;
  if (!status || status.ticks !== lastTick.count) {
    lastTick = {count: status ? status.ticks : NaN, at: performance.now()};
  }
  setText(mode, [performance.now() - lastTick.at > PATIENCE_MS && 'the tick stands still',
    chosen && chosen.activePreset && `preset ${chosen.presets[chosen.activePreset - 1]}`,
    status && link.readOnly && 'read-only'].filter(Boolean).join(', '));
}

on('schema', () => {
  setOptions(unitChoice, link.schema ? link.schema.units.map(({name}) => [name]) : []);
  unitChoice.value = link.unit;
  showTab();
});
on('unit', () => {
  unitChoice.value = link.unit;
  showLink();
  showTab();
});
on('status', showLink);
addEventListener('hashchange', showTab);

fill(document.body,
  h('header', {}, h('h1', {}, 'admitd'), h('nav', {}, ...anchors), mode,
    h('label', {}, 'Unit ', unitChoice), state),
  banner, h('main', {}, ...tabs.map(({view}) => view.element)));
showTab();
connect();
