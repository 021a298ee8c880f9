// The scope's other ways to show a stretch of time: one signal against another, spectra, figures.

import {h, swatch, table} from './dom.js';
import {duration, number} from './format.js';
import {colourIn, groupsOf, secondsAt, seriesOf, unitOf} from './panels.js';
import {amplitudes} from './spectrum.js';
import {extremes} from './trace.js';

/** @typedef {import('./panels.js').Sight} Sight */
/** @typedef {import('./chart.js').Drawing} Drawing */

const SPECTRUM_SLICES = 1024;
const DECADES_SHOWN = 6;

/** @param {Sight} sight @param {string} xPath @param {string} yPath @returns {Drawing[]} */
export function againstPanel(sight, xPath, yPath) {
  const xs = sight.trace.valuesIn(xPath, sight.range);
  const ys = sight.trace.valuesIn(yPath, sight.range);
  const [left, right] = extremes(xs).map((x) => x || 0).sort((a, b) => a - b);
  const pad = Math.max((right - left) * 0.05, 1e-6);
  const colour = colourIn(sight, yPath);
  return [{
    title: unitOf(sight, yPath),
    series: [{name: `${yPath} against ${xPath}`, colour}],
    // dygraphs draws only what has x rising, so the axes are its part, and the curve is ours.
    rows: [],
    yRange: extremes(ys),
    xRange: [left - pad, right + pad],
    xUnit: unitOf(sight, xPath),
    underlay(pen, _, graph) {
      let x = NaN, y = NaN;
      pen.strokeStyle = pen.fillStyle = colour;
      pen.beginPath();
      xs.forEach((value, row) => {
        const nextX = graph.toDomXCoord(value), nextY = graph.toDomYCoord(ys[row]);
        if (Math.abs(nextX - x) < 0.5 && Math.abs(nextY - y) < 0.5) return;
        [x, y] = [nextX, nextY];
        pen.lineTo(x, y);
      });
      pen.stroke();
      pen.fillRect(x - 4, y - 4, 8, 8);
    },
  }];
}

/** A transform needs even spacing, so it starts after the last gap.
 * @param {Sight} sight @returns {Pair} */
function unbrokenRange({trace, range}) {
  const [first, until] = trace.rowsIn(range);
  let from = until - 1;
  while (from > first && trace.ticks[from] - trace.ticks[from - 1] === 1) from--;
  return [trace.ticks[Math.max(from, 0)], range[1]];
}

/** @param {Sight} sight @param {number} highest Hz @returns {Drawing[]} */
export function spectrumPanels(sight, highest) {
  const range = unbrokenRange(sight), top = Math.min(highest, 0.5 / sight.trace.period);
  return groupsOf(sight).map((paths) => {
    const spectra = paths.map((path) => amplitudes(sight.trace.valuesIn(path, range)));
    const step = 0.5 / sight.trace.period / Math.max(...spectra.map(({length}) => length));
    const count = Math.floor(top / step), size = Math.ceil(count / SPECTRUM_SLICES);
    const peakOf = (/** @type {Float64Array} */ part) => Math.max(...extremes(part));
    const peaks = spectra.map((spectrum) => peakOf(spectrum.subarray(1, count)) || 0);
    const floor = Math.max(...peaks, 1e-6) / 10 ** DECADES_SHOWN;
    const rows = [];
    for (let k = 1; k < count; k += size) {
      rows.push([k * step, ...spectra.map((spectrum) =>
        Math.max(floor, peakOf(spectrum.subarray(k, k + size))))]);
    }
    const series = seriesOf(sight, paths).map(({name, colour}, index) => {
      const peak = peaks[index], at = spectra[index].indexOf(peak) * step;
      return {colour, name: peak ? `${name}: ${number(peak, 3)} at ${number(at, 3)} Hz` : name};
    });
    return {title: unitOf(sight, paths[0]), series, rows, xRange: [0, top], xUnit: 'Hz',
      isLogarithmic: true};
  });
}

/** @param {Sight} sight */
export function figures(sight) {
  const {trace, range, cursors} = sight;
  const [a, b] = cursors.map((tick) => secondsAt(sight, Math.round(tick)));
  const headings = cursors.length ? [`A: ${duration(a)}`, `B: ${duration(b)}`,
    `B − A: ${duration(b - a)}, ${number(1 / Math.abs(b - a), 3)} Hz`] : [];
  return table(['signal', 'unit', 'last', 'min', 'max', 'mean', ...headings],
    sight.paths.map((path) => {
      const values = trace.valuesIn(path, range), ends = extremes(values);
      const read = cursors.map((tick) => trace.valueAt(path, tick));
      let sum = 0;
      for (let row = 0; row < values.length; row++) sum += values[row];
      return [h('span', {}, swatch(colourIn(sight, path)), path), unitOf(sight, path),
        ...[values[values.length - 1], Math.min(...ends), Math.max(...ends), sum / values.length,
          ...read, ...read.length ? [read[1] - read[0]] : []].map((value) => number(value, 5))];
    }));
}
