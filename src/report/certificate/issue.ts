import { createHash, type KeyObject } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { InputError } from "../../base/errors.js";
import type { JobOptions } from "../../base/job.js";
import { writeTogether } from "../../base/output.js";
import { readSeal, SIGNATURE, STATEMENT, sealFiles } from "../../record/seal.js";
import { type Claim, sealed } from "./inner-seal.js";

/** In the record's folder: a copy of each signed certificate, so that the folder can be checked by itself. */
export const CERTIFICATES = "certificates";

interface Issue extends Omit<Claim, "record">, Pick<JobOptions, "onWarning"> {
  /** The record's. */
  folder: string;
  key?: KeyObject;
}

/** The files beside a certificate are replaced only if they are an earlier seal. */
function requireOwnSeal(out: string): void {
  const seal = readSeal(out);
  const foreign = seal === null ? STATEMENT : !seal?.key && existsSync(out + SIGNATURE) && SIGNATURE;
  if (foreign)
    throw new InputError(`${out}${foreign} was not written by alloyscope, so it stays.\nChoose another --out.`);
}

/** Writes a certificate with its seal, and gives the paths of all three. */
export function issue(out: string, pages: Buffer, { folder, key, onWarning, ...claim }: Issue): string[] {
  const recordFrom = (path: string): string => relative(dirname(path), folder).replaceAll(sep, "/") || ".";
  const pdf = sealed(pages, { ...claim, record: recordFrom(out) }, key);
  const sha256 = createHash("sha256").update(pdf).digest("hex");
  const write = (path: string): string[] => {
    const beside = sealFiles(basename(path), { digest: claim.digest, record: recordFrom(path), sha256, key });
    const files = Object.entries({ "": pdf, ...beside }).map(([ending, content]) => [path + ending, content] as const);
    writeTogether(files);
    return files.flatMap(([file, content]) => (content ? file : []));
  };
  requireOwnSeal(out);
  const written = write(out);
  try {
    if (key) write(join(folder, CERTIFICATES, `${sha256.slice(0, 8)}-${basename(out)}`));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    onWarning?.(`No copy of the certificate was kept with the record: ${error.message}`);
  }
  return written;
}
