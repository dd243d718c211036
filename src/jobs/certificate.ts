import { basename } from "node:path";
import { InputError } from "../base/errors.js";
import type { OutputOptions } from "../base/job.js";
import { holdFile } from "../base/output.js";
import { type Disposition, dispositionOf, partsNamed } from "../record/disposition.js";
import { requireEvidence } from "../record/evidence.js";
import { RECORD_FILE } from "../record/format.js";
import { History } from "../record/history.js";
import { locateRecord } from "../record/locate.js";
import { readRecord } from "../record/reader.js";
import { fingerprintOf, readKey } from "../record/seal.js";
import { contentsOf } from "../report/certificate/inner-seal.js";
import { issue } from "../report/certificate/issue.js";
import type { Verdict } from "../verdict/verdict.js";
import { successorOf } from "../verify/certificates.js";

export interface CertificateOptions extends OutputOptions {
  /** The PDF to write. */
  out: string;
  /** One part of a plate. By default, the whole build. */
  part?: string;
  /** A private Ed25519 key in a PEM file, to sign with. */
  key?: string;
  /** A TrueType or OpenType file, for scripts other than Latin, Greek and Cyrillic. */
  font?: string;
}

export interface Certificate {
  part: string | null;
  verdict: Verdict;
  disposition: Disposition;
  digest: string;
  /** The fingerprint of the key that signed. */
  signer: string | null;
  files: { certificate: string; statement: string; signature: string | null };
}

/** Writes the document to sign and file, for a build or one part. The record does not change. */
export async function certificate(source: string, options: CertificateOptions): Promise<Certificate> {
  const { out, part, font, force, signal, onWarning } = options;
  if (!/\.pdf$/i.test(out)) throw new InputError(`--out is "${out}", but a certificate's name must end in .pdf.`);
  const key = options.key === undefined ? undefined : await readKey(options.key, "private");
  const { folder, record } = locateRecord(source);
  return holdFile(
    out,
    { force, signal },
    (path) => contentsOf(path) !== undefined,
    async () => {
      const successor = basename(record) === RECORD_FILE ? undefined : successorOf(new History(record));
      if (successor)
        throw new InputError(
          `The recordings of ${record} were judged again, in ${successor.path}.\nCertify that record.`,
        );
      const build = readRecord(record);
      const parts = partsNamed(build, part);
      const subject = part === undefined ? build : parts[0].build;
      await requireEvidence(folder, build, signal);
      const signer = key && fingerprintOf(key);
      // The figures' libraries are slow to load.
      const { certificatePdf } = await import("../report/certificate/certificate-document.js");
      const pdf = await certificatePdf({ build, subject, parts, issued: new Date(), signer }, font);
      signal?.throwIfAborted();
      const claim = {
        part: part === undefined ? null : parts[0].part,
        verdict: subject.summary.verdict,
        disposition: dispositionOf(subject, parts),
        digest: build.digest,
      };
      const [certificate, statement, signature = null] = issue(out, pdf, { ...claim, folder, key, onWarning });
      return { ...claim, signer: signer ?? null, files: { certificate, statement, signature } };
    },
  );
}
