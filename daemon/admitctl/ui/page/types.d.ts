// What `admitctl ui` sends, and the part of dygraphs that the page uses.

interface Signal { path: string; unit: string; help: string | null; isInput: boolean }

interface Schema {
  period: number;
  units: { name: string; kind: string; slots: number[] }[];
  kinds: Record<string, Signal[]>;
  states: string[];
  faults: string[];
  warnings: string[];
}

interface Parameter {
  path: string;
  type: 'section' | 'table' | 'switch' | 'choice' | 'duration' | 'value';
  needsRestart: boolean;
  /** YAML; only for what is neither a section nor a table. */
  value?: string;
  /** Only for a value that was set. */
  fileValue?: string;
  /** Only within a preset. */
  isInherited?: boolean;
  fallback?: string;
  help?: string;
  unit?: string;
  range?: string;
  choices?: string[];
}

interface UnitStatus {
  name: string;
  source: string;
  state: string;
  fault: number;
  faultText: string | null;
  activePreset: number;
  presets: string[];
  warnings: { name: string; text: string }[];
  [more: string]: unknown;
}

interface Times { p50: number; p99: number; p999: number; max: number }

interface Status {
  version: string;
  pid: number;
  file: string;
  hash: string;
  generation: number;
  reloadRefused: boolean;
  setValues: number;
  setValuesStored: boolean;
  realtime: boolean;
  period: number;
  clock: string;
  ticks: number;
  missedTicks: number;
  lateness: Times;
  computeTime: Times;
  kinds: { name: string; key: string }[];
  devices?: Record<string, unknown>[];
  [more: string]: unknown;
}

/** A unit's signals by their paths below it, and the warnings of the last moments. */
interface Live { values: Record<string, number>; warnings: string[] }

interface Mark { tick: number; kind: 'retune' | 'fault' | 'trigger'; text: string }

interface Samples {
  stream: number;
  period: number;
  marks: Mark[];
  /** Each row is the tick and then the signals that were asked for. */
  rows: Float64Array;
  schema?: Schema;
  note?: string;
}

interface Verdict {
  report: string;
  warnings: string;
  response?: { rows: number[][]; notes: string[] };
  noResponse?: string;
}

interface View { element: HTMLElement; show(): void; hide(): void }

type Pair = [number, number];
type Vec = number[];

interface PlotArea { x: number; y: number; w: number; h: number }

declare class Dygraph {
  static PLUGINS: object[];
  static Plugins: { Axes: object; Grid: object };
  constructor(element: HTMLElement, rows: number[][], options: object);
  updateOptions(options: object): void;
  toDomXCoord(x: number): number;
  toDomYCoord(y: number): number;
  getArea(): PlotArea;
  resize(): void;
  destroy(): void;
}
