// Vectors and frames, for drawing an arm. A frame is its x, y and z axes, and then its origin.

/** @typedef {Vec[]} Frame */

/** @type {Frame} */
export const BASE = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]];

/** a + factor · b
 * @param {Vec} a @param {number} factor @param {Vec} b */
export function step(a, factor, b) {
  return a.map((value, i) => value + factor * b[i]);
}

/** @param {Vec} a @param {Vec} b */
export function dot(a, b) {
  return a.reduce((sum, value, i) => sum + value * b[i], 0);
}

/** @param {Vec} a @param {Vec} b */
export function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** @param {Vec} a */
export function unit(a) {
  return a.map((value) => value / (Math.hypot(...a) || 1));
}

/** A direction of the frame's, in the outer axes.
 * @param {Frame} frame @param {Vec} a */
export function rotate(frame, a) {
  return a.reduce((sum, value, i) => step(sum, value, frame[i]), [0, 0, 0]);
}

/** @param {Frame} outer @param {Frame} inner @returns {Frame} */
export function compose(outer, inner) {
  return inner.map((a, i) => step(rotate(outer, a), Number(i === 3), outer[3]));
}

/** @param {Frame} frame @returns {Frame} */
export function inverse(frame) {
  const axes = [0, 1, 2].map((i) => frame.slice(0, 3).map((axis) => axis[i]));
  return [...axes, step([0, 0, 0], -1, rotate(axes, frame[3]))];
}

/** @param {Vec} axis of length 1 @param {number} angle @returns {Frame} */
export function turn(axis, angle) {
  return BASE.map((a) => step(step(a, Math.sin(angle), cross(axis, a)), 1 - Math.cos(angle),
    cross(axis, cross(axis, a))));
}

/** As URDF places a joint.
 * @param {Vec} xyz @param {Vec} rpy @returns {Frame} */
export function placement(xyz, rpy) {
  const turned = [2, 1, 0].map((i) => turn(BASE[i], rpy[i])).reduce(compose);
  return [...turned.slice(0, 3), xyz];
}

/** @param {Vec} position @param {Vec} quaternion x, y, z, w @returns {Frame} */
export function poseFrame(position, quaternion) {
  const axis = quaternion.slice(0, 3), angle = 2 * Math.atan2(Math.hypot(...axis), quaternion[3]);
  return [...turn(unit(axis), angle).slice(0, 3), position];
}

/** The shorter turn from one quaternion to another, as its axis times its angle.
 * @param {Vec} from @param {Vec} to */
export function turnBetween(from, to) {
  const [a, b] = [from.slice(0, 3), to.slice(0, 3)], cosine = dot(from, to);
  const sine = step(step(cross(a, b), from[3], b), -to[3], a);
  const angle = 2 * Math.atan2(Math.hypot(...sine), Math.abs(cosine));
  return step([0, 0, 0], cosine < 0 ? -angle : angle, unit(sine));
}

/**
 * @typedef {object} ChainEntry
 * @property {string} name
 * @property {string} type as in URDF
 * @property {Frame} origin
 * @property {Vec} axis
 */

/** The frame after each entry.
 * @param {ChainEntry[]} chain @param {number[]} positions of joints */
export function framesAlong(chain, positions) {
  let frame = BASE, joint = 0;
  return chain.map(({type, origin, axis}) => {
    const position = type === 'fixed' ? 0 : positions[joint++];
    frame = compose(compose(frame, origin), type === 'prismatic'
      ? placement(step([0, 0, 0], position, axis), [0, 0, 0]) : turn(axis, position));
    return frame;
  });
}
