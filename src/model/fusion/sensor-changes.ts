import { groupBy, range } from "../../base/lists.js";
import { Random } from "../../base/random.js";
import { clamp, deviation, mean } from "../../base/statistics.js";
import { Arena } from "../../base/wasm.js";
import type { Dataset, Span } from "../../dataset/dataset.js";
import { readSpans } from "../../dataset/sample-reader.js";
import type { LabelledWindow } from "../../dataset/windows.js";
import { columnsOf } from "../../network/losses/loss.js";
import { butterworth } from "../../signal/lowpass.js";
import type { Rig } from "../../signal/rig.js";
import { Workbench } from "../../signal/workbench.js";
import { addScaled, meanOf, Symmetric } from "../algebra.js";
import { CHANGE_KINDS, directionsOf } from "../measurement/directions.js";
import { BandFeatures, type BandLayout } from "./band-features.js";
import type { Lengths } from "./fusion-model.js";
import { COHERENT_SAMPLES, type MachineTone, withoutTones } from "./machine-tones.js";
import { evenly } from "./scales.js";

/** For each kind of change that a sensor may undergo, the covariance that it adds to the band features. */
export interface SensorChanges extends Record<"noise" | "tones" | "gain" | "tilt", Symmetric> {
  /** What one unit of each of `directionsOf` does to them. */
  directions: Float64Array[];
  toneBands: number[];
}

// The usual size of each change.
/** In log power: 16 % in amplitude. */
const GAIN = 0.3;
const TILT = CHANGE_KINDS.tilt.changed;
/** The power of added noise, over that of the floor: 40 % more in amplitude. */
const NOISE = 1;
/** A tone's amplitude, over the sensor's deviation. */
const TONE = 0.1;
/** Samples on which each change is tried, for all grades together. */
const SAMPLES_TRIED = 200_000;

/** Filters each sensor with five taps, which raise its spectrum about evenly in decibels. */
export function tilted(samples: Float32Array, sensors: number, tilt: number): Float32Array {
  const [near, far] = [1, 3].map((lag) => -tilt / (Math.PI * lag) ** 2);
  const last = samples.length - sensors;
  const result = new Float32Array(samples.length);
  for (let at = 0; at < samples.length; at++) {
    const sensor = at % sensors;
    const pair = (lag: number): number =>
      samples[Math.max(at - lag * sensors, sensor)] + samples[Math.min(at + lag * sensors, last + sensor)];
    result[at] = samples[at] + near * pair(1) + far * pair(3);
  }
  return result;
}

/** A straight line through a sensor's bands, and in its other features what was `measured`. Its level stays. */
function tiltDirection(layout: BandLayout, sensor: number, measured: Float64Array): Float64Array {
  const direction = new Float64Array(layout.width);
  for (const [place, feature] of layout.featuresOf(sensor).entries())
    direction[feature] = place < layout.bands ? layout.placeOf(place) - 0.5 : measured[feature] / TILT;
  return addScaled(direction, layout.gainDirection(sensor), -direction[layout.levelOf(sensor)]);
}

/** White noise at each sensor's floor, which is taken to be its quietest band, through the sensor's filter. */
function floorNoise(
  { rate, sensors }: Rig,
  layout: BandLayout,
  usual: Float64Array,
  length: number,
  random: Random,
): Float32Array {
  const bench = Workbench.for(length, sensors.length);
  for (const [sensor, { lowpass }] of sensors.entries()) {
    const passed = range(layout.bands).filter(
      (band) => band === 0 || layout.edges[band + 1] / layout.segment <= (0.9 * (lowpass ?? rate)) / rate,
    );
    const floor = Math.min(...passed.map((band) => usual[sensor * layout.stride + band]));
    bench.load(new Float32Array(length).map(() => random.normal()));
    if (lowpass) bench.filter(butterworth(lowpass, rate));
    bench.scatter(Math.sqrt((NOISE * Math.exp(floor)) / 2), sensor, sensors.length);
  }
  return bench.rows.slice(0, length * sensors.length);
}

/** Anything from hum, which hardly turns within a window, up to half the rate. */
function toneLike(samples: Float32Array, sensors: number, sizes: readonly number[], random: Random): Float32Array {
  const length = samples.length / sensors;
  const [step, phase] = [Math.PI * length ** -random.uniform(), random.uniform(0, 2 * Math.PI)];
  const tone = new Float32Array(samples.length);
  for (let time = 0; time < length; time++) {
    const wave = TONE * Math.sin(phase + step * time);
    for (let sensor = 0; sensor < sensors; sensor++) tone[time * sensors + sensor] = wave * sizes[sensor];
  }
  return tone;
}

/** Makes each change to some of the crops, whose mean features are `usual`, and measures what it does. */
export function sensorChanges(
  dataset: Dataset,
  lengths: Lengths,
  crops: readonly LabelledWindow[],
  usual: Float64Array,
  tones: readonly MachineTone[],
): SensorChanges {
  const { rig, samples: file } = dataset;
  const { sensors } = file;
  const arena = new Arena();
  const features = new BandFeatures(lengths, sensors, arena);
  const { layout } = features;
  const random = new Random(lengths.shortest);
  const grades = [...groupBy(crops, ({ grade }) => grade).values()];
  const tried = clamp(SAMPLES_TRIED / grades.length / lengths.longest, 1, 40);
  // A tone can be taken out only of samples that last longer than a short crop.
  const lengthened = (crop: LabelledWindow): Span => {
    const { offset, length } = dataset.tracks[crop.track];
    return { ...crop, length: clamp(COHERENT_SAMPLES, crop.length, offset + length - crop.offset) };
  };
  const windows = grades.map((own) => {
    const some = evenly(own, tried);
    return readSpans(file, some.map(lengthened)).map((long, place) => ({
      long,
      samples: long.subarray(0, some[place].length * sensors),
    }));
  });
  const sizes = range(sensors).map((sensor) =>
    mean(windows.map(([{ samples }]) => deviation(columnsOf(samples, sensors, sensor, 1)))),
  );
  const noiseLength = 4 * lengths.longest + 4096;
  const noise = floorNoise(rig, layout, usual, noiseLength, random);

  const [ofNoise, ofTones, gain, ofTilt] = range(4).map(() => new Symmetric(layout.width));
  // Sensors change one by one.
  const note = (covariance: Symmetric, change: Float64Array, share: number): void => {
    for (const sensor of range(sensors))
      covariance.addOuter(
        change.map((value, at) => (Math.floor(at / layout.stride) === sensor ? value : 0)),
        share,
      );
  };
  const tilts: Float64Array[] = [];
  for (const own of windows) {
    const changes = own.map(({ samples, long }) => {
      const plain = Float64Array.from(features.measure(samples));
      const changeBy = (changed: Float32Array): Float64Array =>
        addScaled(Float64Array.from(features.measure(changed)), plain, -1);
      // With both signs, what depends on the chance of the phases cancels.
      const adding = (added: Float32Array): Float64Array =>
        meanOf([1, -1].map((sign) => changeBy(addScaled(samples.slice(), added, sign))));
      // The bands that a tone falls in are imputed when a window is read.
      const tone = adding(toneLike(samples, sensors, sizes, random)).map((value, at) =>
        layout.isBand(at) ? 0 : value,
      );
      note(ofTones, tone, 1 / own.length / grades.length);
      return {
        noise: adding(noise.subarray(sensors * random.below(noiseLength - lengths.longest))),
        tilt: changeBy(tilted(samples, sensors, TILT)),
        lost: changeBy(withoutTones(long, sensors, tones).subarray(0, samples.length)),
      };
    });
    const [byNoise, byTilt, lost] = (["noise", "tilt", "lost"] as const).map((kind) =>
      meanOf(changes.map((change) => change[kind])),
    );
    note(ofNoise, byNoise, 1 / grades.length);
    tilts.push(byTilt);
    note(ofTilt, byTilt, 1 / grades.length);
    note(ofTones, lost, 1 / grades.length);
    // A tone may also fade, or move.
    ofTones.addDiagonal((feature) => (0.5 * lost[feature]) ** 2 / grades.length);
  }
  for (const sensor of range(sensors)) gain.addOuter(layout.gainDirection(sensor), GAIN ** 2);
  const toneBands = tones.map(
    ({ sensor, frequency }) =>
      sensor * layout.stride + layout.edges.findLastIndex((edge) => edge <= frequency * layout.segment + 0.5),
  );
  const ways = {
    gain: (sensor: number) => layout.gainDirection(sensor),
    tilt: (sensor: number) => tiltDirection(layout, sensor, meanOf(tilts)),
    offset: (sensor: number) => new Float64Array(layout.width).map((_, at) => Number(at === layout.levelOf(sensor))),
  };
  const directions = directionsOf(sensors).map(({ sensor, kind }) => ways[kind](sensor));
  return { noise: ofNoise, tones: ofTones, gain, tilt: ofTilt, directions, toneBands };
}
