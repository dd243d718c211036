import { crc32, deflateRawSync } from "node:zlib";
import { BinaryWriter } from "@bufbuild/protobuf/wire";
import { encoded, type Message } from "../../src/base/protobuf.js";

/** Commands of a made-up Common Layer Interface file, in the file's units. */
export type CliCommand = { z: number } | { id: number; polyline?: boolean; points: number[] };

export function asciiCli(commands: CliCommand[], header = "$$UNITS/1") {
  const lines = commands.map((command) => {
    if ("z" in command) return `$$LAYER/${command.z}`;
    const { id, polyline, points } = command;
    return polyline
      ? `$$POLYLINE/${id},2,${points.length / 2},${points}`
      : `$$HATCHES/${id},${points.length / 4},${points}`;
  });
  return ["$$HEADERSTART", "$$ASCII", header, "$$HEADEREND", "$$GEOMETRYSTART", ...lines, "$$GEOMETRYEND\n"].join("\n");
}

export function binaryCli(commands: CliCommand[], long: boolean, header = "$$UNITS/1") {
  const bytes = (array: Uint16Array | Int32Array | Float32Array) => Buffer.from(array.buffer);
  const whole = (...values: number[]) => bytes(long ? Int32Array.from(values) : Uint16Array.from(values));
  const real = (values: number[]) => bytes(long ? Float32Array.from(values) : Uint16Array.from(values));
  const index = (ifLong: number, ifShort: number) => bytes(Uint16Array.of(long ? ifLong : ifShort));
  const geometry = commands.flatMap((command) => {
    if ("z" in command) return [index(127, 128), real([command.z])];
    const { id, polyline, points } = command;
    if (polyline) return [index(130, 129), whole(id, 2, points.length / 2), real(points)];
    return [index(132, 131), whole(id, points.length / 4), real(points)];
  });
  return Buffer.concat([Buffer.from(`$$HEADERSTART\n$$BINARY\n${header}\n$$HEADEREND`), ...geometry]);
}

/** A zip archive, as an `.ilt` is. */
export function zipped(members: Record<string, string | Buffer>) {
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const [bodies, directory] = [[], []] as Buffer[][];
  let at = 0;
  for (const [path, content] of Object.entries(members)) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(bytes, { level: 1 });
    const facts = Buffer.concat([
      Buffer.of(20, 0),
      words(8 << 16, 0, crc32(bytes), packed.length, bytes.length, name.length),
    ]);
    bodies.push(Buffer.concat([words(0x04034b50), facts, name, packed]));
    directory.push(Buffer.concat([words(0x02014b50), Buffer.of(20, 0), facts, Buffer.alloc(10), words(at), name]));
    at += bodies.at(-1).length;
  }
  const [listed, count] = [Buffer.concat(directory), directory.length];
  return Buffer.concat([...bodies, listed, words(0x06054b50, 0, count * 0x10001, listed.length, at), Buffer.alloc(2)]);
}

export interface OvfBlock {
  /** The field of `VectorBlock` that holds the points: 1 for a line, 2 for hatches. */
  shape?: number;
  points: number[];
  part?: number;
  set?: number;
  laser?: number;
  repeats?: number;
}

export interface OvfJob {
  /** Each has its index as its key. */
  parts?: { name?: string; parent?: string }[];
  sets?: [power: number, speed: number][];
  planes: { z: number; x?: number; rotation?: number; repeats?: number; blocks: OvfBlock[] }[];
}

/** With the field numbers of open_vector_format.proto and ovf_lut.proto. */
export function ovfFile({ parts = [], sets = [], planes }: OvfJob) {
  const pieces = [Buffer.from("LVF!")];
  const append = (bytes: Uint8Array) => {
    const at = pieces.reduce((size, { length }) => size + length, 0);
    pieces.push(Buffer.from(bytes));
    return at;
  };
  const write = (message: Message) => append(new BinaryWriter().bytes(encoded(message)).finish());
  const withTable = (writeItems: () => number[], shell: Message) => {
    const at = append(Buffer.alloc(8));
    const pointer = pieces.at(-1);
    const positions = writeItems();
    pointer.writeBigInt64LE(BigInt(write({ 1: write(shell), 2: positions })));
    return at;
  };
  const float = (value = 0) => Float32Array.of(value);
  const blockOf = ({
    shape = 2,
    points,
    part = 0,
    set = 0,
    laser = 0,
    repeats = 0,
  }: OvfBlock): Parameters<typeof write>[0] => ({
    [shape]: { 1: new Uint8Array(Float32Array.from(points).buffer) },
    50: set,
    53: laser,
    54: repeats,
    100: { 3: part },
  });
  withTable(
    () =>
      planes.map(({ z, x, rotation, repeats = 0, blocks }) =>
        withTable(() => blocks.map((block) => write(blockOf(block))), {
          2: float(x),
          4: float(z),
          7: float(rotation),
          9: repeats,
        }),
      ),
    {
      3: sets.map(([power, speed], key) => ({ 1: key, 2: { 1: float(power), 2: float(speed) } })),
      4: parts.map(({ name = "", parent = "" }, key) => ({ 1: key, 2: { 1: name, 8: parent } })),
      6: planes.length,
    },
  );
  return Buffer.concat(pieces);
}
