import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { type JobOptions, reportProgress } from "../base/job.js";
import { count, hertz, listOf } from "../base/wording.js";
import type { ArrayFile } from "../recording/arrays.js";
import { sizeOf } from "../recording/stored.js";
import { ratesAgree } from "../recording/time/stated-rate.js";
import { RATE_TOLERANCE } from "../signal/conform.js";
import { inFile } from "../signal/load-rig.js";
import { PAPER_RIG } from "../signal/rig.js";
import { completeRig, type RigSettings } from "../signal/rig-settings.js";
import { chooseWindow, commonLength } from "./choose-window.js";
import { type CutRows, segmenter, sensorsIn, tracksOfRows } from "./cut-rows.js";
import { cutWindowsIn } from "./cut-windows.js";
import { type Collected, type LabelledSource, whileHashing } from "./labelled-source.js";
import { gradesOf, type LabelledFile, labelledAmong, withoutLabel } from "./listing.js";
import { type PaperOptions, readPaperClasses, readPaperRows } from "./paper-layout.js";
import { type RowList, readRowLabels } from "./row-labels.js";

/** The paper printed all its blends alike. */
const PAPER_PARAMETERS = { power: 200, speed: 600 };

interface LabelledRows extends Pick<LabelledSource, "layout" | "files"> {
  rows: CutRows;
  /** One a row. */
  entries: Omit<LabelledFile, "file">[];
  simulated: boolean;
}

type Stored = Pick<Collected, "rig" | "tracks" | "windowWasChosen">;

/** Rows that were padded have lengths of their own, from which a window is chosen if that `isOpen`. */
function unpadded(path: string, stored: Stored, isOpen: boolean, { onWarning }: JobOptions): Stored {
  const common = commonLength(stored.tracks);
  const remark = `The lengths of the rows of ${path} tell their labels apart, and a model would learn that.`;
  if (common && (isOpen || stored.rig.window > common))
    onWarning?.(
      `${remark} ${isOpen ? `So only the first ${common} samples of each are used. --window keeps them whole.` : `Give --window ${common} to prevent it.`}`,
    );
  if (!isOpen) return stored;
  const tracks = stored.tracks.map((track) => ({ ...track, length: Math.min(track.length, common ?? Infinity) }));
  return { rig: { ...stored.rig, window: chooseWindow(tracks) }, tracks, windowWasChosen: true };
}

/** Stores each row that has a label as a track. */
function rowsSource(
  { rows, entries, layout, files, simulated }: LabelledRows,
  given: RigSettings,
  options: JobOptions,
): LabelledSource {
  const { path, length } = rows;
  const stated = rows.rate(given.rate);
  const channels = rows.sensors.map((name) => ({ name, rate: stated, samples: null }));
  const rig = inFile(path, () =>
    completeRig({ ...(layout === "paper" && PAPER_RIG), window: length, ...given }, channels),
  );
  if (stated && !ratesAgree(stated, rig.rate, RATE_TOLERANCE)) {
    options.onWarning?.(
      `${path} states a rate of ${hertz(stated)}. The given ${hertz(rig.rate)} is used in its place.`,
    );
    rig.misstatedRate = stated;
  }
  const sensors = sensorsIn(rows, rig, "the rig");
  if (rig.window > length)
    throw new InputError(`${path} has rows of ${length} samples, but a window needs ${rig.window}.`);
  const isLabelled = labelledAmong(entries.map(({ label }) => label));
  const kept = entries.filter(({ label }) => isLabelled(label));
  if (kept.length === 0) throw new InputError(`${path} gives no window a label.`);
  const { grades, indices } = gradesOf(path, kept);
  const changes = indices.filter((grade, row) => grade !== indices[row - 1]).length;
  if (
    layout === "windows" &&
    changes > Math.max(grades.length, indices.length / 4) &&
    kept.every(({ build, layer, group }) => (build ?? layer ?? group) === null)
  )
    options.onWarning?.(
      `The windows of ${path} seem shuffled, so scores will be optimistic. Add "groups" with each one's recording.`,
    );
  return {
    ...{ layout, rig, grades, files },
    filesOf: () => [path],
    async collect(collector): Promise<Collected> {
      const whole = segmenter({ ...rig, window: length });
      let [done, padded] = [0, 0];
      const sources = await whileHashing(files, async () => {
        for await (const row of tracksOfRows(rows, sensors)) {
          const entry = entries[row.track];
          if (!isLabelled(entry.label)) {
            collector.setAside("window", withoutLabel(entry.label));
            continue;
          }
          padded += Number(row.samples[0].length < length);
          for (const segment of whole(row)) collector.add(segment, 0, { ...entry, grade: indices[done++] });
          await collector.writer.keepUp();
          await reportProgress(options, { stage: "Preparing", done, total: kept.length });
        }
      });
      const stored = { rig, tracks: collector.tracks, windowWasChosen: false };
      const isOpen = (given.window ?? given.windowSeconds) === undefined && stored.tracks.length > 0;
      if (padded > 0) options.onWarning?.(`${path} has padding in ${count(padded, "row")}, which is cut off.`);
      return { ...(padded > 0 ? unpadded(path, stored, isOpen, options) : stored), sources, simulated, barren: [] };
    },
  };
}

export function paperSource(folder: string, given: RigSettings, options: PaperOptions): LabelledSource {
  const rows = readPaperRows(folder, options);
  const { file, compositions } = readPaperClasses(folder, rows.count, options);
  const names = listOf((given.sensors ?? PAPER_RIG.sensors).map(({ name }) => name));
  if (names !== listOf(rows.sensors))
    throw new InputError(
      `${folder} holds the sensors ${listOf(rows.sensors)}, but the rig has ${names}.\nLeave out --rig.`,
    );
  const alike = { value: null, build: null, layer: null, group: null, parameters: PAPER_PARAMETERS };
  const entries = compositions.map((value) => ({ ...alike, label: String(value) }));
  const simulated = existsSync(join(folder, "simulation.json"));
  return rowsSource({ layout: "paper", files: [...rows.files, file], rows, entries, simulated }, given, options);
}

/** `X` and `y`, or an array for each sensor beside `y`. */
export async function windowsSource(
  source: ArrayFile,
  labels: RowList,
  given: RigSettings,
  options: JobOptions & { column?: string | number },
): Promise<LabelledSource> {
  const rows = cutWindowsIn(source, labels.length);
  if (!rows) {
    const shapes = source.arrays
      .filter((array) => sizeOf(array) > 1)
      .map(({ name, shape }) => `"${name}" of ${shape.join(" × ")}`);
    throw source.file.refusal(
      `has ${labels.length} labels, but no arrays with as many windows of one length: it has ${listOf(shapes)}.\n` +
        "Save X as windows × samples, or as windows × sensors × samples.",
    );
  }
  const entries = await readRowLabels(source, labels, options.column);
  return rowsSource({ layout: "windows", files: [rows.path], rows, entries, simulated: false }, given, options);
}
