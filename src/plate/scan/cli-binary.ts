import { InputError } from "../../base/errors.js";
import { formatNumber } from "../../base/wording.js";
import type { CliHeader, GeometryReader, GeometrySink } from "./cli-header.js";
import { LIMITS, overLimit } from "./limits.js";

/** By index. `width` is the bytes of each number, and `fields` counts those before the coordinates. */
const COMMANDS: Record<number, { shape: "layer" | "polyline" | "hatches"; width: 2 | 4; fields: number }> = {
  127: { shape: "layer", width: 4, fields: 1 },
  128: { shape: "layer", width: 2, fields: 1 },
  129: { shape: "polyline", width: 2, fields: 3 },
  130: { shape: "polyline", width: 4, fields: 3 },
  131: { shape: "hatches", width: 2, fields: 2 },
  132: { shape: "hatches", width: 4, fields: 2 },
};
/** Writers end the header with a line break, or pad it. No command's index starts with one of these bytes. */
const PADDING = [0, 10, 13, 32];

export class BinaryGeometry implements GeometryReader {
  readonly closed = false;
  private pending: Buffer[] = [];
  private pendingBytes = 0;
  /** How many bytes the next command is known to need. */
  private needed = 2;
  private begun = false;

  constructor(
    private readonly header: CliHeader,
    private readonly sink: GeometrySink,
    /** The byte of the file at which the next command starts. */
    private position: number,
  ) {}

  get place(): string {
    return `byte ${formatNumber(this.position)}`;
  }

  push(piece: Buffer): void {
    this.pending.push(piece);
    this.pendingBytes += piece.length;
    if (this.pendingBytes < this.needed) return;
    const bytes = Buffer.concat(this.pending);
    let at = 0;
    for (; !this.begun && PADDING.includes(bytes[at]); at++) this.position++;
    this.begun ||= at < bytes.length;
    for (;;) {
      this.needed = this.command(bytes, at);
      if (at + this.needed > bytes.length) break;
      at += this.needed;
      this.position += this.needed;
    }
    this.pending = [bytes.subarray(at)];
    this.pendingBytes = bytes.length - at;
  }

  end(): void {
    if (Buffer.concat(this.pending).some((byte) => !PADDING.includes(byte)))
      throw new InputError("the file ends inside a command.\nCopy or export it again.");
  }

  /** Reads the command at `at` if all of it is there. Gives its bytes, as far as they are known. */
  private command(bytes: Buffer, at: number): number {
    const { unit, aligned, signed } = this.header;
    const left = bytes.length - at;
    if (left < 4) return 4;
    const command = COMMANDS[bytes.readUInt16LE(at)];
    if (!command) throw new InputError(`${bytes.readUInt16LE(at)} is no command: they are 127 to 132.`);
    const { shape, width, fields } = command;
    const [first, stride] = aligned ? [4, 4] : [2, width];
    const head = first + fields * stride;
    if (left < head) return head;
    if (shape === "layer") {
      this.sink.layer(unit * (width === 4 ? bytes.readFloatLE(at + first) : bytes.readUInt16LE(at + first)));
      return head;
    }

    const amount = bytes.readUIntLE(at + head - stride, width);
    if (amount > LIMITS.vectorsInLayer) throw overLimit("a command", "vectors", LIMITS.vectorsInLayer);
    const coordinates = amount * (shape === "polyline" ? 2 : 4);
    const size = head + coordinates * width;
    if (left < size) return size;
    const view = new DataView(bytes.buffer, bytes.byteOffset + at + head, coordinates * width);
    const points = new Float32Array(coordinates);
    for (let index = 0; index < coordinates; index++) {
      if (width === 4) points[index] = unit * view.getFloat32(4 * index, true);
      else
        points[index] = unit * (signed[index % 2] ? view.getInt16(2 * index, true) : view.getUint16(2 * index, true));
    }
    this.sink.vectors(bytes.readUIntLE(at + first, width), shape === "polyline", points);
    return size;
  }
}
