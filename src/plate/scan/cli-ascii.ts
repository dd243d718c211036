import { InputError } from "../../base/errors.js";
import { count, formatNumber } from "../../base/wording.js";
import type { GeometryReader, GeometrySink } from "./cli-header.js";
import { CliLexer, type CliTokens } from "./cli-lexer.js";
import { LIMITS, overLimit } from "./limits.js";
import type { LaserSettings } from "./listener.js";

/** Commands that writers have added to the format. */
const SETTINGS = new Map<string, keyof LaserSettings>([
  ["POWER", "power"],
  ["SPEED", "speed"],
  ["FOCUS", "focus"],
  ["LASER", "laser"],
]);
const WITH_NUMBERS = new Set(["LAYER", "POLYLINE", "HATCHES", ...SETTINGS.keys()]);
/** The format ignores these wherever they stand, so a line may break within a number. */
const IGNORED = /[^\w.,+-]+/g;
const LONGEST_NUMBER = 100;

export class AsciiGeometry implements GeometryReader, CliTokens {
  closed = false;
  private readonly lexer = new CliLexer(this);
  private commands = 0;
  private keyword = "";
  /** Those of the command so far, and the start of the next. */
  private numbers = new Float64Array(1024);
  private length = 0;
  private cell = "";

  constructor(
    private readonly unit: number,
    private readonly sink: GeometrySink,
  ) {}

  get place(): string {
    return `command ${formatNumber(this.commands)}`;
  }

  push(bytes: Buffer): void {
    this.lexer.push(bytes.toString("latin1"));
  }

  end(): void {
    this.lexer.push("", true);
    this.command("");
  }

  command(next: string): boolean {
    if (this.cell !== "") this.add(this.cell);
    if (WITH_NUMBERS.has(this.keyword)) this.finish(this.numbers.subarray(0, this.length));
    if (this.closed && next === "HEADERSTART")
      throw new InputError("a second file begins here.\nGive the files one by one.");
    this.closed ||= next === "GEOMETRYEND";
    [this.keyword, this.length, this.cell] = [this.closed ? "" : next, 0, ""];
    this.commands++;
    return false;
  }

  text(run: string): void {
    if (!WITH_NUMBERS.has(this.keyword)) return;
    const text = this.cell + run.replace(IGNORED, "");
    let at = 0;
    for (let comma = text.indexOf(","); comma >= 0; comma = text.indexOf(",", at)) {
      this.add(text.slice(at, comma));
      at = comma + 1;
    }
    this.cell = text.slice(at, at + LONGEST_NUMBER + 1);
  }

  private add(cell: string): void {
    const value = Number(cell);
    if (!Number.isFinite(value) || cell === "" || cell.length > LONGEST_NUMBER)
      throw new InputError(`$$${this.keyword} has "${cell.slice(0, 30)}", where a number is needed.`);
    if (this.length === this.numbers.length) {
      if (this.length > 4 * LIMITS.vectorsInLayer) throw overLimit("a command", "vectors", LIMITS.vectorsInLayer);
      const shorter = this.numbers;
      this.numbers = new Float64Array(2 * this.length);
      this.numbers.set(shorter);
    }
    this.numbers[this.length++] = value;
  }

  private finish(numbers: Float64Array): void {
    const { keyword } = this;
    const setting = SETTINGS.get(keyword);
    if (!setting && keyword !== "LAYER") this.vectors(numbers);
    else if (numbers.length !== 1)
      throw new InputError(`$$${keyword} has ${numbers.length} numbers, where one with a decimal point is needed.`);
    else if (setting) this.sink.setting(setting, numbers[0]);
    else this.sink.layer(numbers[0] * this.unit);
  }

  private vectors(numbers: Float64Array): void {
    const polyline = this.keyword === "POLYLINE";
    const first = polyline ? 3 : 2;
    const stated = numbers[first - 1];
    const points = new Float32Array(Math.max(numbers.length - first, 0));
    for (let index = 0; index < points.length; index++) points[index] = numbers[first + index] * this.unit;
    // Some writers do not count the point that closes a polyline.
    const isClosed = polyline && points[0] === points.at(-2) && points[1] === points.at(-1);
    const extra = points.length - stated * (polyline ? 2 : 4);
    if (!Number.isInteger(stated) || (extra !== 0 && !(isClosed && extra === 2))) {
      const promise = polyline ? count(stated ?? 0, "point") : count(stated ?? 0, "hatch", "hatches");
      throw new InputError(`$$${this.keyword} announces ${promise}, but has ${count(points.length, "coordinate")}.`);
    }
    this.sink.vectors(numbers[0], polyline, points);
  }
}
