import { InputError } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { count, listOf } from "../base/wording.js";
import type { ArrayFile } from "../recording/arrays.js";
import type { Chunk } from "../recording/recording.js";
import { inFile } from "../signal/load-rig.js";
import { inputsOf, PAPER_RIG } from "../signal/rig.js";
import { pickChannels } from "../signal/rig-channels.js";
import { completeRig, type RigSettings } from "../signal/rig-settings.js";
import { collectRows } from "./collect-rows.js";
import type { CutWindows } from "./cut-windows.js";
import { type Collected, type LabelledSource, whileHashing } from "./labelled-source.js";
import { gradesOf } from "./listing.js";
import { paperRows, readPaperLayout } from "./paper-layout.js";

/** The paper printed all its blends alike. */
const PAPER_PARAMETERS = { power: 200, speed: 600 };

export async function paperSource(
  folder: string,
  given: RigSettings,
  options: JobOptions & { swapSensors?: boolean },
): Promise<LabelledSource> {
  const paper = readPaperLayout(folder, options);
  const rig = completeRig({ ...PAPER_RIG, window: paper.window, ...given });
  const [names, needed] = [rig, PAPER_RIG].map(({ sensors }) => listOf(sensors.map(({ name }) => name)));
  if (names !== needed) {
    throw new InputError(`${folder} holds the sensors ${needed}, but the rig has ${names}.\nLeave out --rig.`);
  }
  if (rig.window > paper.window) {
    throw new InputError(`${folder} has rows of ${paper.window} samples, but a window needs ${rig.window}.`);
  }
  return {
    layout: "paper",
    rig,
    grades: paper.grades,
    files: paper.files,
    filesOf: () => [folder],
    async collect(collector): Promise<Collected> {
      const labels = paper.rowGrades.map((grade) => ({
        grade,
        build: null,
        layer: null,
        group: null,
        parameters: PAPER_PARAMETERS,
      }));
      const sources = await whileHashing(paper.files, () =>
        collectRows(paperRows(paper), paper.window, labels, collector, options),
      );
      return { sources, rig, tracks: collector.tracks, simulated: paper.simulated, barren: [] };
    },
  };
}

export function windowsSource(
  source: ArrayFile,
  cut: CutWindows,
  given: RigSettings,
  options: JobOptions,
): LabelledSource {
  const { path } = source.file;
  const rate = given.rate ?? source.rateOf(cut.first);
  const channels = cut.sensors.map((name) => ({ name, rate, samples: null }));
  const rig = inFile(path, () => completeRig({ window: cut.length, ...given }, channels));
  if (rig.sensors.length !== channels.length)
    throw new InputError(
      `${path} has windows of ${count(channels.length, "sensor")}, but the rig has ${rig.sensors.length}.`,
    );
  if (rig.window > cut.length)
    throw new InputError(`${path} has rows of ${cut.length} samples, but a window needs ${rig.window}.`);
  // The rig's sensors are taken in turn, unless names say otherwise: HDF5 lists its arrays alphabetically.
  const inTurn = rig.sensors.map((sensor, place) => ({
    ...sensor,
    channel:
      cut.sensors.includes(String(sensor.channel)) && Number.isNaN(Number(sensor.channel)) ? sensor.channel : place,
  }));
  const order = pickChannels(inputsOf({ sensors: inTurn }), undefined, path, cut.sensors, "the rig");
  async function* rows(): AsyncGenerator<Chunk> {
    for await (const chunk of cut.rows()) yield order.map((sensor) => chunk[sensor]);
  }
  const unlabelled = cut.entries.findIndex(({ label }) => /^(nan|)$/i.test(label.trim()));
  if (unlabelled >= 0)
    throw new InputError(`${path} has no label for window ${unlabelled}, counting from 0.\nRemove it.`);
  const { grades, indices } = gradesOf(path, cut.entries);
  const labels = cut.entries.map(({ build, layer, group }, row) => ({ grade: indices[row], build, layer, group }));
  const changes = indices.filter((grade, row) => grade !== indices[row - 1]).length;
  if (
    changes > Math.max(grades.length, indices.length / 4) &&
    labels.every(({ build, layer, group }) => (build ?? layer ?? group) === null)
  )
    options.onWarning?.(
      `The windows of ${path} seem shuffled, so scores will be optimistic. Add "groups" with each one's recording.`,
    );
  return {
    layout: "windows",
    rig,
    grades,
    files: [path],
    filesOf: () => [path],
    async collect(collector): Promise<Collected> {
      const sources = await whileHashing([path], () => collectRows(rows(), cut.length, labels, collector, options));
      return { sources, rig, tracks: collector.tracks, simulated: false, barren: [] };
    },
  };
}
