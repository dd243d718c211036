import { createHash } from "node:crypto";
import {
  closeSync,
  copyFileSync,
  existsSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { asInputError, InputError } from "./errors.js";
import { INVENTORY, type Inventory, inventoryOf, type OutputKind } from "./inventory.js";
import type { JobOptions } from "./job.js";
import { type Move, moveTogether } from "./moves.js";
import { asOnlyWriter, isPartial, makeFolder, partialIn, type Workspace } from "./output-lock.js";

export interface Claim extends Pick<JobOptions, "signal"> {
  force?: boolean;
  /** Files that the job reads, which no output may replace. */
  inputs?: readonly string[];
}

export interface FolderClaim extends Claim {
  /** An output replaces only one of its own kind. */
  kind: OutputKind;
  /** Gives the moves that take away what must outlive the earlier output, once the new one is whole. */
  rescue?: () => Move[];
}

const ELSEWHERE = "Choose another --out.";

type Content = string | Uint8Array | Iterable<string>;

/** Writes `content` beside `path`, under a name that it adds to the `partials`. */
function writeBeside(path: string, content: Content, partials: string[]): string {
  const partial = partialIn(dirname(path));
  makeFolder(dirname(path));
  partials.push(partial);
  const file = openSync(partial, "w");
  try {
    for (const piece of typeof content === "string" || content instanceof Uint8Array ? [content] : content)
      writeFileSync(file, piece);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
  return partial;
}

/** Replaces all these files or none. Null removes one. Errors name the first. */
export function writeTogether(files: readonly (readonly [path: string, content: Content | null])[]): void {
  const partials: string[] = [];
  try {
    const moves = files.map(
      ([path, content]): Move => [content === null ? null : writeBeside(path, content, partials), path],
    );
    if (partials.length === 1 && files.length === 1) renameSync(partials[0], files[0][0]);
    else moveTogether(moves);
  } catch (error) {
    for (const partial of partials) rmSync(partial, { force: true });
    throw asInputError(error, files[0][0]) ?? error;
  }
}

/** Readers see the old file or the whole new one, even after a power cut. */
export function writeAtomically(path: string, content: Content): void {
  writeTogether([[path, content]]);
}

/** The user knows the output by its `path`, and not by the place where it is made. */
function namingOutput(path: string): (error: NodeJS.ErrnoException & { dest?: string }) => never {
  return (error) => {
    const known = [error.path, error.dest].find((name) => name?.split(sep).some(isPartial) === false);
    throw asInputError(error, known ?? path) ?? error;
  };
}

function refuseToReplace(path: string, doomed: readonly string[], { force, inputs = [] }: Claim): void {
  const doomedPaths = new Set(doomed.map((file) => realpathSync(file)));
  const input = inputs.find((source) => existsSync(source) && doomedPaths.has(realpathSync(source)));
  if (input) throw new InputError(`${input} is an input of this command, so it cannot be replaced.\n${ELSEWHERE}`);
  if (!force) throw new InputError(`${path} already exists.\nChoose another --out, or add --force to replace it.`);
}

/** Lets `work` make the file at `path`, as its one writer. `isOurs` recognises an earlier output of the same command. */
export function holdFile<T>(
  path: string,
  claim: Claim,
  isOurs: (path: string) => boolean,
  work: () => Promise<T>,
): Promise<T> {
  return asOnlyWriter({ folder: dirname(path), purpose: basename(path).toLowerCase(), name: path }, async () => {
    if (existsSync(path)) {
      if (!statSync(path).isFile() || !isOurs(path))
        throw new InputError(`${path} exists and is not an earlier output of this command, so it stays.\n${ELSEWHERE}`);
      refuseToReplace(path, [path], claim);
    }
    return work();
  }).catch(namingOutput(path));
}

function refuseFile(path: string): void {
  if (existsSync(path) && !statSync(path).isDirectory())
    throw new InputError(`${path} is a file, where a folder is needed.\n${ELSEWHERE}`);
}

/** Checks that a folder may be written at `path`, and gives the files of an earlier output there. */
export function claimFolder(path: string, claim: FolderClaim): string[] {
  if (!existsSync(path)) return [];
  refuseFile(path);
  const { kind, files } = inventoryOf(path);
  if (kind && kind !== claim.kind)
    throw new InputError(`${path} holds a ${kind}, which this command never replaces.\n${ELSEWHERE}`);
  if (files.length > 0)
    refuseToReplace(
      path,
      files.map((name) => join(path, name)),
      claim,
    );
  else if (!claim.force && readdirSync(path).some((name) => name !== INVENTORY && !isPartial(name)))
    throw new InputError(
      `${path} already holds other files.\nChoose another --out, or add --force to write beside them.`,
    );
  return files;
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && entry.name !== INVENTORY)
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"));
}

function writeInventory(folder: string, inventory: Inventory): void {
  writeAtomically(join(folder, INVENTORY), JSON.stringify(inventory));
}

/** Nothing old goes until every new file lies on the disk of its place, as a subfolder may be a link to another. */
function moveInto(path: string, staging: string, earlier: readonly string[], { kind, rescue }: FolderClaim): void {
  const written = filesUnder(staging);
  const [wasOurs, isWritten] = [new Set(earlier), new Set(written)];
  // A record is set aside and not replaced, whoever wrote it.
  const isOurs = (name: string): boolean => wasOurs.has(name) || (rescue !== undefined && name.endsWith(".sqlite"));
  const foreign = written.find((name) => !isOurs(name) && lstatSync(join(path, name), { throwIfNoEntry: false }));
  if (foreign) throw new InputError(`${join(path, foreign)} was not written by alloyscope, so it stays.\n${ELSEWHERE}`);
  const arrived: string[] = [];
  try {
    for (const name of written) {
      const folder = dirname(join(path, name));
      makeFolder(folder);
      const partial = partialIn(folder);
      arrived.push(partial);
      try {
        renameSync(join(staging, name), partial);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
        copyFileSync(join(staging, name), partial);
      }
    }
    const stale = earlier.filter((name) => !isWritten.has(name));
    const moves = written.map((name, index): Move => [arrived[index], join(path, name)]);
    const inventory: Inventory = { kind, files: [...written, ...stale], hashes: inventoryOf(staging).hashes };
    const listed = writeBeside(join(path, INVENTORY), JSON.stringify(inventory), arrived);
    moveTogether([[listed, join(path, INVENTORY)], ...(rescue?.() ?? []), ...moves]);
    for (const name of stale) rmSync(join(path, name), { force: true });
    if (stale.length > 0) writeInventory(path, inventoryOf(path));
    for (const folder of new Set(stale.map((name) => dirname(resolve(path, name)))))
      if (lstatSync(folder).isDirectory() && readdirSync(folder).length === 0) rmdirSync(folder);
  } catch (error) {
    for (const partial of arrived) rmSync(partial, { force: true });
    throw error;
  }
}

/** Lets `write` fill a staging folder, whose files replace the earlier output only if all went well. Users' files stay. */
export type FolderWriter = <T>(claim: FolderClaim, write: (staging: string) => Promise<T>) => Promise<T>;

async function replace<T>(
  path: string,
  workspace: Workspace,
  claim: FolderClaim,
  write: (staging: string) => Promise<T>,
): Promise<T> {
  const earlier = claimFolder(path, claim);
  const staging = join(workspace.path, "new");
  mkdirSync(staging);
  const result = await write(staging);
  claim.signal?.throwIfAborted();
  workspace.check();
  moveInto(path, staging, earlier, claim);
  return result;
}

/** Runs `work` as the one writer of the folder at `path`. */
export async function holdFolder<T>(path: string, work: (writeAll: FolderWriter) => Promise<T>): Promise<T> {
  refuseFile(path);
  return asOnlyWriter({ folder: path, purpose: ".", name: path }, (workspace) =>
    work((claim, write) => replace(path, workspace, claim, write)),
  ).catch(namingOutput(path));
}

export function writeFolder<T>(path: string, claim: FolderClaim, write: (staging: string) => Promise<T>): Promise<T> {
  return holdFolder(path, (writeAll) => writeAll(claim, write));
}

/** A free name beside `path`, with the time in it. */
export function nameAside(path: string): string {
  const { dir, name, ext } = parse(path);
  const stem = join(dir, `${name}.${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}`);
  let aside = stem + ext;
  for (let copy = 2; existsSync(aside); copy++) aside = `${stem}-${copy}${ext}`;
  return aside;
}

/** Files of one kind begin alike. */
const OPENING_BYTES = 9;

function hashOf(pieces: Iterable<string | Buffer>): string {
  const hash = createHash("sha256");
  for (const piece of pieces) hash.update(piece);
  return hash.digest("hex");
}

/** Writes files of an output again, piece by piece. One that was changed since is set aside, and one of another kind is refused. */
export function rewriteFiles(
  folder: string,
  contents: Record<string, () => Iterable<string>>,
  onWarning?: JobOptions["onWarning"],
): void {
  const { kind, files, hashes = {} } = inventoryOf(folder);
  const changed = Object.entries(contents).flatMap(([name, pieces]) => {
    const path = join(folder, name);
    const found = existsSync(path) ? readFileSync(path) : undefined;
    const sha256 = found && hashOf([found]);
    if (!found || sha256 === hashes[name] || sha256 === hashOf(pieces())) return [];
    const [first] = pieces();
    if (found.toString("latin1", 0, OPENING_BYTES) === first.slice(0, OPENING_BYTES)) return path;
    throw new InputError(`${path} was not written by alloyscope, so it stays.\nMove it away, and run report.`);
  });
  for (const path of changed) {
    const aside = nameAside(path);
    renameSync(path, aside);
    onWarning?.(`${path} was changed, or written by another release. It is now ${aside}.`);
  }
  for (const [name, pieces] of Object.entries(contents)) {
    const hash = createHash("sha256");
    function* hashed(): Iterable<string> {
      for (const piece of pieces()) {
        hash.update(piece);
        yield piece;
      }
    }
    writeAtomically(join(folder, name), hashed());
    hashes[name] = hash.digest("hex");
  }
  writeInventory(folder, { kind, files: [...new Set([...files, ...Object.keys(contents)])], hashes });
}
