import { existsSync } from "node:fs";
import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { layerList } from "../verdict/build-summary.js";
import type { Caveat } from "../verdict/qualification.js";
import { reviewSummary } from "../verdict/review.js";
import { type DecidedPart, isEarlierRejection, signOff } from "./disposition.js";
import { openRecordFile, readRecord } from "./reader.js";
import { namingDatabase } from "./sqlite.js";

const ANY_DECISION = `SELECT 1 FROM entries WHERE kind IN ('review', 'measured')
  OR (kind = 'caveat' AND body ->> 'kind' = 'earlier-rejection') LIMIT 1`;

/** Most records have none, and need not be read whole. */
function hasDecisions(path: string): boolean {
  const database = openRecordFile(path, "ro");
  try {
    return namingDatabase(path, () => database.rows(ANY_DECISION).length > 0);
  } finally {
    database.close();
  }
}

/** What people found against a part, and nobody has answered. */
function standingAgainst({ part, build, layers, strays, caveats }: DecidedPart): string[] {
  const rejections = [...layers, ...strays, ...caveats].flatMap(({ decision, review }) =>
    decision === "rejected" && review ? review : [],
  );
  const measured = layers.filter(({ decision, measuredOff }) => decision === "open" && measuredOff);
  const findings = [
    ...[...new Set(rejections)].map((review) => `${reviewSummary(review)} The reason was "${review.reason}".`),
    ...(measured.length > 0
      ? [
          `${part === null ? "The part" : `Part ${part}`} was measured outside the tolerance in ${layerList(measured.map(({ layer }) => layer))}.`,
        ]
      : []),
  ];
  return [
    ...caveats.flatMap((caveat) =>
      isEarlierRejection(caveat) && caveat.decision !== "concession" ? caveat.message : [],
    ),
    ...findings.map(
      (finding) =>
        `This record replaces another, with the digest ${build.digest.slice(0, 16)}. There, ${finding.replace(/^(The part|Part) /, (words) => words.toLowerCase())}`,
    ),
  ];
}

/** Judging a build again must not wipe out what its record at `path` held against it. `parts` are the new record's. */
export function earlierRejections(path: string, parts: readonly string[]): Caveat[] {
  const caveat = (message: string, names: (string | null)[] = [null]): Caveat => ({
    kind: "earlier-rejection",
    message,
    blocksPass: false,
    ...(names.every((name) => name !== null && parts.includes(name)) && { parts: names as string[] }),
  });
  let isReviewed = false;
  try {
    isReviewed = existsSync(path) && hasDecisions(path);
    const found = (isReviewed ? signOff(readRecord(path)).parts : []).flatMap((own) =>
      standingAgainst(own).map((message) => ({ message, part: own.part })),
    );
    return [...groupBy(found, ({ message }) => message)].map(([message, own]) =>
      caveat(
        message,
        own.map(({ part }) => part),
      ),
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return isReviewed
      ? [caveat("This record replaces another, whose reviews may hold a rejection and can no longer be read.")]
      : [];
  }
}
