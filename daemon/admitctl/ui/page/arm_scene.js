// An arm in 3-D on a canvas, which can be turned by dragging or with the arrow keys.

import {h} from './dom.js';
import {clamp, number} from './format.js';
import {BASE, cross, dot, rotate, step, unit} from './geometry.js';

const AXIS_COLOURS = ['#e03131', '#2b9348', '#1f77d0'];
const COLOURS = {link: '#8894a7', outline: '#4d586a', grid: 'rgba(128, 138, 154, 0.3)',
  wall: '#0c9aa8', held: '#e03131', force: '#e8590c', torque: '#8a5cf0'};
/** An arrow has half its greatest length at these loads, in N and N m. */
const HALF_FORCE = 10, HALF_TORQUE = 1;

/**
 * @typedef {object} Scene
 * @property {number} reach the size of all of it, in m
 * @property {Vec[]} bones the points that the links join, from the base to the flange
 * @property {{at: Vec, axis: Vec, colour: string}[]} joints
 * @property {import('./geometry.js').Frame} tool
 * @property {Vec} force
 * @property {Vec} torque
 * @property {{corners: Vec[], holds: boolean}[]} walls
 */

/** The faces of a workspace, in the order of heldByWalls; an open side has no corners.
 * @param {Vec} min @param {Vec} max @param {{point: Vec, normal: Vec}[]} halfSpaces
 * @param {number} reach */
export function wallCorners(min, max, halfSpaces, reach) {
  const ends = [min, max].map((end) =>
    end.map((x) => Number.isFinite(x) ? x : Math.sign(x) * reach));
  const square = [[0, 0], [1, 0], [1, 1], [0, 1]];
  const box = [min, max].flatMap((end) => end.map((x, i) => !Number.isFinite(x) ? []
    : square.map((sides) => [0, 1, 2].map((k) => k === i ? x : ends[sides[(k - i + 2) % 3]][k]))));
  return [...box, ...halfSpaces.map(({point, normal}) => {
    const u = unit(cross(normal, BASE[Math.abs(unit(normal)[2]) > 0.9 ? 0 : 2]));
    const v = unit(cross(normal, u));
    return square.map(([a, b]) => step(step(point, (a - 0.5) * reach, u), (b - 0.5) * reach, v));
  })];
}

export class ArmScene {
  constructor() {
    this.yaw = -0.9;
    this.pitch = 0.42;
    this.zoom = 1;
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Record<string, number[]>} */
    const keys = {'ArrowLeft': [20, 0, 1], 'ArrowRight': [-20, 0, 1], 'ArrowUp': [0, -20, 1],
      'ArrowDown': [0, 20, 1], '+': [0, 0, 1.2], '-': [0, 0, 1 / 1.2]};
    let last = [0, 0];
    this.canvas = h('canvas', {
      'tabindex': 0, 'aria-label': 'The arm. The arrows turn the view, and + and - zoom.',
      onpointerdown: (/** @type {PointerEvent} */ event) => {
        this.canvas.setPointerCapture(event.pointerId);
        last = [event.clientX, event.clientY];
      },
      onpointermove: (/** @type {PointerEvent} */ {pointerId, clientX, clientY}) => {
        if (!this.canvas.hasPointerCapture(pointerId)) return;
        this.move([last[0] - clientX, clientY - last[1], 1]);
        last = [clientX, clientY];
      },
      onwheel: (/** @type {WheelEvent} */ event) => {
        event.preventDefault();
        this.move([0, 0, 2 ** (-event.deltaY / 500)]);
      },
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        this.move(keys[event.key]);
      },
    });
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
  }

  /** @param {number[]} by pixels across, pixels up, and a factor of zoom */
  move([across, up, zoom]) {
    this.yaw += across / 150;
    this.pitch = clamp(this.pitch + up / 150, -1.5, 1.5);
    this.zoom = clamp(this.zoom * zoom, 0.3, 6);
    this.draw(this.scene);
  }

  /** To pixels, and the distance toward the eye.
   * @param {Vec} point @param {number} reach */
  project(point, reach) {
    const {yaw, pitch} = this, {clientWidth: width, clientHeight: height} = this.canvas;
    const toEye = [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch),
      Math.sin(pitch)];
    const right = [-Math.sin(yaw), Math.cos(yaw), 0], from = step(point, -0.25 * reach, BASE[2]);
    const near = dot(from, toEye);
    const distance = Math.max(reach - near / 6, reach / 4);
    const scale = 0.55 * this.zoom * Math.min(width, height) / distance;
    return [width / 2 + scale * dot(from, right),
      height / 2 - scale * dot(from, cross(toEye, right)), near];
  }

  /** @param {Scene | null} scene null while nothing is known */
  draw(scene) {
    const {canvas, pen} = this;
    this.scene = scene;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    if (!scene) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = 'round';
    pen.font = 'bold 13px sans-serif';
    this.drawRoom(scene);
    this.drawLinks(scene);
    for (const frame of [BASE, scene.tool]) {
      AXIS_COLOURS.forEach((colour, i) =>
        this.arrow(scene, frame[3], rotate(frame, BASE[i]), 0.11, colour, 'xyz'[i]));
    }
    for (const [load, half, colour, name] of /** @type {const} */ ([
      [scene.force, HALF_FORCE, COLOURS.force, 'N'],
      [scene.torque, HALF_TORQUE, COLOURS.torque, 'N m']])) {
      const size = Math.hypot(...load);
      if (size < half / 20) continue;
      this.arrow(scene, scene.tool[3], unit(load), 0.6 * size / (size + half), colour,
        `${number(size, 2)} ${name}`);
    }
  }

  /** @param {Scene} scene @param {Vec[]} points @param {string} colour @param {number} width */
  stroke({reach}, points, colour, width) {
    const {pen} = this;
    pen.beginPath();
    points.map((point) => this.project(point, reach)).forEach(([x, y]) => pen.lineTo(x, y));
    pen.strokeStyle = pen.fillStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  }

  /** @param {Scene} scene @param {Vec} from @param {Vec} direction @param {number} share of reach
   * @param {string} colour @param {string} label */
  arrow(scene, from, direction, share, colour, label) {
    const {pen} = this, to = step(from, share * scene.reach, direction);
    const [[x0, y0], [x, y]] = [from, to].map((point) => this.project(point, scene.reach));
    const angle = Math.atan2(y - y0, x - x0);
    this.stroke(scene, [from, to], colour, 2.5);
    pen.beginPath();
    [[0, 4], [2.5, 8], [-2.5, 8]].forEach(([turned, length]) =>
      pen.lineTo(x + length * Math.cos(angle + turned), y + length * Math.sin(angle + turned)));
    pen.fill();
    pen.fillText(label, x + 8, y - 6);
  }

  /** @param {Scene} scene */
  drawRoom(scene) {
    const edge = 0.75 * scene.reach;
    for (let line = -5; line <= 5; line++) {
      const at = edge * line / 5;
      this.stroke(scene, [[at, -edge, 0], [at, edge, 0]], COLOURS.grid, 1);
      this.stroke(scene, [[-edge, at, 0], [edge, at, 0]], COLOURS.grid, 1);
    }
    for (const {corners, holds} of scene.walls.filter((wall) => wall.corners.length)) {
      this.stroke(scene, [...corners, corners[0]], holds ? COLOURS.held : COLOURS.wall, 1);
      this.pen.globalAlpha = holds ? 0.25 : 0.03;
      this.pen.fill();
      this.pen.globalAlpha = 1;
    }
  }

  /** The farthest first.
   * @param {Scene} scene */
  drawLinks(scene) {
    const {bones, joints, reach} = scene;
    const width = 0.024 * this.zoom * Math.min(this.canvas.clientWidth, this.canvas.clientHeight);
    const nearness = (/** @type {Vec[]} */ [a, b]) =>
      this.project(a, reach)[2] + this.project(b, reach)[2];
    const parts = [
      ...bones.slice(1).map((end, i) => ({ends: [bones[i], end], colour: COLOURS.link, width})),
      ...bones.slice(-1).map((end) =>
        ({ends: [end, scene.tool[3]], colour: COLOURS.link, width: width / 3})),
    ].sort((one, other) => nearness(one.ends) - nearness(other.ends));
    const hubs = joints.map(({at, axis, colour}) => ({colour, width: width * 1.1,
      ends: [-1, 1].map((side) => step(at, side * 0.018 * reach, axis))}))
      .sort((one, other) => nearness(one.ends) - nearness(other.ends));
    for (const part of [...parts, ...hubs]) {
      this.stroke(scene, part.ends, COLOURS.outline, part.width + 2);
      this.stroke(scene, part.ends, part.colour, part.width);
    }
  }
}
