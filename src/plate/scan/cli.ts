import { InputError } from "../../base/errors.js";
import { count } from "../../base/wording.js";
import { AsciiGeometry } from "./cli-ascii.js";
import { BinaryGeometry } from "./cli-binary.js";
import {
  type CliHeader,
  type GeometryReader,
  type GeometrySink,
  type LaserSettings,
  readHeader,
} from "./cli-header.js";
import { LIMITS, overLimit } from "./limits.js";

const HEADER_END = "$$HEADEREND";

/** Vectors as a file gives them, with the settings that it last stated. */
export interface CliVectors {
  id: number;
  polyline: boolean;
  points: Float32Array;
  settings: LaserSettings;
}

export interface CliListener {
  layer(z: number): void;
  vectors(vectors: CliVectors): void;
}

/** Streams one Common Layer Interface file to `listener`, and gives its labels by id. `name` is for messages. */
export async function readCli(
  name: string,
  pieces: AsyncIterable<Buffer>,
  listener: CliListener,
  signal?: AbortSignal,
): Promise<Map<number, string>> {
  let [head, size, layers] = [Buffer.alloc(0), 0, 0];
  let settings: LaserSettings = {};
  let header: CliHeader | undefined;
  let reader: GeometryReader | undefined;
  const sink: GeometrySink = {
    layer(z): void {
      layers++;
      listener.layer(z);
    },
    vectors(id, polyline, points): void {
      if (layers === 0) throw new InputError("vectors come before the first layer.");
      listener.vectors({ id, polyline, points, settings });
    },
    setting(quantity, value): void {
      settings = { ...settings, [quantity]: quantity === "speed" && value <= 0 ? undefined : value };
    },
  };
  const placing = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${name}, ${layers > 0 ? `layer ${layers}, ` : ""}${reader?.place}: ${error.message}`);
    }
  };

  for await (let piece of pieces) {
    signal?.throwIfAborted();
    size += piece.length;
    if (size > LIMITS.bytes) throw overLimit(name, "bytes", LIMITS.bytes);
    if (!reader) {
      head = Buffer.concat([head, piece]);
      const end = head.toString("latin1").search(/\$\$HEADEREND/i);
      if (end < 0 && head.length > LIMITS.headerBytes) break;
      if (end < 0) continue;
      header = readHeader(name, head.toString("utf8", 0, end));
      const start = end + HEADER_END.length;
      reader = header.binary ? new BinaryGeometry(header, sink, start) : new AsciiGeometry(header.unit, sink);
      piece = head.subarray(start);
    }
    placing(() => reader?.push(piece));
  }
  if (!reader || !header)
    throw new InputError(
      `${name} is no Common Layer Interface file: no header ends with ${HEADER_END} in its first MB.`,
    );
  placing(() => reader.end());
  // A binary file has no mark at its end, so only its count of layers can show that it is whole.
  if (!reader.closed && (!header.binary || layers < (header.layers ?? 0))) {
    const lack = header.binary
      ? `its header announces ${count(header.layers ?? 0, "layer")}`
      : "it has no $$GEOMETRYEND";
    throw new InputError(`${name} is cut off: it ends in layer ${layers}, but ${lack}.\nCopy or export it again.`);
  }
  return header.labels;
}
