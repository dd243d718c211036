import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import { clamp } from "../../src/base/statistics.js";
import type { Judge } from "../../src/judge/judge.js";
import type { Model } from "../../src/model/model.js";
import type { Fault, ScoreEvent, WindowResult } from "../../src/model/scoring/window-result.js";
import type { Plan } from "../../src/plate/plan.js";
import { PAPER_RIG } from "../../src/signal/rig.js";
import type { JudgedLayer } from "../../src/verdict/observation.js";
import { withSecondVerdicts } from "../../src/verdict/second-verdicts.js";
import type { Doubt, LayerResult } from "../../src/verdict/verdict.js";

/** How an imagined model errs. Deviations are in the unit of the grades. */
export const USUAL_ERRORS = {
  values: [20, 40, 60, 80, 100],
  window: 5.5,
  layer: 0.9,
  build: 0.8,
  /** The share of windows with five times the noise. */
  wild: 0.02,
  unfamiliar: 0.03,
  /** "snapped" values are a grade's own, as a confident classifier gives them. */
  reads: "continuous" as "continuous" | "snapped" | "labels",
  windows: 50,
  heldOutLayers: 4,
  heldOutBuilds: 3,
};
export type Errors = typeof USUAL_ERRORS;

const WINDOW = 5000;
const TRACK = 6667;
/** The share of a full window's variance that is its track's. */
const SHARED = 0.6;
export const TRACK_PITCH = 7000;

/** The composition of each window, by its track and its samples from that track's start, or the fault that spoils it. */
type Truth = number | ((track: number, offset: number) => number | Fault);

export class SyntheticMachine {
  readonly errors: Errors;
  random: Random;
  private offsets: number[] = [];

  constructor(seed: number, errors: Partial<Errors> = {}) {
    this.errors = { ...USUAL_ERRORS, ...errors };
    this.random = new Random(seed);
    this.newBuild();
  }

  /** So that a test does not depend on those before it. */
  reseed(seed: number) {
    this.random = new Random(seed);
    this.newBuild();
  }

  /** A build's offset is partly common to its grades. */
  newBuild() {
    const common = this.random.normal();
    this.offsets = this.errors.values.map(() => (this.errors.build * (common + this.random.normal())) / Math.SQRT2);
  }

  private nearest(value: number) {
    const { values } = this.errors;
    return clamp(Math.round((value - values[0]) / (values[1] - values[0])), 0, values.length - 1);
  }

  /** The windows and tails of a layer. `tracks` is their number, or the samples of each. */
  layer(truth: Truth, tracks: number | number[] = this.errors.windows): WindowResult[] {
    const { random, errors } = this;
    const ofLayer = random.normal(0, errors.layer);
    let end = 0;
    return (typeof tracks === "number" ? Array(tracks).fill(TRACK) : tracks).flatMap((samples, track) => {
      const [ofTrack, begins] = [random.normal(0, Math.sqrt(SHARED)), end];
      end += samples + TRACK_PITCH - TRACK;
      return range(Math.ceil(samples / WINDOW)).map((index): WindowResult => {
        const offset = index * WINDOW;
        const length = Math.min(WINDOW, samples - offset);
        const melted = typeof truth === "number" ? truth : truth(track, offset);
        const real = typeof melted === "number" ? melted : errors.values[0];
        const own = (): number => random.normal(0, Math.sqrt(((1 - SHARED) * WINDOW) / length));
        const noise = errors.window * (ofTrack + own()) * (random.uniform() < errors.wild ? 5 : 1);
        const read = real + this.offsets[this.nearest(real)] + ofLayer + noise;
        const grade = this.nearest(read);
        const byChance: Fault | null = random.uniform() < errors.unfamiliar ? { kind: "unknown", sensor: null } : null;
        const fault = typeof melted === "number" ? byChance : melted;
        return {
          ...{ kind: "window", track, start: begins + offset, offset, length, confidence: 0.9, fault },
          key: random.bits() * 2 ** 20 + random.below(2 ** 20),
          label: String(errors.values[grade]),
          probabilities: errors.values.map((_, other) => Number(other === grade)),
          value: { continuous: read, snapped: errors.values[grade], labels: null }[errors.reads],
          sensorValues: [],
          unfamiliar: fault !== null,
        };
      });
    });
  }

  /** A model whose held-out windows come from this machine, which then begins a new build. */
  model(): Model {
    const { values, heldOutBuilds, heldOutLayers, reads } = this.errors;
    const tracks = [...Array(this.errors.windows).fill(TRACK), 100, 300, 600];
    let group = 0;
    const held = range(heldOutBuilds).flatMap((build) => {
      const layers = values.flatMap((value, grade) =>
        range(heldOutLayers).map(() => ({ windows: this.layer(value, tracks), grade, build, group: group++ })),
      );
      this.newBuild();
      return layers.flatMap(({ windows, ...layer }) => windows.map((window) => ({ ...window, ...layer })));
    });
    const split = heldOutBuilds > 1 ? "builds" : "layers";
    return {
      ...{ path: "synthetic.model", sha256: "ab".repeat(32), recipe: "fusion", seed: 1, rig: PAPER_RIG, history: [] },
      ...{ trainWindows: 1000, epochs: 1, shortestWindow: 64, knowsUnfamiliar: true },
      ...{ formatVersion: 4, adaptation: null, parameterSets: [], trainedKeys: new Float64Array() },
      meta: { power: "200 W" },
      fitted: { head: "softmax", scales: [] },
      grades: values.map((value) => ({ label: String(value), value: reads === "labels" ? null : value })),
      data: { fingerprint: "synthetic", sourceHashes: [], builds: heldOutBuilds, simulated: true },
      heldOut:
        held.length > 0 ? { accuracy: 0.9, interval: [0.88, 0.92], windows: held.length, split, method: "" } : null,
      heldOutWindows: {
        grade: Int32Array.from(held, ({ grade }) => grade),
        group: Int32Array.from(held, ({ group }) => group),
        build: Int32Array.from(held, ({ build }) => build),
        inTrack: Int32Array.from(held, ({ offset }) => offset),
        crop: new Int32Array(held.length),
        length: Int32Array.from(held, ({ length }) => length),
        probabilities: Float32Array.from(held.flatMap(({ probabilities }) => probabilities)),
        value: Float32Array.from(held, ({ value }) => value ?? NaN),
        unfamiliar: Int32Array.from(held, ({ unfamiliar }) => Number(unfamiliar)),
      },
    } as unknown as Model;
  }

  /** The same model, trained at a stated power and speed, as one must be to pass a build. */
  statedModel(): Model {
    const parameterSets = [{ power: 200, speed: 600, grades: this.errors.values.map(String) }];
    return { ...this.model(), parameterSets };
  }

  /** A plan of one row. */
  row(value: number, layers: number, tolerance = 10): Plan {
    return [
      {
        ...this.plan(layers, tolerance)[0],
        composition: String(value),
        value: this.errors.reads === "labels" ? null : value,
      },
    ];
  }

  /** Each grade in turn for so many layers, from layer 1, with a tolerance of half the spacing unless given. */
  plan(layersEach: number, tolerance = (this.errors.values[1] - this.errors.values[0]) / 2): Plan {
    const hasNumbers = this.errors.reads !== "labels";
    return this.errors.values.map((value, index) => ({
      ...{ row: index + 2, from: index * layersEach + 1, to: (index + 1) * layersEach },
      ...{ kind: "composition", composition: String(value) },
      ...{ value: hasNumbers ? value : null, tolerance: hasNumbers ? tolerance : null },
    }));
  }
}

/** Gives a judge one more layer, and gives the verdicts that are then due. */
export function judgeNext(judge: Judge, layer: number, events: ScoreEvent[], doubts: Doubt[] = []): JudgedLayer[] {
  judge.add(judge.observe(layer, [{ part: undefined, layer, events, doubts }]));
  return judge.due();
}

/** The verdicts that hold after a judge has had these layers, which are numbered from 1. */
export function judgeAll(judge: Judge, layers: Iterable<ScoreEvent[]>): LayerResult[] {
  const given = [...layers].flatMap((events, index) => judgeNext(judge, index + 1, events));
  const results = [...given, ...judge.due(true)].map(({ result }) => result);
  return withSecondVerdicts(results).sort((a, b) => a.layer - b.layer);
}
