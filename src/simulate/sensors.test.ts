import { expect, test } from "vitest";
import { range } from "../base/lists.js";
import { deviation, mean, sum } from "../base/statistics.js";
import { buildLayers } from "./build.js";
import { Card } from "./card.js";
import { heatVariation } from "./heat.js";
import { simulateLayer, simulatePause } from "./layer.js";
import { PRINTERS } from "./process.js";
import { tiltTaps } from "./sensors.js";

/** The amplitude of one frequency, by the plain Fourier sum. */
function amplitude(samples: Float32Array, hertz: number) {
  const project = (wave) => sum(samples.map((volts, index) => volts * wave((2 * Math.PI * hertz * index) / 400_000)));
  return (2 * Math.hypot(project(Math.cos), project(Math.sin))) / samples.length;
}

const plain = { composition: 40, tracks: 6, drift: 0 };
const quiet = (sensors) => simulatePause({ ...plain, sensors }).map((samples) => samples.subarray(0, 40_000));

test.each([2, -2])("a tilt of %d dB holds in each 50 kHz, and leaves 50 kHz as it was", (tilt) => {
  const card = Card.for(100);
  const impulse = card.channels[2].fill(1, 50, 51);
  card.filter(impulse, tiltTaps(tilt));
  for (const hertz of [20_000, 50_000, 100_000, 150_000])
    expect(20 * Math.log10(50 * amplitude(impulse, hertz))).toBeCloseTo(tilt * (hertz / 50_000 - 1), 1);
});

test("hum and tones have their amplitudes", () => {
  const [, optical, acoustic] = quiet({ hum: 10, tone: 20, toneFrequency: 31_000, machineTone: 0 });
  expect(amplitude(optical, 50)).toBeCloseTo(0.01, 3);
  expect(amplitude(acoustic, 50)).toBeCloseTo(0.01, 3);
  expect(amplitude(acoustic, 31_000)).toBeCloseTo(0.02, 3);
  expect(amplitude(acoustic, 4000)).toBeCloseTo(0, 3);
  expect(amplitude(quiet({})[2], 4000)).toBeCloseTo(0.035, 3);
});

test("the photodiode takes a tone and an offset of its own", () => {
  const [, optical, acoustic] = quiet({ opticalTone: 20, toneFrequency: 6100, opticalOffset: -50 });
  expect(amplitude(optical, 6100)).toBeCloseTo(0.02, 3);
  expect(mean(optical)).toBeCloseTo(-0.05, 3);
  expect(acoustic).toEqual(quiet({ toneFrequency: 6100 })[2]);
});

test("a change creeps from the sensor's state without it, and stays", () => {
  const sensorCreep = [{ gas: 60, light: 0.6, layers: [2, 5] as const }];
  const layers = buildLayers({ grades: [40], layers: 6, sensors: [{ gas: 20 }], sensorCreep });
  expect(layers.map(({ sensors }) => sensors.gas)).toEqual([20, 30, 40, 50, 60, 60]);
  expect(layers.map(({ sensors }) => sensors.light?.toFixed(1))).toEqual(["1.0", "0.9", "0.8", "0.7", "0.6", "0.6"]);
});

/** The sound that the changed settings add, and the sound without them. */
function added(settings, changed) {
  const [before, after] = [settings, { ...settings, ...changed }].map((each) => simulateLayer(each)[2]);
  return { before, extra: after.map((volts, index) => volts - before[index]) };
}

test("gas has its level, which varies between builds, between layers and in gusts", () => {
  const gas = (settings) => added({ ...plain, tracks: 20, ...settings }, { sensors: { gas: 20 } }).extra;
  const ofLayers = range(60).map((layer) => Math.log(deviation(gas({ layer })) / 0.02));
  const ofBuilds = range(60).map((build) => Math.log(deviation(gas({ build, drift: 1 }))));
  expect(Math.abs(mean(ofLayers))).toBeLessThan(0.1);
  expect(deviation(ofLayers)).toBeCloseTo(0.23, 1);
  expect(deviation(ofBuilds)).toBeCloseTo(0.3, 1);
  const long = gas({ tracks: 200 });
  const gusts = range(300).map((step) => Math.log(deviation(long.subarray(4000 * step, 4000 * (step + 1)))));
  expect(deviation(gusts)).toBeCloseTo(0.25, 1);
});

test("gas lies mostly below 30 kHz, and goes on between layers", () => {
  const sound = quiet({ gas: 200, machineTone: 0, noise: 0 })[2].subarray(0, 4000);
  const power = range(1999).map((bin) => amplitude(sound, 100 * (bin + 1)) ** 2);
  expect(sum(power.slice(0, 300)) / sum(power)).toBeCloseTo(0.85, 1);
});

test("echoes have their share of the sound, and carry it into the pauses between tracks", () => {
  const settings = { ...plain, sensors: { machineTone: 0, noise: 0 } };
  const { before, extra } = added(settings, { echo: 0.3 });
  expect(deviation(extra) / deviation(before)).toBeCloseTo(0.3, 1);
  const isPause = (_, index) => index > 1000 && before[index] === 0;
  expect(deviation(extra.filter(isPause)) / deviation(before)).toBeGreaterThan(0.2);
});

test("heat builds up within a layer and with height, to 0.3 of the scatter between tracks", () => {
  const moved = (layer, seconds) => Math.log(heatVariation(PRINTERS.paper, 1, layer, seconds).loudness) / 0.1;
  const shares = [moved(1, 0), moved(1, 10), moved(200, 0), moved(200, 10)];
  expect(shares.map((share) => share.toFixed(2))).toEqual(["0.00", "0.15", "0.15", "0.30"]);
  const [cold, warm] = [0, 1].map((heat) => simulateLayer({ ...plain, tracks: 300, layer: 200, heat }));
  expect(deviation(warm[2]) / deviation(cold[2])).toBeCloseTo(1.035, 1.7);
  expect(mean(warm[1]) / mean(cold[1])).toBeCloseTo(0.97, 1.7);
});

test("less light leaves the noise floor, a gain moves both, and noise moves the floor alone", () => {
  const level = (sensors) => mean(simulateLayer({ ...plain, sensors })[1]) / mean(simulateLayer(plain)[1]);
  const floor = (sensors) => deviation(quiet(sensors)[1]) / deviation(quiet({})[1]);
  const moved = (sensors) => [level(sensors), floor(sensors)].map((ratio) => ratio.toFixed(2));
  expect(moved({ light: 0.7 })).toEqual(["0.70", "1.00"]);
  expect(moved({ opticalGain: 0.7 })).toEqual(["0.70", "0.70"]);
  expect(moved({ noise: 1.25 })).toEqual(["1.00", "1.25"]);
});

test("in the slope process, copper moves sound to high frequencies and dims the light, also past 100", () => {
  const layers = [20, 60, 100, 118].map((composition) => simulateLayer({ composition, process: "slope" }));
  const treble = layers.map(([, , sound]) => deviation(sound.slice(1).map((v, i) => v - sound[i])) / deviation(sound));
  const dark = layers.map(([, light]) => 1 / mean(light));
  expect(treble).toEqual(treble.toSorted());
  expect(dark).toEqual(dark.toSorted());
});
