import { InputError } from "../base/errors.js";
import type { Random } from "../base/random.js";
import { clamp } from "../base/statistics.js";
import { duration } from "../base/wording.js";
import { Card, type Channels, LONGEST_MELT, RATE } from "./card.js";
import { levelUnder, processUnder } from "./energy.js";
import { applyFault } from "./faults.js";
import { addGas, GAS_DEVIATION } from "./gas.js";
import { pointAlong } from "./geometry.js";
import { heatVariation } from "./heat.js";
import { type FullSettings, type LayerSettings, stream, withDefaults } from "./layer-settings.js";
import { addRecoater, clip, drawMachine, FULL_SCALE, type Machine, record, TRIGGER_HIGH } from "./machine.js";
import { melt, RING_DOWN } from "./melt.js";
import { mirrorPositions } from "./positions.js";
import { type Composition, drawVariation, PRINTERS, type Printer, type Process, vary } from "./process.js";
import { stretchOf } from "./selection.js";
import { UNCHANGED } from "./sensors.js";
import { LEAD, layerTracks, type Track } from "./tracks.js";

export type { LayerSettings };

export const PAUSE = 1.25 * RATE;
const LONGEST_LAYER = 120 * RATE;

/** How far layers differ, as a share of the scatter between tracks. */
const LAYER_SHARE = 0.15;
/** No blend is mixed evenly: the deviation of one track's copper in a half-and-half blend, in wt %. */
const SEGREGATION = 2;
/** With each mm of x the sound is weaker and later, and with each mm of y the light is dimmer, times `uneven`. */
const SOUND_FALL = 0.1 / 50;
const SECONDS_LATER = 0.0001 / 50;
const LIGHT_FALL = 0.05 / 50;

function machineOf(settings: FullSettings): Machine {
  return drawMachine(PRINTERS[settings.process], stream(settings, "machine"), settings.drift);
}

function scatteredProcess(printer: Printer, composition: Composition, track: Track, random: Random): Process {
  const unevenness = random.normal(0, SEGREGATION);
  const isMixture = typeof composition === "number" && composition > 0 && composition < 100;
  const melted = isMixture
    ? clamp(composition + (unevenness * Math.sqrt(composition * (100 - composition))) / 50, 0, 100)
    : composition;
  return vary(processUnder(printer, melted, track), drawVariation(printer, random, 1));
}

function flightOf({ delay, uneven }: FullSettings, x: number): number {
  return Math.round(Math.max(0, delay + uneven * SECONDS_LATER * x) * RATE);
}

/** A long track is melted in pieces, since the pool's state does not last from one end of a contour to the other. */
function printTrack(card: Card, track: Track, settings: FullSettings, conditions: Process): void {
  const { uneven, heat, layer = 1 } = settings;
  const printer = PRINTERS[settings.process];
  const random = stream(settings, "track", track.index);
  card.channels[0].fill(TRIGGER_HIGH, track.start, track.start + track.length);
  const warmed = heat > 0 ? vary(conditions, heatVariation(printer, heat, layer, track.start / RATE)) : conditions;
  let done = 0;
  for (const { composition, length: whole } of track.melts) {
    for (let left = whole; left > 0; ) {
      const length = Math.ceil(left / Math.ceil(left / LONGEST_MELT));
      const [x, y] = pointAlong(track.points, (done + length / 2) / track.length);
      const process = vary(scatteredProcess(printer, composition, track, random), warmed);
      const level = levelUnder(composition, track);
      const light = level * Math.exp(-uneven * LIGHT_FALL * y);
      process.reflection *= light;
      process.spikeHeight *= light;
      process.loudness *= level * Math.exp(-uneven * SOUND_FALL * x);
      const [start, flight] = [track.start + done, flightOf(settings, x)];
      melt(card, { process, modes: printer.modes, start, length, flight, isCold: done === 0 && !track.goesOn }, random);
      done += length;
      left -= length;
    }
  }
}

/** Adds what reaches the sensors with the laser on or off. */
function addBackground(card: Card, settings: FullSettings, machine: Machine, stretch: "layer" | "pause"): void {
  const { gas, opticalTone, toneFrequency } = { ...UNCHANGED, ...settings.sensors };
  const index = stretch === "layer" ? 1 : 2;
  const flow = machine.gasFlow * Math.exp(stream(settings, "gas").normal(0, GAS_DEVIATION));
  if (gas > 0) addGas(card, (flow * gas) / 1000, stream(settings, "gas", index));
  card.addTone(card.channels[1], toneFrequency, opticalTone / 1000, stream(settings, "opticalTone", index));
}

/** The samples of a layer's recording, which goes on until the last sound has arrived. */
export function recordedLength(tracks: readonly Track[], settings: FullSettings): number {
  const last = tracks.at(-1);
  const furthest = tracks.reduce((most, { points }) => points.reduce((a, b) => Math.max(a, b), most), 0);
  const length = (last ? last.start + last.length : 0) + Math.max(LEAD, flightOf(settings, furthest) + RING_DOWN);
  if (length <= LONGEST_LAYER) return length;
  throw new InputError(
    `Layer ${settings.layer ?? 1} would last ${duration(length / RATE)}, but the simulator makes at most ` +
      `${duration(LONGEST_LAYER / RATE)}.\nUse fewer or smaller parts, or a wider hatch.`,
  );
}

/** One layer as the card records it, at 400 kHz. It starts and ends with the laser off. */
export function simulateLayer(given: LayerSettings): Channels {
  const settings = withDefaults(given);
  const { fouling = 0, recoater = [], faults = [] } = settings;
  const sensors = { ...UNCHANGED, ...settings.sensors };
  const machine = machineOf(settings);
  const ofLayer = drawVariation(PRINTERS[settings.process], stream(settings, "layer"), LAYER_SHARE);
  const conditions = vary(machine.variation, ofLayer);
  const tracks = layerTracks(settings);
  const card = Card.for(recordedLength(tracks, settings));

  for (const track of tracks) printTrack(card, track, settings, conditions);
  if (settings.echo > 0) card.addEchoes(card.channels[2], PRINTERS[settings.process].echoes, settings.echo);
  addBackground(card, settings, machine, "layer");
  for (const [index, stretch] of recoater.entries())
    addRecoater(stretchOf(card.channels[2], stretch), stream(settings, "recoater", index));
  const random = stream(settings, "electronics");
  const channels = record(card, machine, { ...sensors, light: sensors.light * (1 - fouling) }, random);
  for (const [index, fault] of faults.entries()) applyFault(channels, tracks, fault, stream(settings, "faults", index));
  if (faults.length > 0) for (const samples of channels) clip(samples, FULL_SCALE);
  if (settings.positions) channels.push(...mirrorPositions(tracks, channels[0].length, random));
  return channels;
}

/** The 1.25 s after a layer, in which the laser is off and the recoater spreads powder. */
export function simulatePause(given: LayerSettings): Channels {
  const settings = withDefaults(given);
  const random = stream(settings, "pause");
  const card = Card.for(PAUSE);
  addRecoater(stretchOf(card.channels[2], [0.1, 0.9]), random);
  const machine = machineOf(settings);
  addBackground(card, settings, machine, "pause");
  const channels = record(card, machine, { ...UNCHANGED, ...settings.sensors }, random);
  if (settings.positions) channels.push(...mirrorPositions([], PAUSE, random));
  return channels;
}
