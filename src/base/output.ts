import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { asInputError, InputError } from "./errors.js";

/** Lists what alloyscope wrote in a folder, so that `--force` removes nothing else. */
const INVENTORY = ".alloyscope-files.json";

export interface Claim {
  force?: boolean;
  /** Files and folders that the job reads, which no output may replace. */
  inputs?: readonly string[];
}

function siblingOf(path: string): string {
  const target = resolve(path);
  mkdirSync(dirname(target), { recursive: true });
  return join(dirname(target), `.${basename(target).slice(0, 80)}.${randomUUID().slice(0, 8)}.partial`);
}

/** Readers see the old file or the whole new one, even after a power cut. */
export function writeAtomically(path: string, content: string | Uint8Array): void {
  let partial: string | undefined;
  try {
    partial = siblingOf(path);
    writeFileSync(partial, content, { flush: true });
    renameSync(partial, path);
  } catch (error) {
    if (partial) rmSync(partial, { force: true });
    throw asInputError(error, path) ?? error;
  }
}

function refuseToReplace(path: string, doomed: readonly string[], { force, inputs = [] }: Claim): void {
  const sources = inputs.filter((input) => existsSync(input)).map((input) => realpathSync(input));
  const doomedPaths = new Set([path, ...doomed].map((file) => realpathSync(file)));
  const input = sources.find((source) => doomedPaths.has(source));
  if (input)
    throw new InputError(`${input} is an input of this command, so it cannot be replaced.\nChoose another --out.`);
  if (!force) throw new InputError(`${path} already exists.\nChoose another --out, or add --force to replace it.`);
}

/** Checks, before the work starts, that a file may be written at `path`. `isOurs` recognises an earlier output. */
export function claimFile(path: string, claim: Claim, isOurs: (path: string) => boolean): void {
  if (existsSync(path)) {
    if (!statSync(path).isFile() || !isOurs(path)) {
      throw new InputError(
        `${path} exists and is not an earlier output of this command, so it stays.\nChoose another --out.`,
      );
    }
    refuseToReplace(path, [], claim);
  }
  const probe = siblingOf(path);
  try {
    writeFileSync(probe, "");
    rmSync(probe);
  } catch (error) {
    throw asInputError(error, path) ?? error;
  }
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"));
}

/** The files that alloyscope wrote in `folder` and that are still there. */
function inventoryOf(folder: string): string[] {
  try {
    const names: string[] = JSON.parse(readFileSync(join(folder, INVENTORY), "utf8"));
    const inside = names.filter((name) => !isAbsolute(name) && !name.split(/[\\/]/).includes(".."));
    return inside.filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile());
  } catch {
    return [];
  }
}

/** Checks that a folder may be written at `path`, and gives the files of an earlier output there. */
export function claimFolder(path: string, claim: Claim): string[] {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory())
    throw new InputError(`${path} is a file, where a folder is needed.\nChoose another --out.`);
  const earlier = inventoryOf(path);
  if (earlier.length > 0)
    refuseToReplace(
      path,
      earlier.map((name) => join(path, name)),
      claim,
    );
  else if (!claim.force && readdirSync(path).some((name) => name !== INVENTORY)) {
    throw new InputError(
      `${path} already holds other files.\nChoose another --out, or add --force to write beside them.`,
    );
  }
  return earlier;
}

function moveInto(path: string, staging: string, earlier: readonly string[]): void {
  const written = filesUnder(staging);
  const ours = new Set([...earlier, INVENTORY]);
  const foreign = written.find((name) => !ours.has(name) && existsSync(join(path, name)));
  if (foreign)
    throw new InputError(`${join(path, foreign)} was not written by alloyscope, so it stays.\nChoose another --out.`);
  for (const name of earlier) rmSync(join(path, name), { force: true });
  for (const folder of new Set(earlier.map((name) => dirname(join(path, name))))) {
    if (resolve(folder) !== resolve(path) && readdirSync(folder).length === 0) rmdirSync(folder);
  }
  for (const name of written) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    renameSync(join(staging, name), join(path, name));
  }
}

/** Lets `write` fill a staging folder, which becomes `path` only if all went well. Users' files in `path` stay. */
export async function writeFolder<T>(path: string, claim: Claim, write: (staging: string) => Promise<T>): Promise<T> {
  const earlier = claimFolder(path, claim);
  const staging = siblingOf(path);
  try {
    mkdirSync(staging);
    const result = await write(staging);
    const written = filesUnder(staging);
    writeFileSync(join(staging, INVENTORY), JSON.stringify(written));
    if (existsSync(path)) moveInto(path, staging, earlier);
    else renameSync(staging, path);
    return result;
  } catch (error) {
    const failed = (error as NodeJS.ErrnoException).path;
    throw asInputError(error, !failed || failed.startsWith(staging) ? path : failed) ?? error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
