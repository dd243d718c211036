import { asInputError } from "../base/errors.js";
import { median } from "../base/statistics.js";
import { allowanceOf } from "../plate/plan.js";
import { verifiedEntries } from "../record/chain.js";
import { type Disposition, signOff } from "../record/disposition.js";
import type { SensorLevel } from "../record/entries.js";
import { openRecordFile, readRecord } from "../record/reader.js";
import { partOfBody } from "../verdict/bodies.js";
import type { Qualification, RecordHeader } from "../verdict/qualification.js";
import type { Verdict } from "../verdict/verdict.js";

/** A record in a line. All but `record` is missing where it cannot be read, and the result until the build has ended. */
export interface PastBuild {
  record: string;
  problem?: string;
  machine?: string;
  parts?: string[];
  lot?: string;
  started?: string;
  verdict?: Verdict;
  reason?: string;
  disposition?: Disposition;
  /** The median of measured less planned composition. */
  offset?: number;
  unit?: string;
  levels?: SensorLevel[];
}

function labelsOf({ machine, meta, plate, model }: RecordHeader): Omit<PastBuild, "record"> {
  const given = (key: RegExp): string | undefined => Object.entries(meta).find(([name]) => key.test(name.trim()))?.[1];
  return {
    machine: machine ?? given(/^machine$/i),
    parts: [given(/^part$/i) ?? [], plate?.parts.map(({ part }) => partOfBody(plate.plans, part) ?? part) ?? []].flat(),
    lot: given(/^(powder[\W_]?)?(lot|batch)$/i),
    unit: model.unit,
  };
}

function offsetOf(build: Qualification): number | undefined {
  const offsets = (
    build.parts?.flatMap((part): Pick<typeof part, "plan" | "layers">[] => part.bodies ?? [part]) ?? [build]
  ).flatMap(({ plan, layers }) =>
    layers.flatMap(({ layer, value, cause }) => {
      const ends = allowanceOf(plan, layer)?.ends ?? [];
      const planned = ends.length === 1 ? ends[0].value : null;
      return value === null || planned === null || cause === "uncertain-number" ? [] : value - planned;
    }),
  );
  return offsets.length > 0 ? Number(median(offsets).toPrecision(4)) : undefined;
}

/** Reads no further than the first entry, as the record of a running build is looked at again and again. */
function ifUnfinished(record: string): PastBuild | undefined {
  const database = openRecordFile(record, "ro");
  try {
    if (database.rows("SELECT 1 FROM entries WHERE kind = 'finish'").length > 0) return undefined;
    const [first] = verifiedEntries(database, record);
    return { record, ...labelsOf(first.body as RecordHeader), started: first.time };
  } finally {
    database.close();
  }
}

function ended(record: string): PastBuild {
  let levels: SensorLevel[] = [];
  const build = readRecord(record, (entry) => {
    if (entry.kind === "levels") levels = entry.body.levels;
  });
  const { verdict, reason } = build.summary;
  const result = build.finished && { verdict, reason, disposition: signOff(build).disposition };
  return { record, ...labelsOf(build), started: build.started, ...result, offset: offsetOf(build), levels };
}

export function pastBuild(record: string): PastBuild {
  try {
    return ifUnfinished(record) ?? ended(record);
  } catch {
    // Where the quick look fails, the whole reading either copes or names the cause.
  }
  try {
    return ended(record);
  } catch (error) {
    return { record, problem: (asInputError(error, record) ?? (error as Error)).message.split("\n")[0] };
  }
}
