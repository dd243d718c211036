import { InputError } from "../../base/errors.js";
import { count, formatNumber } from "../../base/wording.js";
import { commandsOf, type GeometryReader, type GeometrySink, type LaserSettings } from "./cli-header.js";
import { LIMITS, overLimit } from "./limits.js";

/** Text is cut where a line starts a command, which no comment spans. A longer line is cut at any command. */
const LONG_LINE = 2 ** 20;

/** Commands that writers have added to the format. */
const SETTINGS: Record<string, keyof LaserSettings> = {
  POWER: "power",
  SPEED: "speed",
  FOCUS: "focus",
  LASER: "laser",
};

function numbersOf(keyword: string, parameters: string): number[] {
  const cells = parameters.split(",");
  if (cells.at(-1) === "") cells.pop();
  return cells.map((cell) => {
    const value = Number(cell);
    if (Number.isFinite(value) && (value !== 0 || cell.trim() !== "")) return value;
    throw new InputError(`$$${keyword} has "${cell.trim().slice(0, 30)}", where a number is needed.`);
  });
}

export class AsciiGeometry implements GeometryReader {
  closed = false;
  private pending = "";
  private commands = 0;

  constructor(
    private readonly unit: number,
    private readonly sink: GeometrySink,
  ) {}

  get place(): string {
    return `command ${formatNumber(this.commands)}`;
  }

  push(bytes: Buffer): void {
    const text = bytes.toString("latin1");
    let cut = text.lastIndexOf("\n$$");
    if (cut < 0 && this.pending.length > LONG_LINE) cut = text.lastIndexOf("$$");
    if (cut >= 0) this.read(this.pending + text.slice(0, cut));
    this.pending = cut >= 0 ? text.slice(cut) : this.pending + text;
    if (this.pending.length > LIMITS.commandBytes) throw overLimit("it", "bytes in one command", LIMITS.commandBytes);
  }

  end(): void {
    this.read(this.pending);
  }

  private read(text: string): void {
    for (const [keyword, parameters] of commandsOf(text)) {
      if (this.closed && keyword === "HEADERSTART")
        throw new InputError("a second file begins here.\nGive the files one by one.");
      if (this.closed) continue;
      this.commands++;
      if (keyword === "GEOMETRYEND") this.closed = true;
      else if (keyword === "POLYLINE" || keyword === "HATCHES") this.vectors(keyword, parameters);
      else if (Object.hasOwn(SETTINGS, keyword)) this.setting(keyword, parameters);
      else if (keyword === "LAYER") {
        const numbers = numbersOf(keyword, parameters);
        if (numbers.length !== 1) throw new InputError(`$$LAYER has ${numbers.length} numbers, where one is needed.`);
        this.sink.layer(numbers[0] * this.unit);
      }
    }
  }

  private setting(keyword: string, parameters: string): void {
    const numbers = numbersOf(keyword, parameters);
    if (numbers.length !== 1)
      throw new InputError(`$$${keyword} has ${numbers.length} numbers, where one with a decimal point is needed.`);
    this.sink.setting(SETTINGS[keyword], numbers[0]);
  }

  private vectors(keyword: string, parameters: string): void {
    const numbers = numbersOf(keyword, parameters);
    const polyline = keyword === "POLYLINE";
    const first = polyline ? 3 : 2;
    const stated = numbers[first - 1];
    const points = new Float32Array(Math.max(numbers.length - first, 0));
    if (!Number.isInteger(stated) || points.length !== stated * (polyline ? 2 : 4)) {
      const promise = polyline ? count(stated ?? 0, "point") : count(stated ?? 0, "hatch", "hatches");
      throw new InputError(`$$${keyword} announces ${promise}, but has ${count(points.length, "coordinate")}.`);
    }
    for (let index = 0; index < points.length; index++) points[index] = numbers[first + index] * this.unit;
    this.sink.vectors(numbers[0], polyline, points);
  }
}
