import { createReadStream, createWriteStream, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError, namingFile } from "../base/errors.js";
import { hashFile } from "../base/file-hash.js";
import type { Qualification } from "../verdict/qualification.js";
import type { KeptFile } from "../verdict/review.js";

const FOLDER = "evidence";
const MOST_BYTES = 2 ** 32;

/** Refuses what cannot be evidence, before anything is written. */
export function checkEvidence(path: string): Promise<void> {
  return namingFile(path, () => {
    const found = statSync(path);
    if (!found.isFile()) throw new InputError(`${path} is not a file.\nPut a folder of evidence in one archive.`);
    if (found.size === 0) throw new InputError(`${path} is empty, and so is no evidence.`);
    if (found.size > MOST_BYTES) throw new InputError(`${path} is larger than the 4 GB that evidence may have.`);
  });
}

export function evidenceOf({ reviews, measured }: Qualification): KeptFile[] {
  return [...reviews.flatMap(({ evidence }) => evidence), ...measured.map(({ source }) => source)];
}

/** Whether a record's folder still has each of these files as it was. */
export async function statesOf(
  folder: string,
  kept: readonly KeptFile[],
  signal?: AbortSignal,
): Promise<{ path: string; state: "same" | "changed" | "missing" }[]> {
  const states: Awaited<ReturnType<typeof statesOf>> = [];
  for (const [file, sha256] of new Map(kept.map(({ file, sha256 }) => [file, sha256]))) {
    const path = join(folder, file);
    const found = statSync(path, { throwIfNoEntry: false })?.isFile() && (await hashFile(path, signal));
    states.push({ path, state: found === sha256 ? "same" : found ? "changed" : "missing" });
  }
  return states;
}

/** Nobody should sign for evidence that is no longer what was reviewed. */
export async function requireEvidence(folder: string, build: Qualification, signal?: AbortSignal): Promise<void> {
  const lost = (await statesOf(folder, evidenceOf(build), signal)).find(({ state }) => state !== "same");
  if (lost) throw new InputError(`${lost.path}, which a review rests on, is ${lost.state}.\nRestore it from a copy.`);
}

/** Copies a file into the record's folder, under a name that begins with its hash. */
export async function keepEvidence(folder: string, path: string, signal?: AbortSignal): Promise<KeptFile> {
  const partial = join(folder, FOLDER, ".partial");
  await namingFile(join(folder, FOLDER), () => mkdirSync(join(folder, FOLDER), { recursive: true }));
  try {
    rmSync(partial, { force: true });
    await pipeline(createReadStream(path), createWriteStream(partial, { flags: "wx", flush: true }), { signal });
    const sha256 = await hashFile(partial, signal);
    const name = basename(path).replace(/[^\p{L}\p{N}._-]+/gu, "_");
    const file = `${FOLDER}/${sha256.slice(0, 8)}-${name.slice(-60)}`;
    renameSync(partial, join(folder, file));
    return { file, sha256 };
  } finally {
    rmSync(partial, { force: true });
  }
}
