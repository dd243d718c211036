import { median } from "../base/statistics.js";
import { count, duration, formatNumber, hertz, percent } from "../base/wording.js";
import type { InspectedChannel, RecordingInspection } from "../inspect/recording.js";
import { plotOutline } from "./plot.js";
import { print, printJson, say, suggestNext, table } from "./terminal.js";

const PLOT = { channels: 8, width: 72, height: 2 };

function channelTable(channels: readonly InspectedChannel[]): string {
  const shown = (value: number | null, format: (value: number) => string = formatNumber): string =>
    value === null ? "?" : format(value);
  const hasUnits = channels.some(({ unit }) => unit);
  return table([
    ["#", "name", "samples", "rate", "duration", "min", "max", "mean", ...(hasUnits ? ["unit"] : []), "at limits"],
    ...channels.map(({ name, samples, rate, seconds, min, max, mean, unit = "", clipped }, index) => [
      index,
      name,
      formatNumber(samples),
      shown(rate, hertz),
      shown(seconds, duration),
      ...[min, max, mean].map((value) => shown(value)),
      ...(hasUnits ? [unit] : []),
      percent(clipped),
    ]),
  ]);
}

function plots(channels: readonly InspectedChannel[]): string {
  const lines = channels
    .slice(0, PLOT.channels)
    .flatMap(({ outline }, index) =>
      plotOutline(outline, PLOT.width, PLOT.height).map((line, row) => `${row === 0 ? `${index} ┌` : "  └"} ${line}`),
    );
  return lines.join("\n");
}

function triggerLines({ trigger, channels, layers, layerPause }: RecordingInspection): string {
  if (!trigger) return "No channel looks like a trigger, so the whole recording counts as one track.";
  const { channel, threshold, tracks, trackLength } = trigger;
  if (!trackLength) return `The trigger, channel ${channel}, never stays above ${threshold}, so there are no tracks.`;
  const { rate } = channels[channel];
  const lines = [
    `Channel ${channel} looks like a trigger: ${count(tracks, "track")} above ${threshold}, ` +
      `typically of ${count(trackLength.median, "sample")}${rate ? ` (${duration(trackLength.median / rate)})` : ""}, ` +
      `from ${formatNumber(trackLength.min)} to ${formatNumber(trackLength.max)}.`,
  ];
  if (layerPause) {
    const counts = layers.map((layer) => layer.tracks).sort((a, b) => a - b);
    lines.push(
      `Laser pauses of over ${duration(layerPause)} divide it into ${count(layers.length, "layer")}, ` +
        `typically of ${count(Math.round(median(counts)), "track")}, from ${counts[0]} to ${counts.at(-1)}.`,
    );
  }
  return lines.join("\n");
}

export function showRecording(inspection: RecordingInspection, json: boolean): void {
  const { path, format, comment, channels, rig, layerPause } = inspection;
  if (json) {
    printJson({ ...inspection, channels: channels.map(({ outline: _, ...figures }) => figures) });
    return;
  }
  const title = `${path}: ${format.toUpperCase()}, ${count(channels.length, "channel")}${comment ? `\n${comment}` : ""}`;
  const rigLines = `A rig to start from; save it as rig.yaml:\n\n${rig.trimEnd()}`;
  print([title, channelTable(channels), plots(channels), triggerLines(inspection), rigLines].join("\n\n"));
  const source = layerPause ? [path, "--plan", "plan.csv"] : ["manifest.csv"];
  if (!layerPause) say("\nList your recordings in manifest.csv, in columns named file, label and value.");
  suggestNext("prepare", ...source, "--rig", "rig.yaml", "--out", "build.dataset");
}
