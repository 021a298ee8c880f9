// A table as a curve, whose points can be dragged, moved with the arrow keys, or typed.

import {button, fill, h, setText, setTraits, svg} from './dom.js';
import {clamp, itemsOf, keyOf, listOf, number, numberOf} from './format.js';

const WIDTH = 360, HEIGHT = 150;
const LEFT = 46, RIGHT = WIDTH - 18, TOP = 12, BOTTOM = HEIGHT - 20;
const MAX_POINTS = 64;

/** Room to drag into, but none below 0 for values that have none.
 * @param {number[]} values
 * @param {number} share @returns {Pair} */
function roomFor(values, share) {
  const least = Math.min(...values), most = Math.max(...values);
  const pad = share * (most - least || Math.abs(most) || 1);
  const low = least >= 0 ? Math.max(0, least - pad) : least - pad;
  const round = 20 * stepOf([low, most + pad]);
  return [Math.floor(low / round) * round, Math.ceil((most + pad) / round) * round];
}

/** A round step of about a hundredth of the range.
 * @param {Pair} range */
function stepOf([low, high]) {
  return 10 ** Math.round(Math.log10((high - low) / 100));
}

/** @param {number} value @param {Pair} from @param {Pair} to */
function rescale(value, from, to) {
  return to[0] + (value - from[0]) / (from[1] - from[0]) * (to[1] - to[0]);
}

/** Where the line is: straight between the points, flat outside.
 * @param {number[][]} points @param {number} x */
function heightAt(points, x) {
  const next = points.findIndex(([at]) => at > x);
  if (next <= 0) return points[next ? points.length - 1 : 0][1];
  const [one, other] = [points[next - 1], points[next]];
  return rescale(x, [one[0], other[0]], [one[1], other[1]]);
}

export class TableEditor {
  /** @param {Parameter} parameter @param {import('./draft.js').Draft} draft */
  constructor(parameter, draft) {
    this.path = parameter.path;
    this.draft = draft;
    /** @type {HTMLInputElement[][]} x and y of each point, as typed */
    this.cells = [];
    /** @type {SVGCircleElement[]} */
    this.handles = [];
    /** @type {Pair[]} of x and of y; they stand still during a drag */
    this.ranges = [[0, 1], [0, 1]];
    this.isDragging = false;
    this.shown = '';

    this.axes = svg('g');
    this.runningLine = svg('polyline', {class: 'running'});
    this.line = svg('polyline', {class: 'line'});
    this.dot = svg('circle', {class: 'operating', r: 5, visibility: 'hidden'});
    this.grips = svg('g');
    this.plot = svg('svg', {viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: 'curve'},
      this.axes, this.runningLine, this.line, this.grips, this.dot);
    this.constant = h('span');
    this.rows = h('div', {class: 'points'});
    this.reading = h('span', {class: 'muted live operating-point'});
    this.add = button('Add a point', () => this.addPoint(), {class: 'quiet'});
    this.curve = h('div', {class: 'table'}, this.plot, this.rows);
    this.element = h('div', {},
      h('div', {class: 'bar'}, h('span', {class: 'name'}, keyOf(this.path)), this.constant,
        h('span', {}, parameter.unit), this.add, this.reading), this.curve);
  }

  /** @param {string} key @param {boolean} asItRuns */
  member(key, asItRuns = false) {
    const path = `${this.path}/${key}`;
    return asItRuns ? this.draft.runningValue(path) : this.draft.value(path);
  }

  /** @param {boolean} asItRuns */
  texts(asItRuns = false) {
    const xs = itemsOf(this.member('x', asItRuns));
    return itemsOf(this.member('y', asItRuns)).map((y, index) => [xs[index] || '', y]);
  }

  /** Those that are in use, and are numbers.
   * @param {boolean} asItRuns */
  points(asItRuns = false) {
    const count = Number(this.member('numPoints', asItRuns));
    return this.texts(asItRuns).slice(0, Number.isNaN(count) ? undefined : count)
      .map(([x, y]) => [numberOf(x || '0'), numberOf(y)])
      .filter((point) => point.every(Number.isFinite));
  }

  typed() {
    return this.cells.map((pair) => pair.map((cell) => cell.value));
  }

  /** @param {string[][]} texts @param {boolean} areTyped so that the cells hold them already */
  write(texts, areTyped = false) {
    const lone = texts.length === 1 ? texts[0].map((text) => text.trim()) : ['x', 'y'];
    const [x, y] = lone.map((text, column) =>
      text ? listOf(texts.map((row) => row[column])) : 'null');
    if (areTyped) this.shown = `${x} ${y}`;
    this.draft.edit({[`${this.path}/x`]: x, [`${this.path}/y`]: y});
  }

  addPoint() {
    const texts = this.typed(), [lastX, lastY] = texts[texts.length - 1];
    const x = numberOf(lastX) || 0, y = lastY || '0';
    const gap = texts.length > 1 ? x - numberOf(texts[texts.length - 2][0]) : 0;
    this.write([...texts.slice(0, -1), [String(x), y], [number(x + (gap || 0.1), 12), y]]);
  }

  /** It stays between its neighbours.
   * @param {number} index @param {number[]} place */
  movePoint(index, place) {
    const texts = this.typed(), steps = this.ranges.map(stepOf);
    const [x, y] = place.map((value, i) =>
      Math.round(clamp(value, ...this.ranges[i]) / steps[i]) * steps[i]);
    const isPast = (/** @type {number} */ side) =>
      texts[index + side] && side * (x - numberOf(texts[index + side][0])) > -steps[0] / 2;
    const keepsX = Number.isNaN(x) || isPast(-1) || isPast(1);
    const text = (/** @type {number} */ value) => String(Number(value.toPrecision(12)));
    texts[index] = [keepsX ? texts[index][0] : text(x),
      Number.isNaN(y) ? texts[index][1] : text(y)];
    this.write(texts);
  }

  /** @param {number} index */
  makeHandle(index) {
    /** @type {Record<string, number[]>} NaN leaves that coordinate as it is */
    const nudges = {ArrowLeft: [-1, NaN], ArrowRight: [1, NaN], ArrowDown: [NaN, -1],
      ArrowUp: [NaN, 1]};
    const handle = svg('circle', {
      class: 'handle', r: 6, tabindex: 0, 'aria-label': `Point ${index + 1}; the arrows move it`,
      onpointerdown: (/** @type {PointerEvent} */ event) => {
        handle.setPointerCapture(event.pointerId);
        this.isDragging = true;
      },
      onpointermove: (/** @type {PointerEvent} */ event) => {
        const screen = this.plot.getScreenCTM();
        if (!this.isDragging || !screen) return;
        const {x, y} = new DOMPoint(event.clientX, event.clientY).matrixTransform(screen.inverse());
        this.movePoint(index, [rescale(x, [LEFT, RIGHT], this.ranges[0]),
          rescale(y, [BOTTOM, TOP], this.ranges[1])]);
      },
      onlostpointercapture: () => {
        this.isDragging = false;
        this.drawCurve();
      },
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (!nudges[event.key]) return;
        event.preventDefault();
        this.movePoint(index, this.typed()[index].map((text, i) =>
          numberOf(text) + nudges[event.key][i] * stepOf(this.ranges[i])));
      },
    });
    return handle;
  }

  /** @param {number} count of points */
  buildCells(count) {
    const cell = (/** @type {string} */ name) => h('input', {
      'aria-label': `${this.path} ${name}`, autocomplete: 'off', placeholder: 'not set',
      oninput: () => this.write(this.typed(), true)});
    this.cells = Array.from({length: count}, (_, i) => [cell(`x${i + 1}`), cell(`y${i + 1}`)]);
    this.handles = this.cells.map((_, index) => this.makeHandle(index));
    fill(this.grips, ...this.handles);
    fill(this.rows, ...['x', 'y', ''].map((name) => h('span', {class: 'muted'}, name)),
      ...this.cells.flatMap((pair, index) => [...pair,
        button('×', () => this.write(this.typed().filter((_, other) => other !== index)),
          {class: 'quiet', 'aria-label': `Remove point ${index + 1}`})]));
    fill(this.constant, count === 1 && this.cells[0][1]);
    this.curve.hidden = count === 1;
    this.add.disabled = count >= MAX_POINTS;
  }

  refresh() {
    const wanted = `${this.member('x')} ${this.member('y')}`;
    if (wanted !== this.shown) {
      const texts = this.texts().length ? this.texts() : [['', '']];
      if (texts.length !== this.cells.length) this.buildCells(texts.length);
      this.cells.forEach((pair, index) => pair.forEach((cell, i) => cell.value = texts[index][i]));
      this.shown = wanted;
    }
    if (!this.curve.hidden) this.drawCurve();
  }

  /** @param {number[]} point */
  place([x, y]) {
    return {cx: clamp(rescale(x, this.ranges[0], [LEFT, RIGHT]), LEFT, RIGHT),
      cy: rescale(y, this.ranges[1], [BOTTOM, TOP])};
  }

  drawCurve() {
    const points = this.points(), running = this.points(true), all = [...points, ...running];
    if (!this.isDragging && all.length) {
      this.ranges = [roomFor(all.map(([x]) => x), 0.15), roomFor(all.map(([, y]) => y), 0.3)];
    }
    const lineOf = (/** @type {number[][]} */ some) => some.length
      ? [[-Infinity, some[0][1]], ...some, [Infinity, some[some.length - 1][1]]]
        .map((point) => Object.values(this.place(point)).join()).join(' ') : '';
    setTraits(this.line, {points: lineOf(points)});
    setTraits(this.runningLine, {points: lineOf(running)});
    this.typed().forEach((texts, index) => {
      const point = texts.map(numberOf), isSound = point.every(Number.isFinite);
      setTraits(this.handles[index],
        {visibility: isSound ? 'visible' : 'hidden', ...isSound ? this.place(point) : {}});
    });
    fill(this.axes, ...[0, 0.5, 1].flatMap((share) => {
      const point = this.ranges.map((range) => rescale(share, [0, 1], range));
      const {cx, cy} = this.place(point);
      return [svg('path', {class: 'grid', d: `M${LEFT},${cy}H${RIGHT}M${cx},${TOP}V${BOTTOM}`}),
        svg('text', {x: LEFT - 6, y: cy + 4, 'text-anchor': 'end'}, number(point[1], 3)),
        svg('text', {x: cx, y: HEIGHT - 4, 'text-anchor': 'middle'}, number(point[0], 3))];
    }));
  }

  /** Shows where the running table is being read.
   * @param {number} input NaN if it is not known */
  operateAt(input) {
    const points = this.curve.hidden ? [] : this.points(true);
    const x = this.member('symmetric', true) === 'true' ? Math.abs(input) : input;
    const isKnown = points.length > 0 && !Number.isNaN(x), y = isKnown ? heightAt(points, x) : NaN;
    setTraits(this.dot, {visibility: isKnown ? 'visible' : 'hidden',
      ...isKnown ? this.place([x, y]) : {}});
    setText(this.reading, isKnown ? `now ${number(y)} at ${number(x, 3)}` : '');
  }
}
