import { basename } from "node:path";
import { InputError } from "../base/errors.js";
import type { JobOptions } from "../base/job.js";
import { draftReview, type ReviewRequest, requiredText } from "../record/draft-review.js";
import { checkEvidence, keepEvidence } from "../record/evidence.js";
import { openToAppend } from "../record/folder.js";
import { RECORD_FILE } from "../record/format.js";
import { locateRecord } from "../record/locate.js";
import { type MeasuredOptions, readMeasured } from "../record/read-measured.js";
import type { RecordWriter } from "../record/writer.js";
import { type BuildResult, resultOf, writeReport } from "../report/build/write-report.js";
import type { Qualification } from "../verdict/qualification.js";
import type { KeptFile } from "../verdict/review.js";

export interface ReviewOptions extends ReviewRequest, MeasuredOptions, JobOptions {
  /** In place of a decision: a CSV of measurements of the finished part. */
  measured?: string;
}

/** Checks what is to be added, and gives the step that adds it, once its files are kept, and gives the new state. */
function prepareEntry(
  build: Qualification,
  options: ReviewOptions,
): (writer: RecordWriter, kept: KeptFile[]) => Qualification {
  const { measured, layers, caveat, accept, reject, evidence, reason } = options;
  if (measured === undefined) {
    const decision = draftReview(build, options);
    return (writer, kept) => ({
      ...build,
      reviews: [...build.reviews, writer.add("review", { ...decision, evidence: kept })],
    });
  }
  if ([layers, caveat, accept, reject, evidence, reason].some(Boolean))
    throw new InputError(
      "--measured adds measurements, and decides nothing.\nGive the decision in a review of its own.",
    );
  const entry = { by: requiredText("by", options.by), ...readMeasured(measured, build, options) };
  return (writer, [source]) => ({
    ...build,
    measured: [...build.measured, writer.add("measured", { ...entry, source })],
  });
}

/** Appends a person's decision, or measurements of the finished part, to a record, and writes its pages again. */
export async function review(source: string, options: ReviewOptions): Promise<BuildResult> {
  const place = locateRecord(source);
  if (basename(place.record) !== RECORD_FILE)
    throw new InputError(
      `${place.record} was set aside or renamed.\nTo review it, put it in a folder as ${RECORD_FILE}.`,
    );
  const files = [options.measured ?? options.evidence ?? []].flat();
  for (const file of files) await checkEvidence(file);
  let append!: ReturnType<typeof prepareEntry>;
  const { writer } = openToAppend(place.folder, (earlier) => {
    append = prepareEntry(earlier, options);
  });
  try {
    const kept: KeptFile[] = [];
    for (const file of files) kept.push(await keepEvidence(place.folder, file, options.signal));
    options.signal?.throwIfAborted();
    const build = { ...append(writer, kept), digest: writer.digest };
    await writeReport(place, build, options.onWarning).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      options.onWarning?.(`The review is in the record, but its pages are out of date. ${error.message}`);
    });
    return resultOf(place, build);
  } finally {
    writer.close();
  }
}
