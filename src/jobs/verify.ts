import { namingFile } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { type Disposition, signOff } from "../record/disposition.js";
import { readDigest } from "../record/history.js";
import { readKey } from "../record/seal.js";
import { audit } from "../report/verify/audit.js";
import type { Check } from "../report/verify/check.js";
import type { Verdict } from "../verdict/verdict.js";

export interface VerifyOptions extends JobOptions {
  /** A digest that was filed apart from the record, or its first 16 or more digits. */
  digest?: string;
  /** A PEM file. A certificate of the record must be signed by this key. */
  publicKey?: string;
}

export interface Verification {
  /** Whether nothing was found changed, whatever the verdict. */
  intact: boolean;
  checks: Check[];
  /** Those of the whole build now. Null where the record is broken, or was not found beside a certificate. */
  digest: string | null;
  verdict: Verdict | null;
  disposition: Disposition | null;
}

/** Checks a record and what lies beside it, or a certificate and its record. It writes nothing. */
export async function verify(source: string, options: VerifyOptions = {}): Promise<Verification> {
  const digest = options.digest === undefined ? undefined : readDigest(options.digest);
  const key = options.publicKey === undefined ? undefined : await readKey(options.publicKey, "public");
  options.signal?.throwIfAborted();
  const { checks, history } = await namingFile(source, () => audit(source, { digest, key, signal: options.signal }));
  const build = history?.build;
  return {
    intact: checks.every(({ result }) => result !== "changed"),
    checks,
    digest: build?.digest ?? null,
    verdict: build?.summary.verdict ?? null,
    disposition: build ? signOff(build).disposition : null,
  };
}
