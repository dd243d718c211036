import { InputError } from "../../base/errors.js";
import { CliLexer } from "./cli-lexer.js";
import type { LaserSettings } from "./listener.js";

/** The header of a Common Layer Interface file, version 2.0. */
export interface CliHeader {
  binary: boolean;
  /** Each item of a binary command starts at a multiple of four bytes. A pair of short coordinates is one item. */
  aligned: boolean;
  /** Millimetres for each unit of the file. */
  unit: number;
  /** Whether 16-bit x and y are signed. The format says that they are not, but writers store negative ones. */
  signed: [boolean, boolean];
  layers: number | null;
  labels: Map<number, string>;
  /** Its length. The geometry follows at once. */
  bytes: number;
}

/** Takes a file's geometry, in mm. It may throw an `InputError` with a clause, to which the reader adds the place. */
export interface GeometrySink {
  layer(z: number): void;
  /** `points` is [hatches, 4] or, of a polyline, [points, 2]. */
  vectors(id: number, polyline: boolean, points: Float32Array): void;
  /** Holds for the vectors that follow. */
  setting(name: keyof LaserSettings, value: number): void;
}

/** Reads the geometry after a header, in pieces of any size. */
export interface GeometryReader {
  /** Where in the file it is, for a message: "byte 1,204". */
  readonly place: string;
  /** Whether the file has said that it is complete. */
  readonly closed: boolean;
  push(bytes: Buffer): void;
  end(): void;
}

/** `head` is the start of a file. */
export function readHeader(name: string, head: Buffer): CliHeader {
  const text = head.toString("latin1");
  const start = Math.max(text.search(/\$\$HEADERSTART/i), 0);
  const commands: [keyword: string, parameters: string][] = [["", ""]];
  const length = new CliLexer({
    command: (keyword) => commands.push([keyword, ""]) > 0 && keyword === "HEADEREND",
    text: (run) => {
      commands[commands.length - 1][1] += run;
    },
  }).push(text.slice(start), true);
  if (length === undefined)
    throw new InputError(`${name} is no Common Layer Interface file: no header ends with $$HEADEREND in its first MB.`);
  const said = new Map(commands.map(([keyword, parameters]) => [keyword, parameters.replace(/\s/g, "")]));
  const units = commands.flatMap(([keyword, parameters]) => (keyword === "UNITS" ? Number.parseFloat(parameters) : []));
  if (new Set(units).size > 1) throw new InputError(`${name} gives $$UNITS twice, so its size is unknown.`);
  const unit = Number.parseFloat(said.get("UNITS") ?? "");
  if (!(unit > 0 && Number.isFinite(unit)) || /^\d+,/.test(said.get("UNITS") ?? ""))
    throw new InputError(
      `${name} has no $$UNITS above 0 in its header, such as $$UNITS/0.005, so its size is unknown.`,
    );
  if (said.has("BINARY") === said.has("ASCII"))
    throw new InputError(`${name} must say either $$ASCII or $$BINARY in its header.`);

  const labels = new Map<number, string>();
  for (const [keyword, parameters] of commands) {
    const label = /^(\d+)\s*,(.*)/.exec(Buffer.from(parameters, "latin1").toString().trim()) ?? [];
    const words = label[2]?.trim().replace(/^"(.*)"$/, "$1");
    if (keyword === "LABEL" && words) labels.set(Number(label[1]), [...words].slice(0, 200).join(""));
  }
  const box = (said.get("DIMENSION") ?? "").split(",").map(Number);
  const isSigned = (axis: number): boolean => !(box[axis] >= 0 && box[axis + 3] / unit > 2 ** 15 - 1);
  return {
    binary: said.has("BINARY"),
    aligned: said.has("ALIGN"),
    unit,
    signed: [isSigned(0), isSigned(1)],
    layers: Number.parseInt(said.get("LAYERS") ?? "", 10) || null,
    labels,
    bytes: start + length,
  };
}
