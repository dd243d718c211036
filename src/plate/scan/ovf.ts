// OpenVectorFormat: protobuf messages, each with its length before it, and tables of where they lie.
// The numbers of the fields are those of open_vector_format.proto and ovf_lut.proto.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { parse } from "node:path";
import { setImmediate } from "node:timers/promises";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { InputError } from "../../base/errors.js";
import { Fields, MalformedMessage } from "../../base/protobuf.js";
import { formatNumber } from "../../base/wording.js";
import { LIMITS, overLimit, requireModestGrowth } from "./limits.js";
import type { FilePart, LaserSettings, ScanListener, Vectors } from "./listener.js";

export const MAGIC = "LVF!";
export const FIELDS = {
  table: { shell: 1, positions: 2 },
  job: { parameters: 3, parts: 4, planes: 6 },
  entry: { key: 1, value: 2 },
  parameters: { power: 1, speed: 2, focus: 3 },
  part: { name: 1, parent: 8 },
  plane: { x: 2, y: 3, z: 4, blocks: 8, repeats: 9, number: 10 },
  block: { lines: 1, hatches: 2, parameters: 50, laser: 53, repeats: 54, about: 100, process: 101 },
  shape: { points: 1 },
  about: { part: 3 },
  process: { area: 1, structure: 4 },
} as const;
export const [CONTOUR, SUPPORT] = [1, 1];
const ROTATIONS = [5, 6, 7];
const OTHER_SHAPES = Object.entries({
  3: "a sequence of points",
  4: "arcs",
  5: "ellipses",
  6: "lines in 3D",
  7: "hatches in 3D",
  8: "points in 3D",
  9: "arcs in 3D",
  11: "lines whose power or focus changes along them",
  12: "hatches whose power or focus changes along them",
});
const WINDOW_BYTES = 2 ** 18;

/** Reads messages from anywhere in a file. Together they cannot be longer than it, or its tables point in circles. */
class MessageFile {
  readonly size: number;
  private window = Buffer.alloc(0);
  private start = 0;
  private consumed = 0;

  constructor(private readonly file: number) {
    this.size = fstatSync(file).size;
  }

  bytes(at: number, length: number): Buffer {
    if (!(at >= 0 && at + length <= this.size))
      throw new InputError("it points past its own end, so it is cut off or damaged.\nCopy or export it again.");
    if (at < this.start || at + length > this.start + this.window.length) {
      this.start = Math.max(at - WINDOW_BYTES / 2, 0);
      this.window = Buffer.allocUnsafe(
        Math.min(Math.max(at + length - this.start, WINDOW_BYTES), this.size - this.start),
      );
      readSync(this.file, this.window, 0, this.window.length, this.start);
    }
    return this.window.subarray(at - this.start, at - this.start + length);
  }

  message(at: number): Fields {
    const head = new BinaryReader(Buffer.concat([this.bytes(at, Math.max(Math.min(5, this.size - at), 1))], 10));
    const length = head.uint32();
    if (length > LIMITS.messageBytes) throw overLimit("a message", "bytes", LIMITS.messageBytes);
    const bytes = this.bytes(at + head.pos, length);
    this.consumed += head.pos + length;
    if (this.consumed > this.size) throw new MalformedMessage("its tables name the same bytes twice");
    return new Fields(bytes);
  }

  /** The table whose position stands at `at`: a job's of its planes, or a plane's of its blocks. */
  table(at: number, most: number, what: string): { shell: Fields; positions: number[] } {
    const table = this.message(Number(this.bytes(at, 8).readBigInt64LE()));
    const positions = table.integers(FIELDS.table.positions, most + 1);
    if (positions.length > most) throw overLimit("it", what, most);
    return { shell: this.message(table.number(FIELDS.table.shell)), positions };
  }
}

function mapOf<Value>(job: Fields, field: number, read: (value: Fields) => Value): Map<number, Value> {
  const { key, value } = FIELDS.entry;
  return new Map(job.messages(field).map((entry) => [entry.number(key), read(entry.message(value))]));
}

/** A field that is 0 cannot be told from one that is not given, so a job with no power at all states none. */
function settingsOf(job: Fields): Map<number, LaserSettings> {
  const all = mapOf(job, FIELDS.job.parameters, (set) => {
    const [power, speed, focus] = Object.values(FIELDS.parameters).map((field) =>
      Number(set.number(field).toPrecision(6)),
    );
    if (!(power >= 0 && speed >= 0 && Number.isFinite(power + speed + focus)))
      throw new InputError(`a parameter set has ${power} W, ${speed} mm/s and a focus of ${focus} mm.`);
    return { power, speed: speed > 0 || power === 0 ? speed : undefined, focus };
  });
  if ([...all.values()].some(({ power }) => power > 0)) return all;
  return new Map([...all].map(([key, { speed }]) => [key, { speed: speed || undefined }]));
}

function partsOf(job: Fields): Map<number, FilePart> {
  return mapOf(job, FIELDS.job.parts, (part) => {
    const [name, parent] = Object.values(FIELDS.part).map((field) =>
      [...part.text(field).trim().slice(0, 400)].slice(0, 200).join(""),
    );
    return { name, parent: parent || undefined };
  });
}

/** Undefined for a pause. */
function shapeOf(block: Fields, plane: Fields): Pick<Vectors, "kind" | "polyline" | "points"> | undefined {
  const other = OTHER_SHAPES.find(([field]) => block.has(Number(field)));
  if (other)
    throw new InputError(`it holds ${other[1]}, which cannot be read.\nExport it with lines and hatches only.`);
  const polyline = block.has(FIELDS.block.lines);
  const points = block.message(polyline ? FIELDS.block.lines : FIELDS.block.hatches).floats(FIELDS.shape.points);
  if (points.length === 0) return undefined;
  if (points.length % (polyline ? 2 : 4) !== 0) throw new MalformedMessage("a block ends within a vector");
  const origin = [plane.number(FIELDS.plane.x), plane.number(FIELDS.plane.y)];
  for (let at = 0; at < points.length; at++) points[at] += origin[at % 2];
  const process = block.message(FIELDS.block.process);
  const isSupport = process.number(FIELDS.process.structure) === SUPPORT;
  return {
    kind: isSupport ? "support" : process.number(FIELDS.process.area) >= CONTOUR ? "contour" : undefined,
    polyline,
    points,
  };
}

function timesOf(message: Fields, field: number): number {
  const repeats = message.number(field);
  if (!(repeats >= 0 && repeats <= LIMITS.repeats)) throw overLimit("it", "repeats", LIMITS.repeats);
  return repeats + 1;
}

export async function readOvf(path: string, listener: ScanListener, signal?: AbortSignal): Promise<void> {
  const descriptor = openSync(path, "r");
  let place = "";
  try {
    const file = new MessageFile(descriptor);
    if (file.size < MAGIC.length || file.bytes(0, MAGIC.length).toString("latin1") !== MAGIC)
      throw new InputError(`it is no OpenVectorFormat file, which begins with ${MAGIC}`);
    if (file.size > LIMITS.bytes) throw overLimit("it", "bytes", LIMITS.bytes);
    const job = file.table(MAGIC.length, LIMITS.planes, "work planes");
    const [settings, parts, melted] = [settingsOf(job.shell), partsOf(job.shell), new Map<FilePart, number>()];
    let drawn = 0;
    for (const [index, position] of job.positions.entries()) {
      if (index % 64 === 0) await setImmediate(undefined, { signal });
      place = `, work plane ${formatNumber(index)}`;
      const { shell: plane, positions } = file.table(position, LIMITS.vectorsInLayer, "blocks");
      if (ROTATIONS.some((field) => plane.number(field) !== 0))
        throw new InputError("it is rotated, and only level planes can be read.");
      listener.layer(plane.number(FIELDS.plane.z));
      const [times, again] = [timesOf(plane, FIELDS.plane.repeats), [] as Vectors[]];
      for (const at of positions) {
        const block = file.message(at);
        const shape = shapeOf(block, plane);
        if (!shape) continue;
        const key = block.message(FIELDS.block.about).number(FIELDS.about.part);
        const part = parts.get(key) ?? (parts.set(key, { name: "" }).get(key) as FilePart);
        const own = { ...settings.get(block.number(FIELDS.block.parameters)), laser: block.number(FIELDS.block.laser) };
        if (own.power !== 0) melted.set(part, key);
        const vectors = { ...shape, part, settings: own };
        for (let time = timesOf(block, FIELDS.block.repeats); time > 0; time--) {
          drawn += times * (shape.points.byteLength + 16);
          requireModestGrowth("it", file.size, drawn);
          listener.vectors(vectors);
          if (times > 1) again.push(vectors);
        }
      }
      for (let time = 1; time < times; time++) for (const vectors of again) listener.vectors(vectors);
    }
    for (const [part, key] of melted) part.name ||= part.parent ?? (melted.size === 1 ? parse(path).name : String(key));
  } catch (error) {
    if (error instanceof InputError) throw new InputError(`${path}${place}: ${error.message}`);
    if (!(error instanceof MalformedMessage)) throw error;
    throw new InputError(`${path}${place}: it is damaged (${error.message}).\nCopy or export it again.`);
  } finally {
    closeSync(descriptor);
  }
}
