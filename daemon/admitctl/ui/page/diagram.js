// The model as blocks with live values. A block is lit while one of its clamps acts.

import {card, fill, h, refill, setText, svg} from './dom.js';
import {quantity} from './format.js';
import {POSITION, VELOCITY, XYZ} from './kinds.js';
import {link, signalsOf, watchValues} from './link.js';

const WIDTH = 196, HEIGHT = 112, ACROSS = 244, DOWN = 164, LINE = 19;

/**
 * @typedef {object} Block
 * @property {string} title
 * @property {Pair} at column and row
 * @property {Record<string, string>} shows signals by their labels; it needs the first to be drawn
 * @property {string[]} [clamps] names of warnings, or of signals that are not 0 while it holds back
 * @property {string[]} [feeds] titles of other blocks
 * @property {string} [orElse] the block that it feeds if the unit lacks those
 * @property {string} [keys] words that find its parameters
 */

/** @param {string} start @param {string} label */
const vector = (start, label) =>
  Object.fromEntries(XYZ.map((axis) => [label + axis, start + axis]));

/** @type {Block[]} */
const AXIS = [
  {title: 'Force in', at: [0, 0], feeds: ['Sensor'], clamps: ['badForce'], keys: 'supervision',
    shows: {measured: 'admittance/measuredTorque'}},
  {title: 'Sensor', at: [1, 0], feeds: ['Σ forces'], keys: 'sensor',
    shows: {sensed: 'admittance/sensedForce', tare: 'tareOffset'}},
  {title: 'Σ forces', at: [2, 0], feeds: ['÷ mass'], clamps: ['torqueLimiter'],
    keys: 'torqueLimiter',
    shows: {'net': 'admittance/accelerationTorque', 'opposing': 'admittance/outputTorque',
      'feed-forward': 'admittance/actuatorFeedForwardTorque'}},
  {title: '÷ mass', at: [3, 0], feeds: ['∫ velocity'], clamps: ['massFloor', 'accelerationLimit'],
    keys: 'mass',
    shows: {M: 'admittance/massCoefficient', a: 'admittance/outputPVA/acceleration'}},
  {title: '∫ velocity', at: [4, 0], feeds: ['∫ position', 'Damper'], clamps: ['velocityLimit'],
    keys: 'velocity', shows: {v: VELOCITY, jog: 'admittance/inputPVA/velocity'}},
  {title: '∫ position', at: [4, 2], feeds: ['Spring', 'Actuator'], clamps: ['positionLimit'],
    keys: 'position', shows: {x: POSITION, offset: 'admittance/inputPVA/position'}},
  {title: 'Damper', at: [3, 1], feeds: ['Σ forces'], clamps: ['damperLimit'], keys: 'damp',
    shows: {force: 'admittance/damperForce', D: 'admittance/dampingCoefficient',
      added: 'addedDamping'}},
  {title: 'Force target', at: [1, 1], feeds: ['Σ forces'], keys: 'force',
    shows: {'target': 'forceTarget', 'in contact': 'inContact'}},
  {title: 'Spring', at: [3, 2], feeds: ['Σ forces'], clamps: ['springLimit'], keys: 'spring',
    shows: {force: 'admittance/springForce', K: 'admittance/stiffnessCoefficient',
      anchor: 'admittance/springReferencePosition'}},
  {title: 'Actuator', at: [4, 3], clamps: ['rateLimit', 'deflectionLimit'], keys: 'actuator/',
    shows: {demand: 'actuator/demand', x: 'actuator/position', v: 'actuator/velocity'}},
];

/** @type {Block[]} */
const ARM = [
  {title: 'Wrench in', at: [0, 0], feeds: ['Less the payload'], clamps: ['badForce'],
    keys: 'sensor', shows: vector('measuredWrench/f', 'f')},
  {title: 'Less the payload', at: [1, 0], feeds: ['Translation', 'Rotation'], keys: 'payload',
    shows: {force: 'sensedForce', torque: 'sensedTorque'}},
  {title: 'Translation', at: [2, 0], feeds: ['Workspace'], keys: 'translation',
    clamps: ['velocityLimit', 'accelerationLimit', 'springLimit'], shows: vector('twist/', 'v')},
  {title: 'Rotation', at: [2, 1], feeds: ['Workspace'], keys: 'rotation',
    shows: vector('twist/r', 'ω')},
  {title: 'Workspace', at: [3, 0], feeds: ['Singularity'], orElse: 'Tool pose',
    clamps: ['heldByWalls'], keys: 'workspace', shows: {'wall bits': 'heldByWalls'}},
  {title: 'Singularity', at: [4, 0], feeds: ['Joints'], clamps: ['heldBySingularity'],
    keys: 'singularity', shows: {dexterity: 'dexterity'}},
  {title: 'Joints', at: [4, 1], feeds: ['Tool pose'], clamps: ['heldByJoints'], keys: 'joints',
    shows: {'joint bits': 'heldByJoints', 'lag': 'followingError'}},
  {title: 'Tool pose', at: [4, 2], keys: 'tool', shows: vector('pose/', '')},
];

/** From the side or the end of one block to the next, with at most one corner.
 * @param {Pair} from @param {Pair} to */
function wire([column, row], [toColumn, toRow]) {
  const across = Math.sign(toColumn - column), down = Math.sign(toRow - row);
  const x = column * ACROSS + WIDTH / 2, y = row * DOWN + HEIGHT / 2;
  const endX = toColumn * ACROSS + WIDTH / 2, endY = toRow * DOWN + HEIGHT / 2;
  const toSide = `H${endX - across * WIDTH / 2}`, toEnd = `V${endY - down * HEIGHT / 2}`;
  const route = !across ? toEnd : !down ? toSide
    : down > 0 ? `V${endY}${toSide}` : `H${endX}${toEnd}`;
  return svg('path', {class: 'wire', d: `M${x},${y}${route}`, 'marker-end': 'url(#tip)'});
}

/** @param {Block} block @param {Map<string, Signal>} signals */
function drawBlock({title, at, shows, clamps = [], keys = ''}, signals) {
  const rows = Object.entries(shows).filter(([, path]) => signals.has(path))
    .map(([label, path], index) => ({label, path, y: 44 + index * LINE,
      value: svg('text', {x: WIDTH - 10, y: 44 + index * LINE, class: 'value'})}));
  const lamp = svg('text', {x: 10, y: HEIGHT - 9, class: 'lamp'});
  const element = svg('a', {href: `#tuning?${keys}`, class: 'block', 'data-block': title},
    svg('g', {transform: `translate(${at[0] * ACROSS},${at[1] * DOWN})`},
      svg('rect', {width: WIDTH, height: HEIGHT, rx: 8}),
      svg('text', {x: 10, y: 22, class: 'title'}, title), lamp,
      ...rows.flatMap(({label, y, value}) =>
        [svg('text', {x: 10, y, class: 'label'}, label), value])));
  return {element, update(/** @type {Live} */ {values, warnings}) {
    const acting = clamps.filter((name) => warnings.includes(name) || values[name]);
    element.classList.toggle('lit', acting.length > 0);
    setText(lamp, acting.join(', '));
    for (const {path, value} of rows) {
      setText(value, quantity(values[path], (signals.get(path) || {unit: ''}).unit));
    }
  }};
}

/** @param {Block[]} blocks @param {SVGElement[]} drawn */
function picture(blocks, drawn) {
  /** @param {number} i @param {number} pitch @param {number} size */
  const edges = (i, pitch, size) => {
    const places = blocks.map(({at}) => at[i] * pitch), least = Math.min(...places);
    return [least - 4, Math.max(...places) - least + size + 8];
  };
  const [[x, width], [y, height]] = [edges(0, ACROSS, WIDTH), edges(1, DOWN, HEIGHT)];
  return svg('svg', {viewBox: [x, y, width, height].join(' '), width, class: 'diagram'},
    svg('marker', {id: 'tip', viewBox: '0 0 10 10', refX: 10, refY: 5, markerWidth: 6,
      markerHeight: 6, orient: 'auto'}, svg('path', {d: 'M0,0L10,5L0,10z'})),
    ...blocks.flatMap(({at, feeds = [], orElse}) => {
      const fed = blocks.filter(({title}) => feeds.includes(title));
      return (fed.length ? fed : blocks.filter(({title}) => title === orElse))
        .map((to) => wire(at, to.at));
    }),
    ...drawn);
}

/** @returns {View} */
export function diagramView() {
  const frame = h('div'), others = h('div', {class: 'bar'}), rest = h('div', {class: 'readings'});
  let stop = () => {};

  function show() {
    const signals = signalsOf(link.schema, link.unit);
    const blocks = (signals.has('twist/x') ? ARM : AXIS)
      .filter(({shows}) => signals.has(Object.values(shows)[0]));
    const drawn = blocks.map((block) => drawBlock(block, signals));
    const placed = blocks.flatMap(({clamps = []}) => clamps);
    const readings = [...signals.values()].map((signal) => ({signal, value: h('b')}));
    fill(frame, blocks.length > 0 && picture(blocks, drawn.map(({element}) => element)));
    fill(rest, ...readings.map(({signal, value}) =>
      h('p', {title: signal.help || ''}, signal.path, value)));
    stop = watchValues(link.unit, (known) => {
      const live = known || {values: {}, warnings: []};
      drawn.forEach(({update}) => update(live));
      refill(others, ...live.warnings.filter((name) => !placed.includes(name))
        .map((name) => h('span', {class: 'badge stopping'}, name)));
      readings.forEach(({signal, value}) =>
        setText(value, quantity(live.values[signal.path], signal.unit)));
    });
  }
  return {
    element: h('div', {class: 'view scrolls', id: 'model'},
      card('Model', h('p', {class: 'muted'},
        'A block is lit while one of its clamps acts. Choose a block to tune it.'), frame, others),
      card('Every signal', rest)),
    show,
    hide: () => stop(),
  };
}
