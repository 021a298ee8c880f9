// What the schema cannot say: which signals matter most, and what each table is read against.
// All of it goes by the signals that a unit has, so an unknown kind merely gets less.

import {keyOf, numbersOf, parentOf} from './format.js';

export const POSITION = 'admittance/outputPVA/position';
export const VELOCITY = 'admittance/outputPVA/velocity';
export const XYZ = ['x', 'y', 'z'];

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
 * How far and by what angle an arm's tool is from its target; 0 with no target.
 * @param {Record<string, number>} values
 */
function deflection(values) {
  const [pose, target] = ['pose', 'target'].map(
    (name) => [...XYZ, 'w'].map((member) => values[`${name}/q${member}`]));
  const length = Math.hypot(...target);
  if (length === 0) return {distance: 0, angle: 0};
  const cosine = pose.reduce((sum, member, i) => sum + member * target[i], 0) / length;
  return {
    distance: Math.hypot(...XYZ.map((axis) => values[`pose/${axis}`] - values[`target/${axis}`])),
    angle: 2 * Math.acos(Math.min(1, Math.abs(cosine))),
  };
}

/**
 * A table's usual input; NaN if it is not known.
 * @param {string} table its path below the unit @param {Record<string, number>} values
 * @param {(path: string) => string | undefined} valueOf a parameter below the unit
 */
export function tableInput(table, values, valueOf) {
  const position = values[POSITION], velocity = values[VELOCITY];
  const end = (/** @type {string} */ key, /** @type {number} */ none) =>
    [...numbersOf(valueOf(`admittance/positionIntegrator/${key}`)), none][0];
  const below = position - end('outputMin', -Infinity);
  const above = end('outputMax', Infinity) - position;
  const size = (/** @type {string} */ start) =>
    Math.hypot(...XYZ.map((axis) => values[start + axis]));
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
    'translation/massLookup': values.actuatorVirtualMass,
    'rotation/massLookup': values.actuatorVirtualMass,
    'translation/dampingLookup': size('twist/'),
    'rotation/dampingLookup': size('twist/r'),
    'translation/stiffnessLookup': deflection(values).distance,
    'rotation/stiffnessLookup': deflection(values).angle,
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
