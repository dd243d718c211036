// People mail a PDF without the files beside it, so it carries a seal of its own. That is a comment just before its last
// `startxref`, where it moves no object and PDF/A allows it. The seal covers all of the file but its own line.
import { createHash, type KeyObject, sign, verify } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import * as z from "zod";
import { derOf, keyOf, type Seal } from "../../record/seal.js";

const MOST_BYTES = 2 ** 28;
const LINE = /^%alloyscope-seal (\S+)(?: (\S+))?\n/m;
const MARK = /\(alloyscope digest ([\da-f]{64})( sealed)?\)/;

const CLAIM = z.object({
  digest: z.string(),
  /** The record's folder, from the certificate's. */
  record: z.string(),
  part: z.string().nullable(),
  verdict: z.enum(["pass", "fail", "inconclusive"]),
  disposition: z.enum(["open", "released", "rejected"]),
});
const SEALED = CLAIM.extend({ sha256: z.string(), key: z.string().optional() });

/** What a certificate says. */
export type Claim = z.infer<typeof CLAIM>;

/** What a certificate's own bytes show. */
export interface Contents {
  digest: string;
  /** Undefined before 0.3.0. Null if it was removed or spoilt, or the rest of the file does not fit it. */
  seal?: (Seal & Claim) | null;
  /** Whether its title names this part. */
  isOf(part: string): boolean;
}

const sha256Of = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

/** A certificate's keywords, which stand in the file as plain text. */
export function digestMark(digest: string): string {
  return `alloyscope digest ${digest} sealed`;
}

/** `key` is the private one. */
export function sealed(pdf: Buffer, claim: Claim, key?: KeyObject): Buffer {
  const json = Buffer.from(
    JSON.stringify({ ...claim, sha256: sha256Of(pdf), key: key && derOf(key).toString("base64") }),
  );
  const words = [json, ...(key ? [sign(null, json, key)] : [])].map((bytes) => bytes.toString("base64"));
  const at = pdf.lastIndexOf("startxref");
  return Buffer.concat([pdf.subarray(0, at), Buffer.from(`%alloyscope-seal ${words.join(" ")}\n`), pdf.subarray(at)]);
}

function sealIn(text: string): Contents["seal"] {
  const found = LINE.exec(text);
  // Anywhere else, the line would shift the objects after it, and so change what the file shows.
  if (!found || !text.startsWith("startxref", found.index + found[0].length)) return null;
  const [json, signature] = [found[1], found[2] ?? ""].map((word) => Buffer.from(word, "base64"));
  try {
    const { key: claimed, ...seal } = SEALED.parse(JSON.parse(json.toString()));
    const key = claimed === undefined ? undefined : keyOf(claimed);
    const isWhole = sha256Of(Buffer.from(text.replace(LINE, ""), "latin1")) === seal.sha256;
    return isWhole && (key ? verify(null, json, key, signature) : !found[2]) ? { ...seal, key, isSigned: !!key } : null;
  } catch {
    return null;
  }
}

/** Undefined for a file that is no certificate. */
export function contentsOf(path: string): Contents | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile() || found.size > MOST_BYTES) return undefined;
  const text = readFileSync(path, "latin1");
  const [, marked, isSealed] = MARK.exec(text) ?? [];
  const seal = isSealed || LINE.test(text) ? sealIn(text) : undefined;
  if (!marked && seal === undefined) return undefined;
  const spellings = (words: string): string[] => [words, Buffer.from(words, "utf16le").swap16().toString("latin1")];
  return {
    digest: seal?.digest ?? marked ?? "unknown",
    seal,
    isOf: (part) =>
      seal ? seal.part === part : spellings(`: part ${part}`).some((words) => text.includes(`${words})`)),
  };
}
