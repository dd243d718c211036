import { createHash } from "node:crypto";
import { createReadStream, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { crc32 } from "node:zlib";
import { InputError, namingFile, requireKnownVersion } from "../base/errors.js";
import { csvLine } from "../base/write-csv.js";
import { QUANTITIES, type StatedParameters } from "../plate/parameters.js";
import { NPY_HEADER_BYTES } from "../recording/npy.js";
import type { Dataset, SampleFile, SourceRecording, Track } from "./dataset.js";
import { SampleReader } from "./sample-reader.js";

const FORMAT = "alloyscope data set";
const FORMAT_VERSION = 2;
const DESCRIPTION_FILE = "dataset.json";
const INDEX_FILE = "tracks.csv";
export const SAMPLES_FILE = "samples.npy";
/** The numbers are read back. The words after them are for people. */
const INDEX_COLUMNS = [
  "track",
  "offset",
  "length",
  "source",
  "start",
  "grade",
  "layer",
  "set",
  "label",
  "build",
  "group",
];
/** By version. The first has no `set`. */
const INDEX_ROWS = [
  /\n\d+,(\d+),(\d+),(\d+),(\d+),(\d+),(\d*),()/g,
  /\n\d+,(\d+),(\d+),(\d+),(\d+),(\d+),(\d*),(\d*),/g,
];
const [PROBES, PROBE_ROWS] = [64, 256];

/** What `prepare` knows of a data set, before it is stored. */
type DatasetContents = Omit<Dataset, "path" | "samples" | "fingerprint">;

/** `dataset.json`. A recording's tracks share its build and group. */
interface Description extends Omit<DatasetContents, "tracks" | "sources"> {
  format: string;
  version: number;
  rows: number;
  sources: (SourceRecording & Partial<Pick<Track, "build" | "group">>)[];
  /** What the index's `set` counts. */
  parameterSets?: StatedParameters[];
  /** Of all samples. Release 0.1 wrote none. */
  crc32?: number;
  fingerprint?: string;
}

function sampleFileIn(folder: string, { rig }: Pick<Dataset, "rig">): SampleFile {
  return { path: resolve(folder, SAMPLES_FILE), firstByte: NPY_HEADER_BYTES, sensors: rig.sensors.length };
}

/** The recordings' hashes and the rig settle the samples, so probes of them are enough to notice another file. */
function fingerprintOf(folder: string, description: Description, index: string): string {
  const { rig, grades, layout, rows, sources, parameterSets } = description;
  const origins = sources.map(({ file: _, ...source }) => source);
  const hash = createHash("sha256").update(JSON.stringify([rig, grades, layout, rows, origins]));
  hash.update(index + (JSON.stringify(parameterSets) ?? ""));
  const length = Math.min(PROBE_ROWS, rows);
  const probe = new Float32Array(length * rig.sensors.length);
  const reader = new SampleReader(sampleFileIn(folder, description));
  try {
    for (let step = 0; step <= PROBES; step++) {
      reader.read(Math.floor(((rows - length) * step) / PROBES), length, probe);
      hash.update(probe);
    }
  } finally {
    reader.close();
  }
  return hash.digest("hex");
}

/** A source holds the build and group of its tracks, so a file that has several is listed once for each. */
function withSourceForEachGroup(contents: DatasetContents): DatasetContents {
  const sources = [...contents.sources];
  const places = new Map<string, number>();
  const used = new Set<number>();
  const tracks = contents.tracks.map((track) => {
    const key = JSON.stringify([track.source, track.build, track.group]);
    const source = places.get(key) ?? (used.has(track.source) ? sources.push(sources[track.source]) - 1 : track.source);
    places.set(key, source);
    used.add(source);
    return source === track.source ? track : { ...track, source };
  });
  return { ...contents, sources, tracks };
}

/** Completes a data set in `folder`, which holds its samples, and gives it as it will be at `path`. */
export function saveDataset(
  folder: string,
  path: string,
  collected: DatasetContents,
  { rows, crc32 }: { rows: number; crc32: number },
): Dataset {
  const contents = withSourceForEachGroup(collected);
  const { tracks, sources, ...facts } = contents;
  const described: Description["sources"] = sources.map((source) => ({ ...source }));
  const sets = new Map<string, number>();
  const lines = tracks.map(({ offset, length, source, start, grade, layer, build, group, parameters = {} }, track) => {
    const stated = JSON.stringify(parameters, [...QUANTITIES]);
    if (stated !== "{}" && !sets.has(stated)) sets.set(stated, sets.size);
    Object.assign(described[source], { build, group });
    return csvLine([
      track,
      offset,
      length,
      source,
      start,
      grade,
      layer,
      sets.get(stated),
      facts.grades[grade].label,
      build,
      group,
    ]);
  });
  const index = csvLine(INDEX_COLUMNS) + lines.join("");
  const description: Description = {
    format: FORMAT,
    version: FORMAT_VERSION,
    ...facts,
    parameterSets: [...sets.keys()].map((stated) => JSON.parse(stated)),
    rows,
    crc32,
    sources: described,
  };
  const fingerprint = fingerprintOf(folder, description, index);
  writeFileSync(join(folder, INDEX_FILE), index);
  writeFileSync(join(folder, DESCRIPTION_FILE), `${JSON.stringify({ ...description, fingerprint }, null, 2)}\n`);
  return { ...contents, path, samples: sampleFileIn(path, contents), fingerprint };
}

/** Whether `path` is a folder that `prepare` wrote, whole or not. */
export function isDataset(path: string): boolean {
  return [DESCRIPTION_FILE, INDEX_FILE, SAMPLES_FILE].filter((name) => existsSync(join(path, name))).length > 1;
}

function damaged(path: string, cause: string): InputError {
  return new InputError(`The data set ${path} is damaged: ${cause}.\nPrepare it again.`);
}

function readDescription(path: string): Description {
  const text = readFileSync(join(path, DESCRIPTION_FILE), "utf8");
  let description: Partial<Description> | null;
  try {
    description = JSON.parse(text);
  } catch {
    throw damaged(path, `${DESCRIPTION_FILE} is not JSON`);
  }
  const { format, version, rig, grades, sources, pinned, rows } = description ?? {};
  requireKnownVersion(path, "data set", Number(version), FORMAT_VERSION);
  const hasLists = [rig?.sensors, grades, sources, pinned].every(Array.isArray) && sources?.every(Boolean);
  if (format !== FORMAT || !INDEX_ROWS[Number(version) - 1] || !hasLists || !Number.isSafeInteger(rows)) {
    throw damaged(path, `${DESCRIPTION_FILE} does not describe a data set`);
  }
  return description as Description;
}

function parseIndex(index: string, { version, sources, parameterSets }: Description): Track[] {
  return Array.from(
    index.matchAll(INDEX_ROWS[version - 1]),
    ([, offset, length, source, start, grade, layer, set]) => ({
      grade: Number(grade),
      source: Number(source),
      build: sources[Number(source)].build ?? null,
      layer: layer === "" ? null : Number(layer),
      group: sources[Number(source)].group ?? null,
      parameters: set === "" ? {} : parameterSets?.[Number(set)],
      start: Number(start),
      offset: Number(offset),
      length: Number(length),
    }),
  );
}

async function checksumOf({ path, firstByte }: SampleFile): Promise<number> {
  let checksum = 0;
  for await (const block of createReadStream(path, { start: firstByte, highWaterMark: 2 ** 20 }))
    checksum = crc32(block, checksum);
  return checksum;
}

async function readDataset(path: string): Promise<Dataset> {
  if (!statSync(path).isDirectory() || !isDataset(path)) {
    throw new InputError(`${path} is not a data set.\nMake one with: alloyscope prepare SOURCE --out DATASET`);
  }
  const missing = [DESCRIPTION_FILE, INDEX_FILE, SAMPLES_FILE].find((name) => !existsSync(join(path, name)));
  if (missing) throw damaged(path, `${missing} is missing`);
  const description = readDescription(path);
  const { rig, grades, unit, sources, layout, simulated, pinned, rows } = description;
  const samples = sampleFileIn(path, description);
  const [found, needed] = [statSync(samples.path).size, samples.firstByte + rows * samples.sensors * 4];
  if (found !== needed) throw damaged(path, `${SAMPLES_FILE} has ${found} bytes, where ${needed} were written`);
  const index = readFileSync(join(path, INDEX_FILE), "utf8");
  const fingerprint = fingerprintOf(path, description, index);
  if (fingerprint !== description.fingerprint) throw damaged(path, "its files have changed since it was prepared");
  if (description.crc32 !== undefined && description.crc32 !== (await checksumOf(samples)))
    throw damaged(path, `${SAMPLES_FILE} has changed since it was prepared`);
  const tracks = parseIndex(index, description);
  const files = sources.map(({ file, sha256 }) => ({ file, sha256 }));
  return { path, rig, grades, unit, sources: files, tracks, samples, fingerprint, layout, simulated, pinned };
}

/** Opens a folder that `prepare` wrote, and checks that it is as it was written. The samples stay on disk. */
export function openDataset(path: string): Promise<Dataset> {
  return namingFile(path, () => readDataset(path));
}
