import type { KeyObject } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { groupBy } from "../base/lists.js";
import { count } from "../base/wording.js";
import { BrokenChain } from "../record/chain.js";
import { dispositionOf, hasConcession, signOff } from "../record/disposition.js";
import { evidenceOf, statesOf } from "../record/evidence.js";
import { History } from "../record/history.js";
import { locateRecord, placeOf } from "../record/locate.js";
import type { Claim } from "../report/certificate/inner-seal.js";
import {
  certificateAt,
  checkCertificates,
  checkIssue,
  checkSeal,
  checkSigner,
  recordWith,
  subjectOf,
  successorOf,
} from "./certificates.js";
import { type Check, checksOf } from "./check.js";
import { checkPages } from "./pages.js";

interface Vouchers extends Pick<JobOptions, "signal"> {
  digest?: string;
  key?: KeyObject;
  /** Where a certificate's record is, if not where it was when that was issued. */
  record?: string;
}

export interface Audit {
  checks: Check[];
  /** Of the build, or of what a certificate covers: as the record has it now, or else as the certificate says. */
  standing?: Omit<Claim, "record"> & { isConcession?: boolean };
  isCertificate?: true;
}

function standingOf({ part, build, parts }: ReturnType<typeof subjectOf>): Audit["standing"] {
  const disposition = dispositionOf(build, parts);
  const isConcession = disposition === "released" && hasConcession(parts);
  return { part, digest: build.digest, verdict: build.summary.verdict, disposition, isConcession };
}

function openHistory(path: string): { checks: Check[]; history?: History } {
  try {
    const history = new History(path);
    const message = `holds ${count(history.entries, "entry", "entries")}, each with the hash of all before it. Its tables and views are as they were written.`;
    return { history, checks: [checksOf(path)("intact", message)] };
  } catch (error) {
    if (!(error instanceof BrokenChain)) throw error;
    return { checks: [{ file: path, result: "changed", message: error.message }] };
  }
}

function checkDigest(history: History, digest: string): Check {
  const { holds, message } = history.compare(digest);
  return { file: history.path, result: holds ? "intact" : "changed", message };
}

const EVIDENCE = {
  same: "has the SHA-256 that the record gives.",
  changed: "is not the file that the record names: its SHA-256 differs.",
  missing: "is named in the record, but is not there.",
};

/** No verdict or review rests on kept signals, so they may be deleted to free the disk. */
async function checkSignals(folder: string, { signals }: History, signal?: AbortSignal): Promise<Check[]> {
  // The folder's name changes when its record is set aside.
  const within = signals.map((kept) => ({ ...kept, file: kept.file.replace(/^[^/]+\//, "") }));
  const byState = groupBy(await statesOf(folder, within, signal), ({ state }) => state);
  const check = checksOf(folder);
  return [...byState].flatMap(([state, files]) => {
    if (state === "changed") return files.map(({ path }) => checksOf(path)("changed", EVIDENCE.changed));
    const some = count(files.length, "file");
    return state === "same"
      ? check("intact", `has ${some} with the SHA-256 that the record gives.`)
      : check("not-checked", `lacks ${some} that the record names.`);
  });
}

async function checkEvidence(
  folder: string,
  { build }: History,
  mayLack: boolean,
  signal?: AbortSignal,
): Promise<Check[]> {
  const results = { same: "intact", changed: "changed", missing: mayLack ? "not-checked" : "changed" } as const;
  const states = await statesOf(folder, evidenceOf(build), signal);
  return states.map(({ path, state }) => checksOf(path)(results[state], EVIDENCE[state]));
}

async function auditRecord(source: string, { digest, key, record, signal }: Vouchers): Promise<Audit> {
  if (record !== undefined) throw new InputError(`--record has a use only with a certificate, and ${source} is none.`);
  const place = locateRecord(source);
  const { history, checks } = openHistory(place.record);
  if (!history) return { checks };
  const unvouched =
    "was compared with no --digest or --public-key. Whoever can write it could have computed a new chain.";
  if (digest) checks.push(checkDigest(history, digest));
  else if (!key) checks.push(checksOf(place.record)("not-checked", unvouched));
  checks.push(...checkPages(place, history));
  // A record's file may travel without its folder, but a folder must hold all that the record names.
  checks.push(...(await checkEvidence(place.folder, history, !statSync(source).isDirectory(), signal)));
  checks.push(...(await checkSignals(place.signals, history, signal)));
  checks.push(...(await checkCertificates(place.folder, history, key)));
  return { checks, standing: standingOf({ part: null, build: history.build, parts: signOff(history.build).parts }) };
}

async function auditCertificate(path: string, { digest, key, record: given, signal }: Vouchers): Promise<Audit> {
  const found = certificateAt(path);
  if (!found) throw new InputError(`${path} is not a certificate of alloyscope.`);
  const [check, checks] = [
    checksOf(path),
    [await checkSeal(found, key), ...(key ? checkSigner(path, [found], key) : [])],
  ];
  const claim = found.contents?.seal ?? undefined;
  const folder =
    given === undefined
      ? join(dirname(path), found.statement?.record ?? claim?.record ?? ".")
      : locateRecord(given).folder;
  const { record } = placeOf(folder);
  const history = recordWith(found.digest, folder);
  if (history) checks.push(checkIssue(found, history), ...(await checkEvidence(folder, history, true, signal)));
  else if ((found.statement || given) && existsSync(record)) {
    const other = openHistory(record);
    checks.push(...(other.history ? [checkIssue(found, other.history)] : other.checks));
  } else
    checks.push(
      check(
        "not-checked",
        `came without its record, which has the digest ${found.digest}. Only the record can show a withdrawal: give it with --record.`,
      ),
    );

  if (digest && history) checks.push(checkDigest(history, digest));
  else if (digest && found.digest.startsWith(digest)) checks.push(check("intact", "has the digest that was given."));
  else if (digest) checks.push(check("changed", `does not have the digest ${digest}.`));
  return {
    checks,
    standing: history ? standingOf(subjectOf(found, (successorOf(history) ?? history).build)) : claim,
    isCertificate: true,
  };
}

/** Checks a record and what lies beside it, or a certificate and its record. */
export function audit(source: string, vouchers: Vouchers): Promise<Audit> {
  const isCertificate = /\.pdf$/i.test(source) && !statSync(source).isDirectory();
  return isCertificate ? auditCertificate(source, vouchers) : auditRecord(source, vouchers);
}
