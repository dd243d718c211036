import { InputError } from "../base/errors.js";
import { reportProgress } from "../base/job.js";
import { batches, groupBy, range } from "../base/lists.js";
import { quantile, sum } from "../base/statistics.js";
import { count, hertz, percent } from "../base/wording.js";
import { openRecording } from "../recording/open.js";
import type { Chunk, Recording } from "../recording/recording.js";
import type { RigSettings } from "../signal/rig-settings.js";
import type { InspectOptions } from "./inspect.js";
import { type ChannelFigures, ChannelSummary, type Outline } from "./inspect-channel.js";
import { type RigDraft, rigText } from "./inspect-rig.js";
import { type FoundLayer, findLayerPause, findTracks, splitIntoLayers, type Tracks } from "./inspect-tracks.js";

const CHANNELS_A_PASS = 128;
const TRIGGER_BIMODALITY = 0.85;
const TRIGGER_NAME = /trig|gate|laser/i;
/** A share of samples at the limits that quantised noise does not reach in a recording of some length. */
const CLIPPING = { share: 0.001, samples: 50 };

export interface InspectedChannel extends ChannelFigures {
  name: string;
  rate: number | null;
  seconds: number | null;
  unit?: string;
  outline: Outline;
}

export interface InspectedTrigger {
  channel: number;
  threshold: number;
  tracks: number;
  /** In samples. */
  trackLength: { min: number; median: number; max: number } | null;
}

export interface RecordingInspection {
  kind: "recording";
  path: string;
  format: string;
  comment?: string;
  cutOff: boolean;
  channels: InspectedChannel[];
  /** The rig's trigger, or else the channel that looks like one. */
  trigger: InspectedTrigger | null;
  /** Seconds with the laser off that end a layer, if the recording has several. */
  layerPause: number | null;
  /** Empty without a trigger or a rate. */
  layers: FoundLayer[];
  /** A rig to start from, as YAML. */
  rig: string;
  warnings: string[];
}

async function settingsOf({ rig, rate }: InspectOptions): Promise<RigSettings> {
  if (rig === undefined && rate === undefined) return {};
  const { loadRigSettings } = await import("../signal/load-rig.js");
  const given = rate === undefined ? {} : await loadRigSettings({ rate: rate as number });
  return { ...(await loadRigSettings(rig ?? {})), ...given };
}

/** Reads channels, and lets the user see progress and interrupt. */
async function* watched(
  recording: Recording,
  indices: number[],
  stage: string,
  options: InspectOptions,
): AsyncGenerator<Chunk> {
  const total = recording.channels[indices[0]].samples ?? 0;
  let done = 0;
  for await (const chunk of recording.read(indices)) {
    yield chunk;
    done += chunk[0].length;
    await reportProgress(options, { stage, done, total, detail: total ? undefined : count(done, "sample") });
  }
}

/** The indices of channels that were recorded together. */
function cohortsOf({ channels }: Recording): number[][] {
  return [...groupBy(range(channels.length), (index) => `${channels[index].rate} ${channels[index].samples}`).values()];
}

async function summarise(recording: Recording, options: InspectOptions): Promise<ChannelSummary[]> {
  const summaries = recording.channels.map(() => new ChannelSummary());
  for (const indices of cohortsOf(recording).flatMap((cohort) => batches(cohort, CHANNELS_A_PASS))) {
    for await (const chunk of watched(recording, indices, "Reading", options))
      for (const [place, samples] of chunk.entries()) summaries[indices[place]].add(samples);
  }
  return summaries;
}

/** The channel that most nearly switches between two levels, with a threshold halfway. It needs a sensor beside it. */
function guessTrigger(recording: Recording, summaries: readonly ChannelSummary[]): RigDraft["trigger"] {
  const [best] = cohortsOf(recording)
    .flatMap((cohort) => (cohort.length > 1 ? cohort : []))
    .map((channel) => ({
      channel,
      ...summaries[channel].levels(),
      isNamedSo: TRIGGER_NAME.test(recording.channels[channel].name),
    }))
    .filter(({ bimodality }) => bimodality > TRIGGER_BIMODALITY)
    .sort((a, b) => Number(b.isNamedSo) - Number(a.isNamedSo) || b.bimodality - a.bimodality);
  if (!best) return undefined;
  const step = 10 ** Math.floor(Math.log10((best.high - best.low) / 10));
  return {
    channel: best.channel,
    threshold: Number((step * Math.round((best.low + best.high) / 2 / step)).toPrecision(12)),
  };
}

async function triggerOfRig(recording: Recording, { trigger }: RigSettings): Promise<RigDraft["trigger"]> {
  if (!trigger) return undefined;
  const { rigChannels } = await import("../signal/rig-channels.js");
  const channels = recording.channels.map((channel) => ({ ...channel, rate: null }));
  const [channel] = rigChannels({ rate: 1, window: 1, trigger, sensors: [] }, { path: recording.path, channels });
  return { channel, threshold: trigger.threshold, scale: trigger.scale };
}

function describeTrigger(
  { channel, threshold }: NonNullable<RigDraft["trigger"]>,
  { lengths }: Tracks,
): InspectedTrigger {
  const [min, median, max] = [0, 0.5, 1].map((share) => Math.round(quantile(lengths, share)));
  return { channel, threshold, tracks: lengths.length, trackLength: lengths.length > 0 ? { min, median, max } : null };
}

function sensorWarnings(path: string, { name, samples, min, max, missing, clipped }: InspectedChannel): string[] {
  const isClipped = clipped >= CLIPPING.share && clipped * samples >= CLIPPING.samples;
  return [
    missing > 0 && `has ${count(missing, "sample")} missing or over range. Windows that hold any are set aside.`,
    min !== null && min === max && samples > 1 && "is flat. Check that its sensor is connected.",
    isClipped && `has ${percent(clipped)} of its samples at its lowest or highest value. If it clips, lower the gain.`,
  ].flatMap((remark) => (remark ? `Channel "${name}" of ${path} ${remark}` : []));
}

async function inspectOpened(
  recording: Recording,
  settings: RigSettings,
  options: InspectOptions,
): Promise<RecordingInspection> {
  const { path, format, comment } = recording;
  const summaries = await summarise(recording, options);
  const channels = recording.channels.map(({ name, unit, rate: stated }, index): InspectedChannel => {
    const { samples, ...figures } = summaries[index].figures();
    const rate = stated ?? settings.rate ?? null;
    return {
      name,
      samples,
      rate,
      ...figures,
      seconds: rate && samples / rate,
      unit,
      outline: summaries[index].outline,
    };
  });
  if (channels.every(({ samples }) => samples === 0)) throw new InputError(`${path} has a header, but no samples.`);

  const candidate = (await triggerOfRig(recording, settings)) ?? guessTrigger(recording, summaries);
  const weight = (cohort: number[]): number =>
    candidate ? Number(cohort.includes(candidate.channel)) : sum(cohort.map((index) => channels[index].samples));
  const [cohort] = cohortsOf(recording).sort((a, b) => weight(b) - weight(a));
  const { rate, samples } = channels[cohort[0]];
  const tracks =
    candidate &&
    (await findTracks(watched(recording, [candidate.channel], "Finding tracks", options), candidate, rate));
  const hasTracks = tracks !== undefined && tracks.lengths.length > 0;
  const trigger = candidate && tracks && (hasTracks || settings.trigger) ? describeTrigger(candidate, tracks) : null;
  const layerPause = hasTracks && rate ? (settings.layerPause ?? findLayerPause(tracks, rate)) : undefined;
  const layers = hasTracks && rate ? splitIntoLayers(tracks, (layerPause ?? Number.POSITIVE_INFINITY) * rate) : [];

  const others = cohort.filter((index) => index !== trigger?.channel);
  const lively = others.filter((index) => channels[index].min !== channels[index].max);
  const rig = rigText({
    channels: recording.channels,
    rate,
    room: hasTracks ? quantile(tracks.lengths, 0.25) : samples,
    trigger: trigger ? candidate : undefined,
    sensors: lively.length > 0 ? lively : others,
    binary: format === "binary" ? settings.binary : undefined,
    layerPause: layers.length > 1 ? layerPause : undefined,
  });
  const warnings = [
    ...recording.warnings,
    ...channels.flatMap((channel, index) => (index === trigger?.channel ? [] : sensorWarnings(path, channel))),
  ];
  if (rate && settings.rate && Math.abs(rate / settings.rate - 1) > 1e-3)
    warnings.push(`${path} is sampled at ${hertz(rate)}, and not at the ${hertz(settings.rate)} that was given.`);
  return {
    kind: "recording",
    path,
    format,
    comment,
    cutOff: recording.cutOff,
    channels,
    trigger,
    layerPause: (layers.length > 1 && layerPause) || null,
    layers,
    rig,
    warnings,
  };
}

/** Reads a whole recording, and its trigger once more. */
export async function inspectRecording(path: string, options: InspectOptions): Promise<RecordingInspection> {
  const settings = await settingsOf(options);
  const recording = await openRecording(path, { binary: settings.binary });
  try {
    const inspection = await inspectOpened(recording, settings, options);
    for (const warning of inspection.warnings) options.onWarning?.(warning);
    return inspection;
  } finally {
    await recording.close();
  }
}
