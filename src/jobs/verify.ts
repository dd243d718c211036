import { namingFile } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import type { Disposition } from "../record/disposition.js";
import { readDigest } from "../record/history.js";
import { readKey } from "../record/seal.js";
import type { Verdict } from "../verdict/verdict.js";
import { audit } from "../verify/audit.js";
import type { Check } from "../verify/check.js";

export interface VerifyOptions extends JobOptions {
  /** A digest that was filed apart from the record, or its first 16 or more digits. */
  digest?: string;
  /** A PEM file. A certificate of the record must be signed by this key. */
  publicKey?: string;
  /** A certificate's record, where either has been moved. */
  record?: string;
}

export interface Verification {
  /** "superseded" is only for a certificate, and "unchecked" means that a certificate or a page could not be checked. */
  outcome: "intact" | "changed" | "superseded" | "unchecked";
  /** Whether all was checked and nothing was found changed, whatever the verdict. */
  intact: boolean;
  checks: Check[];
  /** The part that a certificate covers, or null for a whole build. */
  part: string | null;
  /** Of that, as the record has it now or, without its record, as a certificate says. Null where neither can tell. */
  digest: string | null;
  verdict: Verdict | null;
  disposition: Disposition | null;
  /** Whether its record shows that the release rests on a concession. */
  isConcession: boolean;
}

/** Checks a record and what lies beside it, or a certificate and its record. It writes nothing. */
export async function verify(source: string, options: VerifyOptions = {}): Promise<Verification> {
  const digest = options.digest === undefined ? undefined : readDigest(options.digest);
  const key = options.publicKey === undefined ? undefined : await readKey(options.publicKey, "public");
  options.signal?.throwIfAborted();
  const { checks, standing, isCertificate } = await namingFile(source, () =>
    audit(source, { digest, key, record: options.record, signal: options.signal }),
  );
  const has = (wanted: Check["result"]): boolean => checks.some(({ result }) => result === wanted);
  const outcomes = [
    has("changed") && "changed",
    checks.some(({ mayMislead }) => mayMislead) && "unchecked",
    // A record keeps a copy of every certificate, and says itself how the build stands.
    isCertificate && has("superseded") && "superseded",
  ] as const;
  const outcome = outcomes.find((one) => one) || "intact";
  return {
    outcome,
    intact: outcome === "intact" || outcome === "superseded",
    checks,
    part: standing?.part ?? null,
    digest: standing?.digest ?? null,
    verdict: standing?.verdict ?? null,
    disposition: standing?.disposition ?? null,
    isConcession: standing?.isConcession ?? false,
  };
}
