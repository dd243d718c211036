import type { ArrayFile } from "../recording/arrays.js";
import { splitPath } from "../recording/facts.js";
import { type LabelledFile, naturalOrder } from "./listing.js";
import { LABEL_NAME } from "./row-labels.js";

/**
 * The tracks of a file in the order of their names: HDF5 groups or data sets, or the items of a MATLAB struct array.
 * A track's label is a `label` on it or on a group around it, or else
 * the name of its outermost group. Empty if the file has no such groups.
 */
export function listTracks(source: ArrayFile): LabelledFile[] {
  const factOf = (path: string, name: RegExp): [string, string | number] | undefined =>
    source.factsAround(path).find(([key]) => name.test(splitPath(key).name));
  const isLabelled = (path: string): boolean => splitPath(factOf(path, LABEL_NAME)?.[0] ?? "").scope === path;
  // Beside its sensors a track has names such as "mic", and beside other tracks a number.
  const isTrack = (array: string): boolean => {
    const { scope, name } = splitPath(array);
    return (
      isLabelled(array) ||
      /^(track|window|run|segment)[ _-]?\d+$/i.test(name) ||
      (/^\d+$/.test(name) && !isLabelled(scope))
    );
  };
  const tracks = [...source.channelsBy((array) => (isTrack(array) ? array : splitPath(array).scope))]
    .map(([path, groups]) => {
      const label = factOf(path, LABEL_NAME)?.[1] ?? (path.includes("/") ? path.split("/")[0] : undefined);
      return { path, groups, label };
    })
    .filter(({ path }) => path !== "")
    .sort((a, b) => naturalOrder(a.path, b.path));
  const labelled = tracks.filter(({ path }) => factOf(path, LABEL_NAME));
  const used = labelled.length > 0 ? labelled : tracks.filter(({ label }) => label !== undefined);
  const unused = tracks.length - used.length;
  if (used.length > 0 && unused > 0)
    source.file.warn(
      `has groups without a label, which are left out: ${unused}, such as "${tracks.find((track) => !used.includes(track))?.path}".`,
    );
  return used.map(({ path, groups, label }) => {
    const [value, build, layer, group] = ["value", "build", "layer", "group"].map(
      (name) => factOf(path, new RegExp(`^${name}$`, "i"))?.[1],
    );
    return {
      file: source.file.path,
      label: String(label),
      value: typeof value === "number" ? value : null,
      build: build === undefined ? null : String(build),
      layer: Number.isSafeInteger(layer) && Number(layer) >= 0 ? Number(layer) : null,
      group: group === undefined ? null : String(group),
      open: (_, options) => source.recordingAt(path, groups, options),
    };
  });
}
