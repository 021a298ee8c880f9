// One plot, drawn by dygraphs. That library writes its labels as markup, so it is given no name
// from a configuration: legends and titles are ours.

import {h, refill, swatch} from './dom.js';
import {clamp, number} from './format.js';

const COLOURS = ['#1f77d0', '#e8590c', '#2b9348', '#c2298a', '#8a5cf0', '#0c9aa8', '#b08500',
  '#7a8494'];
const GRID = 'rgba(128, 138, 154, 0.25)';
const Y_AXIS_WIDTH = 62;

// Its legend writes inline styles, which the page's security policy forbids.
Dygraph.PLUGINS.splice(0, Infinity, Dygraph.Plugins.Axes, Dygraph.Plugins.Grid);

/** @param {number} index */
export function colourOf(index) {
  return COLOURS[index % COLOURS.length];
}

/**
 * @typedef {object} Drawing
 * @property {string} title the unit of the y axis
 * @property {{name: string, colour: string, isDashed?: boolean}[]} series
 * @property {number[][]} rows x, and a value for each of the series
 * @property {Pair} xRange
 * @property {Pair} [yRange] by default, that of the rows
 * @property {string} xUnit
 * @property {boolean} [isLogarithmic] in y
 * @property {string[]} [words] for the whole values of y
 * @property {(pen: CanvasRenderingContext2D, area: PlotArea, graph: Dygraph) => void} [underlay]
 */

/** A flat line gets some room, and rounding noise is not blown up.
 * @param {number[][]} rows */
function paddedRange(rows) {
  let least = Infinity, most = -Infinity;
  for (const row of rows) {
    for (let column = 1; column < row.length; column++) {
      if (row[column] < least) least = row[column];
      if (row[column] > most) most = row[column];
    }
  }
  if (least > most) return [-1, 1];
  const pad = Math.max((most - least) * 0.08, Math.abs(most) * 1e-4, 1e-6);
  return least === most ? [least - 0.5, most + 0.5] : [least - pad, most + pad];
}

/** @param {Drawing} drawing @param {number} height in pixels */
function optionsFor({series, rows, xRange, yRange, xUnit, isLogarithmic, words, underlay}, height) {
  const labels = series.map((_, index) => `s${index}`);
  const yLabel = (/** @type {number} */ y) =>
    words ? words[y] || '' : number(Math.abs(y) < 1e-14 ? 0 : y, 6);
  const isLog = Boolean(isLogarithmic) && rows.some((row) => row.slice(1).some((y) => y > 0));
  return {
    file: rows.length ? rows : [[xRange[0], ...series.map(() => NaN)]],
    labels: ['x', ...labels],
    colors: series.map(({colour}) => colour),
    series: Object.fromEntries(series.map(({isDashed}, index) =>
      [labels[index], {strokePattern: isDashed ? [6, 4] : null}])),
    dateWindow: xRange,
    valueRange: isLog ? [null, null] : paddedRange(yRange ? [[0, ...yRange]] : rows),
    logscale: isLog,
    underlayCallback: underlay || null,
    axes: {
      x: {axisLabelWidth: 70, pixelsPerLabel: 80, axisLabelFormatter:
        (/** @type {number} */ x) => `${number(Math.abs(x) < 1e-12 ? 0 : x, 6)} ${xUnit}`},
      y: {axisLabelWidth: Y_AXIS_WIDTH, pixelsPerLabel: clamp(height / 9, 17, 40),
        axisLabelFormatter: yLabel},
    },
  };
}

export class Chart {
  constructor() {
    this.legend = h('div', {class: 'legend'});
    this.surface = h('div', {class: 'surface'});
    this.element = h('div', {class: 'chart'}, this.legend,
      h('div', {class: 'frame'}, this.surface));
    /** @type {Dygraph | null} */
    this.graph = null;
    this.observer = new ResizeObserver(() => {
      if (this.graph && this.surface.clientWidth) this.graph.resize();
    });
    this.observer.observe(this.surface);
  }

  /** @param {Drawing} drawing */
  draw(drawing) {
    refill(this.legend, h('b', {}, drawing.title),
      ...drawing.series.map(({name, colour}) => name && h('span', {}, swatch(colour), name)));
    const options = optionsFor(drawing, this.surface.clientHeight);
    if (this.graph) {
      this.graph.updateOptions(options);
    } else if (this.surface.clientWidth) {
      this.graph = new Dygraph(this.surface, options.file, {
        ...options, interactionModel: {}, drawHighlightPointCallback() {},
        strokeWidth: 1.4, gridLineColor: GRID, axisLineColor: GRID, axisLabelFontSize: 11,
        rightGap: 8,
      });
    }
  }

  destroy() {
    this.observer.disconnect();
    if (this.graph) this.graph.destroy();
    this.element.remove();
  }
}

/** Plots on top of each other, as many as there are drawings. */
export class ChartStack {
  constructor() {
    this.element = h('div', {class: 'stack'});
    /** @type {Chart[]} */
    this.charts = [];
  }

  /** @param {Drawing[]} drawings */
  draw(drawings) {
    this.charts.splice(drawings.length).forEach((chart) => chart.destroy());
    while (this.charts.length < drawings.length) {
      const chart = new Chart();
      this.charts.push(chart);
      this.element.append(chart.element);
    }
    drawings.forEach((drawing, index) => this.charts[index].draw(drawing));
  }

  /** Where the x axis lies on the screen: its left end and its length.
   * @returns {Pair} */
  span() {
    const chart = this.charts[0];
    if (!chart || !chart.graph) return [0, 1];
    const area = chart.graph.getArea();
    return [chart.surface.getBoundingClientRect().left + area.x, area.w];
  }
}
