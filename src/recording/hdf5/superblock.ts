import { asInputError } from "../../base/errors.js";
import { SourceFile } from "../source-file.js";

const SIGNATURE = "\x89HDF\r\n\x1a\n";
const FLAGS = { writing: 1, verified: 2, allowsReaders: 4 };

/** Where the superblock lies, from which addresses count. A user block, such as MATLAB's, moves it to a power of two. */
export function baseOf(file: SourceFile): number | undefined {
  for (let position = 0; position + 24 <= file.size; position = Math.max(512, 2 * position))
    if (file.bytes(position, SIGNATURE.length).toString("latin1") === SIGNATURE) return position;
  return undefined;
}

/** What the superblock says of the file's writer. The library sets its flags on opening, and clears them on closing. */
export function writerOf(file: SourceFile): "closed" | "open" | "open to readers" {
  const head = file.bytes(baseOf(file) ?? file.size, 24);
  const flags = head[head[8] < 2 ? 20 : 11] ?? 0;
  // Libraries before 1.8, as in old MATLAB, set this one too, and never cleared either.
  if (flags & FLAGS.verified) return "closed";
  return flags & FLAGS.allowsReaders ? "open to readers" : flags & FLAGS.writing ? "open" : "closed";
}

/** Whether `path` is an HDF5 file that its writer has not closed: it is still being written, or the writer crashed. */
export function isOpenForWriting(path: string): boolean {
  let file: SourceFile | undefined;
  try {
    file = new SourceFile(path);
    return writerOf(file) !== "closed";
  } catch (error) {
    // Whatever is wrong with the file shows when it is read.
    if (asInputError(error, path)) return false;
    throw error;
  } finally {
    file?.close();
  }
}
