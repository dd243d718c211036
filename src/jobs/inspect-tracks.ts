import { range } from "../base/lists.js";
import { quantile } from "../base/statistics.js";
import type { Chunk } from "../recording/recording.js";
import { DEFAULT_LAYER_PAUSE, type Trigger } from "../signal/rig.js";
import { shortestTrack, TriggerScanner } from "../signal/trigger.js";

/** More than a build has: a channel that switches so often is a clock. */
const MOST_TRACKS = 4_000_000;
/** How many times as long as any jump between tracks a pause must be to count as recoating. */
const PAUSE_CONTRAST = 5;
const SHORTEST_LAYER_PAUSE_SECONDS = 0.05;

/** The laser-on runs of a trigger, in samples. */
export interface Tracks {
  starts: number[];
  lengths: number[];
}

export interface FoundLayer {
  /** The first sample of its first track. */
  start: number;
  /** Samples to the end of its last track. */
  samples: number;
  tracks: number;
}

/** The tracks of the first channel of `chunks`, or undefined if there are far too many. */
export async function findTracks(
  chunks: AsyncIterable<Chunk>,
  trigger: Pick<Trigger, "threshold" | "scale">,
  rate: number | null,
): Promise<Tracks | undefined> {
  const scanner = new TriggerScanner(trigger);
  const tracks: Tracks = { starts: [], lengths: [] };
  let position = 0;
  let start = 0;
  const endTrack = (end: number): void => {
    if (end - start < shortestTrack(rate ?? 0)) return;
    tracks.starts.push(start);
    tracks.lengths.push(end - start);
  };
  for await (const [samples] of chunks) {
    for (let edge = scanner.nextEdge(samples, 0); edge < samples.length; edge = scanner.nextEdge(samples, edge + 1)) {
      if (scanner.on) start = position + edge;
      else endTrack(position + edge);
    }
    position += samples.length;
    if (tracks.starts.length > MOST_TRACKS) return undefined;
  }
  if (scanner.on) endTrack(position);
  return tracks;
}

/** The samples with the laser off before each track but the first. */
function gapsOf({ starts, lengths }: Tracks): number[] {
  return starts.slice(1).map((start, before) => start - starts[before] - lengths[before]);
}

/** Seconds that part the jumps between tracks from the pauses between layers, if the gaps fall into these two kinds. */
export function findLayerPause(tracks: Tracks, rate: number): number | undefined {
  const gaps = Float64Array.from(gapsOf(tracks)).sort();
  const shortest = Math.max(SHORTEST_LAYER_PAUSE_SECONDS * rate, quantile(tracks.lengths, 0.5));
  const steps = range(gaps.length)
    .slice(Math.max(1, gaps.length >> 1))
    .filter((index) => gaps[index] >= Math.max(shortest, PAUSE_CONTRAST * gaps[index - 1]))
    .map((index) => ({ jump: gaps[index - 1] / rate, pause: gaps[index] / rate }))
    .sort((a, b) => b.pause / b.jump - a.pause / a.jump);
  // Of several steps, such as jumps between parts and a stop for the night, recoating is the one around the default.
  const step = steps.find(({ jump, pause }) => jump < DEFAULT_LAYER_PAUSE && pause >= DEFAULT_LAYER_PAUSE) ?? steps[0];
  if (!step) return undefined;
  const seconds = Math.max(Math.sqrt(step.jump * step.pause), Math.min(DEFAULT_LAYER_PAUSE, step.pause / 2));
  return Number(seconds.toPrecision(2));
}

export function splitIntoLayers(tracks: Tracks, pauseSamples: number): FoundLayer[] {
  const gaps = gapsOf(tracks);
  const layers: FoundLayer[] = [];
  for (const [index, start] of tracks.starts.entries()) {
    if (index === 0 || gaps[index - 1] >= pauseSamples) layers.push({ start, samples: 0, tracks: 0 });
    const layer = layers[layers.length - 1];
    layer.samples = start + tracks.lengths[index] - layer.start;
    layer.tracks++;
  }
  return layers;
}
