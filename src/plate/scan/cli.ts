import { parse } from "node:path";
import { InputError } from "../../base/errors.js";
import { count } from "../../base/wording.js";
import { AsciiGeometry } from "./cli-ascii.js";
import { BinaryGeometry } from "./cli-binary.js";
import { type CliHeader, type GeometryReader, type GeometrySink, readHeader } from "./cli-header.js";
import { LIMITS, overLimit } from "./limits.js";
import type { FilePart, LaserSettings, ScanListener, Vectors } from "./listener.js";

/** A file knows its parts only by their ids. */
interface CliListener extends Pick<ScanListener, "layer"> {
  vectors(vectors: Omit<Vectors, "part"> & { id: number }): void;
}

/** The pieces again, the first of which holds the header, if the file has one. */
async function* withWholeHead(pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let [head, size]: [Buffer[] | undefined, number] = [[], 0];
  for await (const piece of pieces) {
    size += piece.length;
    if (!head) yield piece;
    else if (size < LIMITS.headerBytes) head.push(piece);
    else {
      yield Buffer.concat([...head, piece]);
      head = undefined;
    }
  }
  if (head) yield Buffer.concat(head);
}

/** Streams one Common Layer Interface file to the listener that its header calls for. `name` is for messages. */
export async function readCli(
  name: string,
  pieces: AsyncIterable<Buffer>,
  signal: AbortSignal | undefined,
  listenerFor: (header: CliHeader) => CliListener,
): Promise<void> {
  let listener: CliListener;
  let [size, layers] = [0, 0];
  let settings: LaserSettings = {};
  let header!: CliHeader;
  let reader!: GeometryReader;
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
      throw new InputError(`${name}, ${layers > 0 ? `layer ${layers}, ` : ""}${reader.place}: ${error.message}`);
    }
  };

  for await (let piece of withWholeHead(pieces)) {
    signal?.throwIfAborted();
    size += piece.length;
    if (size > LIMITS.bytes) throw overLimit(name, "bytes", LIMITS.bytes);
    if (!reader) {
      header = readHeader(name, piece.subarray(0, LIMITS.headerBytes));
      listener = listenerFor(header);
      reader = header.binary ? new BinaryGeometry(header, sink, header.bytes) : new AsciiGeometry(header.unit, sink);
      piece = piece.subarray(header.bytes);
    }
    placing(() => reader.push(piece));
  }
  placing(() => reader.end());
  // A binary file has no mark at its end, so only its count of layers can show that it is whole.
  if (!reader.closed && (!header.binary || layers < (header.layers ?? 0))) {
    const lack = header.binary
      ? `its header announces ${count(header.layers ?? 0, "layer")}`
      : "it has no $$GEOMETRYEND";
    throw new InputError(`${name} is cut off: it ends in layer ${layers}, but ${lack}.\nCopy or export it again.`);
  }
}

export function labelOf(labels: CliHeader["labels"], id: number): string | undefined {
  const label = labels.get(id);
  if (label?.includes("\uFFFD"))
    throw new InputError(
      `the label "${label}" is not UTF-8, and may be Latin-1 (Windows-1252).\nExport it as UTF-8, or name the part without accents.`,
    );
  return label;
}

/** A `.cli` by itself, in which each id is a part. */
export async function readCliFile(
  path: string,
  pieces: AsyncIterable<Buffer>,
  listener: ScanListener,
  signal?: AbortSignal,
): Promise<void> {
  const parts = new Map<number, FilePart>();
  await readCli(path, pieces, signal, ({ labels }) => ({
    layer: (z) => listener.layer(z),
    vectors: ({ id, ...vectors }) => {
      if (vectors.points.length < 4) return;
      if (!parts.has(id)) {
        // A file of one part may give its vectors another id than its label.
        const alone = labels.size === 1 ? labelOf(labels, [...labels.keys()][0]) : parse(path).name;
        parts.set(id, { name: labelOf(labels, id) ?? (parts.size === 0 ? (alone as string) : String(id)) });
        if (parts.size === 2) for (const [own, part] of parts) part.name = labels.get(own) ?? String(own);
      }
      listener.vectors({ ...vectors, part: parts.get(id) as FilePart });
    },
  }));
}
