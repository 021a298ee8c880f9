// The arm view: its links and workspace from the configuration, its pose from the live signals.

import {ArmScene, wallCorners} from './arm_scene.js';
import {card, fill, h, refill, setText, table} from './dom.js';
import {itemsOf, number, numbersOf, quantity} from './format.js';
import {BASE, framesAlong, inverse, placement, poseFrame, rotate, unit} from './geometry.js';
import {XYZ} from './kinds.js';
import {fetchParameters, link, on, signalsOf, watchValues} from './link.js';

/** A joint is near a limit within this share of its travel. */
const NEAR_SHARE = 0.1;
const JOINT_COLOURS = {free: '#4c8fdd', near: '#e0a100', held: '#e03131'};

/** @param {string} name @param {Map<string, Parameter>} parameters */
function describeArm(name, parameters) {
  const yaml = (/** @type {string} */ path) => (parameters.get(`${name}/${path}`) || {}).value;
  /** One number stands for all, and none for `omitted`. */
  const at = (/** @type {string} */ path, /** @type {number} */ index, omitted = 0) => {
    const numbers = numbersOf(yaml(path));
    return numbers.length ? numbers[numbers.length > 1 ? index : 0] : omitted;
  };
  const vector = (/** @type {string} */ path, omitted = 0) =>
    XYZ.map((_, i) => at(path, i, omitted));
  const items = (/** @type {string} */ list, /** @type {string} */ key) => {
    const paths = [];
    while (yaml(`${list}/${paths.length + 1}/${key}`)) paths.push(`${list}/${paths.length + 1}`);
    return paths;
  };

  const chain = items('chain', 'type').map((path) => {
    const origin = placement(vector(`${path}/xyz`), vector(`${path}/rpy`));
    return {path, name: itemsOf(yaml(`${path}/name`)).join(' '), type: yaml(`${path}/type`) || '',
      origin: yaml(`${path}/reversed`) === 'true' ? inverse(origin) : origin,
      axis: yaml(`${path}/axis`) === 'null' ? BASE[0] : unit(vector(`${path}/axis`))};
  });
  const joints = chain.filter(({type}) => type !== 'fixed').map((entry, index) => ({
    entry,
    unit: entry.type === 'prismatic' ? 'm' : 'rad',
    lower: Math.max(at(`${entry.path}/lower`, 0, -Infinity),
      at('joints/minPosition', index, -Infinity)),
    upper: Math.min(at(`${entry.path}/upper`, 0, Infinity),
      at('joints/maxPosition', index, Infinity)),
  }));
  const length = chain.reduce((sum, {origin}) => sum + Math.hypot(...origin[3]), 0);
  const reach = length + Math.hypot(...vector('tool/xyz')) > 0.2
    ? 0.85 * (length + Math.hypot(...vector('tool/xyz'))) : 1;
  const halfSpaces = items('workspace/halfSpaces', 'normal').map((path) =>
    ({point: vector(`${path}/point`), normal: vector(`${path}/normal`)}));
  return {chain, joints, reach, walls: wallCorners(vector('workspace/min', -Infinity),
    vector('workspace/max', Infinity), halfSpaces, reach)};
}

/** @typedef {ReturnType<describeArm>} Arm */

/** @param {Arm} arm @param {Record<string, number>} values */
function jointStates({joints}, values) {
  return joints.map((joint, index) => {
    const position = values[`joint${index + 1}/outputPVA/position`];
    const room = Math.min(position - joint.lower, joint.upper - position);
    const travel = joint.upper - joint.lower;
    /** @type {keyof JOINT_COLOURS} */
    const state = values.heldByJoints >> index & 1 ? 'held'
      : room < NEAR_SHARE * (Number.isFinite(travel) ? travel : 1) ? 'near' : 'free';
    return {...joint, position, room, state, share: (position - joint.lower) / travel};
  });
}

/** @param {Arm} arm @param {Record<string, number>} values
 * @returns {import('./arm_scene.js').Scene} */
export function sceneOf(arm, values) {
  const vector = (/** @type {string} */ start) => XYZ.map((axis) => values[start + axis]);
  const states = jointStates(arm, values);
  const frames = framesAlong(arm.chain, states.map(({position}) => position));
  return {
    reach: arm.reach,
    bones: frames.length ? [BASE, ...frames].map((frame) => frame[3]) : [],
    joints: states.map(({entry, state}) => {
      const frame = frames[arm.chain.indexOf(entry)];
      return {at: frame[3], axis: rotate(frame, entry.axis), colour: JOINT_COLOURS[state]};
    }),
    tool: poseFrame(vector('pose/'), [...vector('pose/q'), values['pose/qw']]),
    force: vector('sensedWrench/f'),
    torque: vector('sensedWrench/t'),
    walls: arm.walls.map((corners, bit) =>
      ({corners, holds: Boolean(values.heldByWalls >> bit & 1)})),
  };
}

/** @param {ReturnType<jointStates>[0]} joint @param {number} index */
function jointRow({entry, unit: measure, lower, upper, position, room, state, share}, index) {
  const needle = h('span');
  needle.style.left = `${100 * Math.max(0, Math.min(1, share))}%`;
  const words = state === 'held' ? 'held by its limit'
    : Number.isFinite(room) ? `${number(room, 3)} ${measure} to its limit` : 'no limit';
  return h('div', {class: `joint ${state}`},
    h('p', {}, h('span', {}, `${index + 1} ${entry.name}`),
      h('b', {}, quantity(position, measure))),
    h('div', {class: 'gauge'}, Number.isFinite(share) && needle),
    h('p', {class: 'muted'}, ...[number(lower, 3), words, number(upper, 3)]
      .map((text) => h('span', {}, text))));
}

/** @param {Record<string, number>} values */
function toolFacts(values) {
  const row = (/** @type {string} */ name, /** @type {string} */ start) =>
    [name, ...XYZ.map((axis) => values[start + axis].toFixed(3).replace('-0.000', '0.000'))];
  return [table(['', ...XYZ], [row('position, m', 'pose/'), row('velocity, m/s', 'twist/'),
    row('force, N', 'sensedWrench/f'), row('torque, N m', 'sensedWrench/t')]),
  values.heldByWalls > 0 && h('p', {class: 'warn'}, 'A wall of the workspace holds it back.'),
  values.heldBySingularity > 0 && h('p', {class: 'warn'}, 'A singularity holds it back.')];
}

/** @param {string} name */
export async function fetchArm(name) {
  return describeArm(name, await fetchParameters(name));
}

/** @returns {View} */
export function armView() {
  const scene = new ArmScene(), note = h('p', {class: 'muted'});
  const joints = h('div', {id: 'joints'}), tool = h('div');
  const jointCard = card('Joints', joints);
  const element = h('div', {class: 'view', id: 'arm'},
    h('div', {class: 'card stage'}, note, scene.canvas),
    h('div', {class: 'review'}, card('Tool point', tool), jointCard));
  let name = '', stop = () => {};
  /** @type {Arm | null} */
  let arm = null;

  async function describe() {
    const wanted = name, described = wanted ? await fetchArm(wanted).catch(() => null) : null;
    if (wanted === name) arm = described;
  }

  /** @param {Live | null} live */
  function draw(live) {
    // Until it has started it has no setpoint, and zeros would show it where it is not.
    const values = live && live.values.state > 0 ? live.values : null;
    setText(note, !name ? 'This configuration has no arm.' : live && !values
      ? `${name} is waiting, and has no setpoint yet.` : `${name}: drag to turn the view.`);
    scene.draw(arm && values && sceneOf(arm, values));
    jointCard.hidden = !arm || !arm.joints.length;
    fill(joints, ...arm && values ? jointStates(arm, values).map(jointRow) : []);
    refill(tool, ...values ? toolFacts(values) : []);
  }

  on('retune', () => element.hidden || describe());
  return {
    element,
    show() {
      const names = [link.unit, ...link.schema ? link.schema.units.map((one) => one.name) : []];
      name = names.find((one) => signalsOf(link.schema, one).has('pose/qw')) || '';
      arm = null;
      draw(null);
      describe();
      if (name) stop = watchValues(name, draw);
    },
    hide: () => stop(),
  };
}
