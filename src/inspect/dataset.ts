import { groupBy } from "../base/lists.js";
import { sum } from "../base/statistics.js";
import type { Dataset, Grade, Track } from "../dataset/dataset.js";
import { tracksBySet } from "../dataset/parameter-sets.js";
import { openDataset } from "../dataset/store.js";
import { countedWindows, layerKey } from "../dataset/windows.js";
import type { CalibratedSet } from "../model/model.js";

export interface DatasetInspection extends Pick<Dataset, "path" | "rig" | "layout" | "simulated" | "fingerprint"> {
  kind: "dataset";
  windows: number;
  /** Windows by label. */
  classes: Record<string, number>;
  grades: (Grade & Record<"windows" | "tracks" | "recordings" | "layers", number>)[];
  parameterSets: CalibratedSet[];
  tracks: number;
  /** Tracks that are shorter than a window. */
  shortTracks: number;
  recordings: number;
  /** The builds that the manifest named. */
  builds: string[];
  /** Of stored signal. */
  seconds: number;
}

function distinct<Key>(tracks: readonly Track[], keyOf: (track: Track) => Key | null): Key[] {
  return [...new Set(tracks.map(keyOf))].filter((key) => key !== null);
}

export async function inspectDataset(folder: string): Promise<DatasetInspection> {
  const dataset = await openDataset(folder);
  const { path, rig, layout, simulated, fingerprint, tracks, sources } = dataset;
  const windows = groupBy(countedWindows(dataset), ({ grade }) => grade);
  const byGrade = groupBy(tracks, ({ grade }) => grade);
  const grades = dataset.grades.map((grade, index) => {
    const own = byGrade.get(index) ?? [];
    return {
      ...grade,
      windows: windows.get(index)?.length ?? 0,
      tracks: own.length,
      recordings: distinct(own, ({ source }) => source).length,
      layers: distinct(own, (track) => (track.layer === null ? null : layerKey(track))).length,
    };
  });
  return {
    kind: "dataset",
    path,
    windows: sum(grades.map((grade) => grade.windows)),
    classes: Object.fromEntries(grades.map((grade) => [grade.label, grade.windows])),
    grades,
    parameterSets: tracksBySet(dataset).map(({ set, byGrade }) => ({
      ...set,
      grades: [...byGrade.keys()].map((grade) => grades[grade].label),
    })),
    tracks: tracks.length,
    shortTracks: tracks.filter(({ length }) => length < rig.window).length,
    recordings: sources.length,
    builds: distinct(tracks, ({ build }) => build),
    seconds: sum(tracks.map(({ length }) => length)) / rig.rate,
    rig,
    layout,
    simulated,
    fingerprint,
  };
}
