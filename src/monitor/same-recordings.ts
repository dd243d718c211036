import { InputError } from "../base/errors.js";
import { hashFile, hashFiles } from "../base/file-hash.js";
import { FolderWatch } from "../build/sources/folder-watch.js";
import type { LayerFile } from "../dataset/layer-files.js";
import type { RecordWriter } from "../record/writer.js";
import type { Rig } from "../signal/rig.js";
import type { Caveat } from "../verdict/qualification.js";
import type { MonitorOptions, MonitorSettings } from "./options.js";

const UNPROVEN: Caveat = {
  kind: "stream",
  message:
    "The monitor was resumed on a folder that holds none of the recordings so far, so the later layers may be another build's. " +
    "If they are, stop it and choose another --out.",
  blocksPass: true,
};

function refuse(file: string, out: string): never {
  throw new InputError(
    `${file} is not the recording that the record in ${out} was begun with: its SHA-256 differs.\n` +
      "If this is another build, choose another --out. Add --force to set the record aside and begin again.",
  );
}

/**
 * Refuses to carry a record on with the recordings of another build. Gives the files that it holds already, and
 * a caveat if there are none to tell by.
 * A watched folder that is surely the same may have had a file written again, which is then judged again.
 */
export async function requireSameRecordings(
  writer: RecordWriter,
  source: MonitorSettings["source"],
  rig: Rig,
  { out, layerPattern, signal }: MonitorOptions,
): Promise<{ recorded: Set<string>; caveats: Caveat[] }> {
  const inputs = writer.layerInputs();
  const [hashes, layers] = [new Set(inputs.map(({ sha256 }) => sha256)), new Set(inputs.map(({ layer }) => layer))];
  let files: LayerFile[] = [];
  if (source.kind === "watch") {
    const folder = new FolderWatch(source.folder, layerPattern, () => {}, rig);
    folder.look();
    files = folder.waiting;
  } else if (source.kind !== "replay") return { recorded: new Set(), caveats: [] };
  else if (source.files.kind === "layers") files = source.files.files;
  else {
    const [{ file }, sha256] = [source.files, await hashFile(source.files.file, signal)];
    if (hashes.size > 0 && !hashes.has(sha256)) refuse(file, out);
    if (hashes.size === 0 && writer.bodies("finish").length === 0) writer.add("input", { file, sha256 });
  }
  const paths = files.flatMap(({ file, layer }) => (layers.has(layer) ? file : []));
  const found = await hashFiles(paths, signal);
  const same = new Set(paths.filter((_, at) => hashes.has(found[at])));
  const other = paths.find((path) => !same.has(path));
  if (other && (source.kind === "replay" || same.size === 0)) refuse(other, out);
  const isUnproven = same.size === 0 && inputs.length > 0 && (source.kind === "watch" || files.length > 0);
  return { recorded: same, caveats: isUnproven ? [UNPROVEN] : [] };
}
