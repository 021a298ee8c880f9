// Signals against time: a panel for each unit, with marks at retunes and faults.

import {colourOf} from './chart.js';
import {keyOf} from './format.js';

const SLICES = 700;
const MARK_COLOURS = {retune: '#8a5cf0', fault: '#e03131', trigger: '#b08500'};
const CURSOR_COLOUR = '#6b7686';

/**
 * What is on the screen.
 * @typedef {object} Sight
 * @property {import('./trace.js').Trace} trace
 * @property {Schema} schema
 * @property {Map<string, Signal>} signals
 * @property {string[]} paths
 * @property {Pair} range in ticks
 * @property {number} origin the tick that is shown as 0 s
 * @property {number[]} cursors ticks
 */

/** @param {Sight} sight @param {string} path */
export function unitOf({signals}, path) {
  const signal = signals.get(path);
  return signal ? signal.unit : '';
}

/** The paths that share a unit. One that has none stands alone.
 * @param {Sight} sight */
export function groupsOf(sight) {
  /** @type {Map<string, string[]>} */
  const groups = new Map();
  for (const path of sight.paths) {
    const key = unitOf(sight, path) || path;
    groups.set(key, [...groups.get(key) || [], path]);
  }
  return [...groups.values()];
}

/** Counted panel by panel, so that those in one panel differ.
 * @param {Sight} sight @param {string} path */
export function colourIn(sight, path) {
  return colourOf(groupsOf(sight).flat().indexOf(path));
}

/** @param {Sight} sight @param {string[]} paths */
export function seriesOf(sight, paths) {
  return paths.map((name) => ({name, colour: colourIn(sight, name)}));
}

/** @param {Sight} sight @param {number} tick */
export function secondsAt({origin, trace}, tick) {
  return (tick - origin) * trace.period;
}

/** @param {Sight} sight */
export function marksIn({trace, range}) {
  return trace.marks.filter(({tick}) => tick >= range[0] && tick <= range[1]);
}

/** @param {Sight} sight @returns {import('./chart.js').Drawing[]} */
export function timePanels(sight) {
  const lines = [
    ...marksIn(sight).map(({tick, kind}) => ({tick, label: kind, colour: MARK_COLOURS[kind]})),
    ...sight.cursors.map((tick, index) => ({tick, label: 'AB'[index], colour: CURSOR_COLOUR})),
  ];
  return groupsOf(sight).map((paths, panel) => {
    const rows = sight.trace.thinned(paths, sight.range, SLICES);
    rows.forEach((row) => row[0] = secondsAt(sight, row[0]));
    return {
      title: unitOf(sight, paths[0]),
      series: seriesOf(sight, paths),
      rows,
      xRange: [secondsAt(sight, sight.range[0]), secondsAt(sight, sight.range[1])],
      xUnit: 's',
      words: keyOf(paths[0]) === 'state' ? sight.schema.states : undefined,
      underlay(pen, area, graph) {
        pen.font = 'bold 11px sans-serif';
        for (const {tick, label, colour} of lines) {
          const x = graph.toDomXCoord(secondsAt(sight, tick));
          pen.fillStyle = colour;
          pen.fillRect(x - 0.75, area.y, 1.5, area.h);
          if (panel === 0) pen.fillText(label, x + 4, area.y + 11);
        }
      },
    };
  });
}
