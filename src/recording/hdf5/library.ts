import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as h5wasm from "h5wasm/node";
import { InputError } from "../../base/errors.js";
import type { SourceFile } from "../source-file.js";
import { writerOf } from "./superblock.js";

export type Library = typeof h5wasm;

/** A file that is open in the library. */
export interface Session {
  file: SourceFile;
  library: Library;
  root: h5wasm.File;
  /** What the library threw, as the user's to put right. */
  blame(error: unknown): InputError;
}

let current: { library: Library; generation: number } = { library: h5wasm, generation: 0 };
/** An error leaves handles open, through which the library would go on seeing a file as it was. It knows files by inode. */
const spoilt = new Set<string>();

async function libraryFor(identity: string): Promise<Library> {
  if (spoilt.has(identity)) {
    const generation = current.generation + 1;
    current = { library: await import(`${import.meta.resolve("h5wasm/node")}?${generation}`), generation };
    spoilt.clear();
  }
  const { library } = current;
  (await library.ready).activate_throwing_error_handler();
  return library;
}

/** The library's error is a trace through its C code, whose last step names the cause. */
function briefly(error: unknown): unknown {
  if (error instanceof InputError || !(error instanceof Error)) return error;
  return new Error([...error.message.matchAll(/\(\): (.*)/g)].at(-1)?.[1] ?? error.message);
}

export async function openSession(file: SourceFile): Promise<Session> {
  const { dev, ino } = statSync(file.path, { bigint: true });
  const identity = `${dev} ${ino}`;
  const library = await libraryFor(identity);
  const writer = writerOf(file);
  const unclosed = "was not closed by its writer, which is still at work or has crashed.";
  let root: h5wasm.File;
  try {
    root = new library.File(resolve(file.path), writer === "open to readers" ? "Sr" : "r");
  } catch (error) {
    if (writer === "closed") throw file.blame(briefly(error));
    throw file.refusal(`${unclosed}\nWait for it to finish. After a crash, h5clear -s may make the file readable.`);
  }
  if (writer !== "closed") file.warn(`${unclosed} The samples that it flushed are read.`);
  function blame(error: unknown): InputError {
    if (!(error instanceof InputError)) spoilt.add(identity);
    return file.blame(briefly(error));
  }
  return { file, library, root, blame };
}
