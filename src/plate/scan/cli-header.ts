import { InputError } from "../../base/errors.js";
import type { StatedParameters } from "../parameters.js";

/** What a file says of the laser. `laser` is its number, on a machine that has several. */
export type LaserSettings = StatedParameters & { laser?: number };

/** The header of a Common Layer Interface file, version 2.0. */
export interface CliHeader {
  binary: boolean;
  /** Binary commands, and their 32-bit numbers, start at multiples of four bytes. */
  aligned: boolean;
  /** Millimetres for each unit of the file. */
  unit: number;
  /** Whether 16-bit x and y are signed. The format says that they are not, but writers store negative ones. */
  signed: [boolean, boolean];
  layers: number | null;
  labels: Map<number, string>;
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

/** A comment lies between two pairs of slashes. One that its line leaves open lasts until a line starts a command. */
const COMMENT = /\/\/(?:[^\r\n]*?\/\/|[\s\S]*?(?=[\r\n][ \t]*\$\$|$))/g;

/** The commands of a text, as keyword and parameters. */
export function commandsOf(text: string): [string, string][] {
  const [, ...commands] = text.replace(COMMENT, " ").split("$$");
  return commands.map((command) => {
    const [opening, keyword] = /^(\w*)\s*\/?/.exec(command) as RegExpExecArray;
    return [keyword.toUpperCase(), command.slice(opening.length).trim()];
  });
}

export function readHeader(name: string, text: string): CliHeader {
  const commands = commandsOf(text);
  const said = new Map(commands);
  const unit = Number.parseFloat(said.get("UNITS") ?? "");
  if (!(unit > 0 && Number.isFinite(unit)) || /^\d+,/.test(said.get("UNITS") ?? ""))
    throw new InputError(
      `${name} has no $$UNITS above 0 in its header, such as $$UNITS/0.005, so its size is unknown.`,
    );
  if (said.has("BINARY") === said.has("ASCII"))
    throw new InputError(`${name} must say either $$ASCII or $$BINARY in its header.`);

  const labels = new Map<number, string>();
  for (const [keyword, parameters] of commands) {
    const label = /^(\d+)\s*,(.*)/.exec(parameters) ?? [];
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
  };
}
