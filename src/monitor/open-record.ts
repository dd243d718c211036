import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../base/errors.js";
import { writeAtomically } from "../base/output.js";
import { beginRecord } from "../build/record-folder.js";
import { type BuildSetup, plateFacts } from "../build/set-up.js";
import { pathsOf } from "../build/sources/files.js";
import { reopenRecord } from "../record/folder.js";
import { RECORD_FILE } from "../record/format.js";
import type { RecordWriter } from "../record/writer.js";
import { writeReport } from "../report/build/write-report.js";
import type { Qualification } from "../verdict/qualification.js";
import type { MonitorOptions, MonitorSettings } from "./options.js";

/** Lies beside an ended record until its report is written and the broker has it all. A restart does what is left. */
const LOOSE_ENDS = ".loose-ends";

export interface OpenRecord {
  writer: RecordWriter;
  earlier: Qualification;
  isResumed: boolean;
}

/** Resumes the record in `out`, or begins one. */
export async function openRecord(
  setup: BuildSetup,
  options: MonitorOptions,
  { machine, source }: MonitorSettings,
): Promise<OpenRecord> {
  const { out, force, meta = {}, onWarning } = options;
  const isResumed = !force && existsSync(join(out, RECORD_FILE));
  if (options.reopen && !isResumed) throw new InputError(`${out} holds no record to --reopen.`);
  if (!isResumed) {
    const inputs = [options.replay ?? options.watch ?? []].flat();
    const recordings = source.kind === "replay" ? pathsOf(source.files) : [];
    await beginRecord(setup, options, { mode: "monitor", machine, inputs, recordings, writeReport });
    forgetLooseEnds(out);
  }
  const mayHaveEnded = options.reopen || existsSync(join(out, LOOSE_ENDS));
  const { writer, earlier } = reopenRecord(out, setup.model, setup.plan, { mayHaveEnded, plate: plateFacts(setup) });
  if (!isDeepStrictEqual(earlier.meta, { ...meta }))
    onWarning?.("The record keeps the --meta that it was begun with, which differs from this one.");
  if (isResumed) for (const { message } of earlier.summary.caveats) onWarning?.(message);
  if (earlier.finished) noteLooseEnds(out);
  return { writer, earlier, isResumed };
}

export function noteLooseEnds(out: string): void {
  writeAtomically(join(out, LOOSE_ENDS), "");
}

export function forgetLooseEnds(out: string): void {
  rmSync(join(out, LOOSE_ENDS), { force: true });
}
