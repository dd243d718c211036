import type { KeyObject } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../base/errors.js";
import { hashFile } from "../base/file-hash.js";
import { type DecidedPart, dispositionOf, isSameSignOff, signOff } from "../record/disposition.js";
import { RECORD_FILE } from "../record/format.js";
import { History } from "../record/history.js";
import { recordsIn } from "../record/locate.js";
import { fingerprintOf, readSeal, type Seal, SIGNATURE, STATEMENT } from "../record/seal.js";
import { type Contents, contentsOf } from "../report/certificate/inner-seal.js";
import { CERTIFICATES } from "../report/certificate/issue.js";
import type { Qualification } from "../verdict/qualification.js";
import { type Check, checksOf } from "./check.js";

/** A certificate as it lies on the disk: the PDF, and the statement beside it. Either may be missing. */
export interface Found {
  path: string;
  digest: string;
  contents?: Contents;
  statement?: Seal | null;
}

/** Undefined for any other file. */
export function certificateAt(path: string): Found | undefined {
  const [contents, statement] = [contentsOf(path), readSeal(path)];
  const digest = contents?.seal?.digest ?? statement?.digest ?? contents?.digest;
  return digest === undefined ? undefined : { path, digest, contents, statement };
}

/** The seal that vouches for it, if that is unbroken. A signed one goes first. */
function sealOf({ contents, statement }: Found): Seal | undefined {
  const seals = [contents?.seal, statement].flatMap((seal) => seal ?? []);
  return seals.find(({ isSigned }) => isSigned) ?? seals[0];
}

const isBy = (seal: Seal | undefined, key: KeyObject): boolean =>
  seal?.isSigned === true && seal.key?.equals(key) === true;

function* historiesIn(folder: string, except?: string): Generator<History> {
  for (const path of recordsIn(folder).filter((other) => !except || resolve(other) !== resolve(except))) {
    try {
      yield new History(path);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  }
}

/** The record in a folder, or set aside there, that has had this digest. */
export function recordWith(digest: string, folder: string, except?: string): History | undefined {
  for (const history of historiesIn(folder, except)) if (history.entryOf(digest) > 0) return history;
}

/** What is wrong with a certificate's seals, if anything is. */
async function breachOf({ path, contents, statement }: Found): Promise<string | undefined> {
  if (contents?.seal === null) return "was changed after it was issued: it does not fit the seal that it carried.";
  if (statement === null) return `has a statement, ${path}${STATEMENT}, that is not as it was written.`;
  // A PDF that carries its own signature does not need the one beside it.
  const mayLackSignature = contents?.seal?.isSigned && !existsSync(path + SIGNATURE);
  if (statement?.key && !statement.isSigned && !mayLackSignature)
    return `has a statement that its signature does not fit: ${path}${STATEMENT} or ${path}${SIGNATURE} was changed or removed.`;
  if (statement && existsSync(path) && (await hashFile(path)) !== statement.sha256)
    return contents?.seal
      ? `fits its own seal, but not the statement beside it. Either the PDF was sealed anew, or ${path}${STATEMENT} is another certificate's.`
      : "was changed after it was issued: its SHA-256 differs from its statement's.";
}

/** A certificate against its seals. */
export async function checkSeal(found: Found, key: KeyObject | undefined): Promise<Check> {
  const [check, seal, breach] = [checksOf(found.path), sealOf(found), await breachOf(found)];
  if (breach) return check("changed", breach);
  if (!existsSync(found.path)) return check("not-checked", "is not there, though its statement is.");
  if (!seal)
    return check("doubtful", `carries no seal and has no ${STATEMENT} file beside it, so it could not be checked.`);
  if (!seal.key)
    return check(
      key ? "doubtful" : "intact",
      "is not signed. It has the SHA-256 that it was issued with, which anyone could have worked out anew.",
    );
  const signed = `is as it was signed by the key ${fingerprintOf(seal.key)}`;
  if (!key) return check("not-checked", `${signed}, but whose key that is needs --public-key.`);
  return isBy(seal, key)
    ? check("intact", `${signed}, which is the one given.`)
    : check("doubtful", `${signed}, which is not the one given.`);
}

/** With a public key, some certificate must bear its signature. One that has lost its seal can show neither. */
export function checkSigner(file: string, certificates: readonly Found[], key: KeyObject): Check[] {
  const isUnsealed = ({ contents, statement }: Found): boolean =>
    contents?.seal === undefined && statement === undefined;
  if (certificates.some((found) => isBy(sealOf(found), key) || isUnsealed(found))) return [];
  const message = `No certificate of ${file} is signed by the key that was given, ${fingerprintOf(key)}.`;
  return [{ file, result: "changed", message }];
}

/** What a certificate covers, as a record has it. */
export function subjectOf(
  { contents }: Found,
  build: Qualification,
): { part: string | null; build: Qualification; parts: DecidedPart[] } {
  const { parts } = signOff(build);
  const own = parts.find(({ part }) => part !== null && contents?.isOf(part));
  return own ? { part: own.part, build: own.build, parts: [own] } : { part: null, build, parts };
}

/** The record that took the place of this one, if it judges the same recordings. */
export function successorOf({ path, build }: History): History | undefined {
  const hashes = new Set(build.inputs.map(({ sha256 }) => sha256));
  for (const other of basename(path) === RECORD_FILE ? [] : historiesIn(dirname(path), path))
    if (other.build.started > build.started && other.build.inputs.some(({ sha256 }) => hashes.has(sha256)))
      return successorOf(other) ?? other;
}

/** A certificate against its record. */
export function checkIssue(found: Found, history: History): Check {
  const [check, entry] = [checksOf(found.path), history.entryOf(found.digest)];
  if (entry === 0)
    return check("changed", `was issued for the digest ${found.digest}, which ${history.path} never had.`);
  const issued = `was issued for entries 1 to ${entry} of ${history.path}. ${history.addedSince(entry)}`;
  const [then, now] = [history.asOf(entry), history.build].map((build) => subjectOf(found, build));
  if (!isSameSignOff(then.parts, now.parts)) {
    const subject = now.part === null ? "The build" : `Part ${now.part}`;
    return check(
      "superseded",
      `${issued} The decisions that it shows no longer hold. ${subject} is now ${dispositionOf(now.build, now.parts)}.`,
    );
  }
  const successor = successorOf(history);
  return successor
    ? check("superseded", `${issued} The same recordings were judged again, in ${successor.path}.`)
    : check("intact", issued);
}

function certificatesIn(folder: string): Found[] {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch {
    return [];
  }
  const paths = new Set(
    names.map((name) => join(folder, name.endsWith(STATEMENT) ? name.slice(0, -STATEMENT.length) : name)),
  );
  return [...paths].sort().flatMap((path) => {
    try {
      return (/\.pdf$/i.test(path) && certificateAt(path)) || [];
    } catch (error) {
      // Another user's PDF is none of this record's.
      if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
      return [];
    }
  });
}

/** The certificates in a record's folder, and those of this record that lie beside that folder. */
export async function checkCertificates(
  folder: string,
  history: History,
  key: KeyObject | undefined,
): Promise<Check[]> {
  const isOurs = ({ digest }: Found): boolean => history.entryOf(digest) > 0;
  const parent = join(folder, "..");
  const beside = resolve(parent) === resolve(folder) ? [] : certificatesIn(parent);
  const within = [folder, join(folder, CERTIFICATES)].flatMap(certificatesIn);
  const own = [...beside.filter(isOurs), ...within].filter(
    (found) => isOurs(found) || !recordWith(found.digest, dirname(history.path), history.path),
  );
  const checks: Check[] = [];
  for (const found of own) checks.push(await checkSeal(found, key), checkIssue(found, history));
  return [...checks, ...(key ? checkSigner(history.path, own.filter(isOurs), key) : [])];
}
