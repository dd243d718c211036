import { join } from "node:path";
import { asInputError, InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { writeFolder } from "../base/output.js";
import { sum } from "../base/statistics.js";
import { count, listOf } from "../base/wording.js";
import type { Dataset, SourceRecording } from "../dataset/dataset.js";
import type { LabelledSource } from "../dataset/labelled-source.js";
import type { SetAside } from "../dataset/listing.js";
import { openSource, type PrepareOptions } from "../dataset/open-source.js";
import { withParameters } from "../dataset/parameter-sets.js";
import { SampleWriter } from "../dataset/sample-writer.js";
import { SAMPLES_FILE, saveDataset } from "../dataset/store.js";
import { TrackCollector } from "../dataset/track-collector.js";
import { countedWindows } from "../dataset/windows.js";
import { parametersInMeta } from "../plate/parameters.js";

export type { PrepareOptions };

export interface PreparedDataset extends Dataset {
  /** Whether it chose the window from the tracks' lengths. */
  windowWasChosen: boolean;
  windows: number;
  /** Windows by label. */
  classes: Record<string, number>;
  /** Tracks that are shorter than a window. They are stored all the same. */
  shortTracks: number;
  setAside: SetAside[];
}

const MOST_GRADES = 1000;
const MOST_REMARKS = 5;
const LONGEST_UNIT = 40;

function checkGrades(name: string, { grades }: LabelledSource, { oneGrade }: PrepareOptions): void {
  if (grades.length === 1 && !oneGrade) {
    throw new InputError(
      `${name} has only one class, ${grades[0].label}, but a model needs at least two to tell apart.\n` +
        "Add recordings of another grade, or give --one-grade for a model that tells whether a build is like this one.",
    );
  }
  if (grades.length > MOST_GRADES) {
    throw new InputError(`${name} has ${grades.length} labels, but a data set may have at most ${MOST_GRADES}.`);
  }
}

/** The flag outranks a header. */
function unitOf({ grades, unit: stated }: LabelledSource, options: PrepareOptions): string | undefined {
  const unit = (options.unit ?? stated)?.replace(/\s+/g, " ").trim() || undefined;
  if (unit && unit.length > LONGEST_UNIT)
    throw new InputError(
      `The unit has ${unit.length} characters, but may have ${LONGEST_UNIT}.\nGive a shorter --unit.`,
    );
  if (grades[0].value !== null) return unit;
  if (options.unit) throw new InputError("--unit has a use only where grades have values.\nAdd a value column.");
  return undefined;
}

function warnOfCopies(sources: readonly SourceRecording[], { onWarning }: PrepareOptions): void {
  const copies = [...groupBy(sources, ({ sha256 }) => sha256).values()].find(({ length }) => length > 1);
  const files = copies?.map(({ file }) => file);
  if (files) onWarning?.(`${listOf(files, MOST_REMARKS)} are copies of one recording.`);
}

async function fill(staging: string, source: LabelledSource, options: PrepareOptions): Promise<PreparedDataset> {
  const { grades, layout } = source;
  const unit = unitOf(source, options);
  const { collector, barren, windowWasChosen, ...collected } = await SampleWriter.write(
    join(staging, SAMPLES_FILE),
    source.rig.sensors.length,
    async (writer) => {
      const collector = new TrackCollector(source.rig, writer);
      return { collector, ...(await source.collect(collector)) };
    },
  );
  const { rig, tracks, sources } = collected;
  const setAside = collector.allSetAside;
  // A window that was asked for must be full in some track of each grade, unless nothing is to be trained on it.
  const takesShort = windowWasChosen || options.oneGrade;
  const filled = new Set(tracks.filter(({ length }) => takesShort || length >= rig.window).map(({ grade }) => grade));
  const empty = grades.findIndex((_, grade) => !filled.has(grade));
  if (empty >= 0) {
    const causes = setAside.map((each) => `${count(each.count, each.what)} (${each.reason})`);
    const why =
      barren.find(({ grade, isEmpty }) => grade === empty && (isEmpty || !takesShort))?.remark ??
      `It is in ${listOf(source.filesOf(empty), MOST_REMARKS)}. Set aside: ${listOf(causes) || "nothing"}.`;
    const isBroken = rig.sensors.length > 1 && setAside.some(({ reason }) => reason.startsWith("sensor "));
    const cure = isBroken ? " To leave a sensor out, list the others in a rig, and give it with --rig." : "";
    throw new InputError(`There is no window of the class ${grades[empty].label}.\n${why}${cure}`);
  }
  for (const { remark } of barren.filter(({ isEmpty }) => isEmpty).slice(0, MOST_REMARKS)) options.onWarning?.(remark);
  warnOfCopies(sources, options);

  const contents = {
    ...collected,
    tracks: withParameters(tracks, parametersInMeta(options.meta, options.onWarning)),
    grades,
    unit,
    layout,
    pinned: collector.pinned,
  };
  const dataset = saveDataset(staging, options.out, contents, collector.writer);
  const counted = groupBy(countedWindows(dataset), ({ grade }) => grade);
  return {
    ...dataset,
    windowWasChosen,
    windows: sum([...counted.values()].map(({ length }) => length)),
    classes: Object.fromEntries(grades.map(({ label }, grade) => [label, counted.get(grade)?.length ?? 0])),
    shortTracks: tracks.filter(({ length }) => length < rig.window).length,
    setAside,
  };
}

/**
 * Cuts labelled recordings into a data set. `source` is a manifest, a folder with one subfolder a label, a file of cut
 * windows or the folder of the paper's files; with `plan`, it is a build's layer files or its one long recording.
 */
export async function prepare(source: string | readonly string[], options: PrepareOptions): Promise<PreparedDataset> {
  const { out, force, plan, rig } = options;
  if (!out) throw new InputError("There is no folder to write the data set to.\nGive --out.");
  const sources = [source].flat();
  let close: LabelledSource["close"];
  try {
    const labelled = await openSource(sources, options);
    close = labelled.close;
    checkGrades(plan ?? sources[0], labelled, options);
    const inputs = [...sources, ...labelled.files, plan, rig].filter((input) => typeof input === "string");
    return await writeFolder(out, { kind: "data set", force, inputs, signal: options.signal }, (staging) =>
      fill(staging, labelled, options),
    );
  } catch (error) {
    throw asInputError(error) ?? error;
  } finally {
    await close?.();
  }
}
