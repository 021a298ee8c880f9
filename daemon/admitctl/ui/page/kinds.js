// What the schema cannot say: which signals matter most, and what each table is read against.
// All of it goes by the signals that a unit has, so an unknown kind merely gets less.

import {itemsOf, keyOf, numbersOf, parentOf} from './format.js';
import {BASE, inverse, poseFrame, rotate, step, turnBetween} from './geometry.js';

export const POSITION = 'admittance/outputPVA/position';
export const VELOCITY = 'admittance/outputPVA/velocity';
export const XYZ = ['x', 'y', 'z'];
const DIRECTIONS = [...XYZ, 'rx', 'ry', 'rz'];

const FAVOURITES = [
  'admittance/sensedForce', VELOCITY, POSITION, 'actuator/demand', 'actuator/position',
  ...['sensedWrench/f', 'twist/', 'pose/'].flatMap((start) => XYZ.map((axis) => start + axis)),
];

/** What a scope shows at first.
 * @param {Map<string, Signal>} signals */
export function favourites(signals) {
  const known = FAVOURITES.filter((path) =>
    signals.has(path) && !(path === 'actuator/demand' && signals.has(POSITION)));
  return known.length ? known : [...signals.keys()].slice(-3);
}

/** The ways in which a simulated hand can push it.
 * @param {Map<string, Signal>} signals */
export function pushesOf(signals) {
  if (signals.has(VELOCITY)) {
    return [{name: 'along the axis', hand: 'hand', unit: 'N', shows: [VELOCITY, POSITION]}];
  }
  return signals.has('twist/x') ? [
    ...XYZ.map((axis) => ({name: `along ${axis}`, hand: `hand/f${axis}`, unit: 'N',
      shows: [`twist/${axis}`, `pose/${axis}`]})),
    ...XYZ.map((axis) => ({name: `about ${axis}`, hand: `hand/t${axis}`, unit: 'N m',
      shows: [`twist/r${axis}`]})),
  ] : [];
}

/**
 * An arm's tables go by the length of a vector in the directions of its frame that yield.
 * @param {Record<string, number>} values @param {(path: string) => string | undefined} valueOf
 */
function armTableInputs(values, valueOf) {
  const vector = (/** @type {string} */ start) => XYZ.map((axis) => values[start + axis]);
  const quaternion = (/** @type {string} */ name) => [...vector(`${name}/q`), values[`${name}/qw`]];
  const [pose, target] = [quaternion('pose'), quaternion('target')];
  const fromBase = valueOf('frame') === 'tool' ? inverse(poseFrame([0, 0, 0], pose)) : BASE;
  const free = itemsOf(valueOf('free'));
  const yields = DIRECTIONS.map((name, bit) =>
    (free.includes('all') || free.includes(name)) && !(values.contactDirections >> bit & 1));
  const length = (/** @type {Vec} */ inFrame, /** @type {number} */ first) =>
    Math.hypot(...inFrame.filter((_, i) => yields[first + i]));
  const speed = (/** @type {string} */ prefix, /** @type {number} */ first) => length(
    step(rotate(fromBase, vector(`twist/${prefix}`)), -1, vector(`jog/${prefix}`)), first);
  const deflection = (/** @type {Vec} */ inBase, /** @type {number} */ first) =>
    target.some(Boolean) ? length(rotate(fromBase, inBase), first) : 0;
  return {
    'translation/massLookup': values.actuatorVirtualMass,
    'rotation/massLookup': values.actuatorVirtualMass,
    'translation/dampingLookup': speed('', 0),
    'rotation/dampingLookup': speed('r', 3),
    'translation/stiffnessLookup': deflection(step(vector('pose/'), -1, vector('target/')), 0),
    'rotation/stiffnessLookup': deflection(turnBetween(target, pose), 3),
  };
}

/**
 * A table's usual input; NaN if it is not known.
 * @param {string} table its path below the unit @param {Record<string, number>} values
 * @param {(path: string) => string | undefined} valueOf a parameter of the tuning in use
 */
export function tableInput(table, values, valueOf) {
  const position = values[POSITION], velocity = values[VELOCITY];
  const end = (/** @type {string} */ key, /** @type {number} */ none) =>
    [...numbersOf(valueOf(`admittance/positionIntegrator/${key}`)), none][0];
  const below = position - end('outputMin', -Infinity);
  const above = end('outputMax', Infinity) - position;
  /** @type {Record<string, number>} */
  const inputs = {
    'sensor/loadLookup': position,
    'admittance/massLookup': values['admittance/actuatorVirtualMass'],
    'admittance/dampingLookup': velocity - values['admittance/inputPVA/velocity'],
    'admittance/velocityCoefficientLookup': velocity - values['admittance/inputPVA/velocity'],
    'admittance/stiffnessLookup': position - values['admittance/springReferencePosition'],
    'admittance/positionCoefficientLookup': position,
    'admittance/positionLimitLookup': Math.min(below, above),
    'admittance/velocityLimiterLookup': velocity < 0 ? below : above,
    ...'twist/x' in values ? armTableInputs(values, valueOf) : {},
  };
  // A preset's table is read against the same as the unit's own.
  return Number(inputs[`${keyOf(parentOf(table))}/${keyOf(table)}`]);
}

/** Name, value and unit, as the tick uses them now.
 * @param {Record<string, number>} values
 * @returns {[string, number, string][]} */
export function effectiveFeel(values) {
  const mass = values['admittance/massCoefficient'];
  const damping = values['admittance/dampingCoefficient'];
  return mass === undefined ? [] : [
    ['mass', mass, 'kg'], ['damping', damping, 'N s/m'],
    ['stiffness', values['admittance/stiffnessCoefficient'], 'N/m'],
    ['time constant', mass / damping, 's'],
  ];
}
