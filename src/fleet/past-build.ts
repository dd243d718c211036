import { asInputError } from "../base/errors.js";
import { median } from "../base/statistics.js";
import { digestOf } from "../monitor/server/access.js";
import { allowanceOf } from "../plate/plan.js";
import { verifiedEntries } from "../record/chain.js";
import { type Disposition, signOff } from "../record/disposition.js";
import { openRecordFile, readRecord } from "../record/reader.js";
import { findingsOf } from "../report/build/build-findings.js";
import { partOfBody } from "../verdict/bodies.js";
import { type Finding, Findings, worstFirst } from "../verdict/findings.js";
import type { Qualification, RecordHeader, SensorChange } from "../verdict/qualification.js";
import type { Verdict } from "../verdict/verdict.js";

const MOST_FINDINGS = 50;
const FAILURES = `SELECT body FROM entries WHERE kind = 'layer' AND instr(body, '"verdict":"fail"') LIMIT 10000`;

export interface PartResult {
  /** A build that is no plate has one part, which only `--meta part` names. */
  part: string | null;
  verdict: Verdict;
  disposition: Disposition;
}

/** A record in a line. All but `record` is missing where it cannot be read, and the result, but for failures, until the build has ended. */
export interface PastBuild {
  record: string;
  problem?: string;
  machine?: string;
  parts?: string[];
  lot?: string;
  /** When the record was begun, which may be long after the build was `printed`. */
  started?: string;
  printed?: string;
  /** A digest of its recordings, which a build that is qualified again keeps. */
  recordings?: string;
  verdict?: Verdict;
  reason?: string;
  disposition?: Disposition;
  partResults?: PartResult[];
  /** The worst of `findingCount`. */
  findings?: Pick<Finding, "part" | "body" | "layer" | "layers" | "message" | "sites">[];
  findingCount?: number;
  /** The median of measured less planned composition. */
  offset?: number;
  unit?: string;
  sensorChanges?: SensorChange[];
}

function stated({ meta }: RecordHeader, key: RegExp): string | undefined {
  return Object.entries(meta).find(([name]) => key.test(name.trim()))?.[1];
}

function labelsOf(header: RecordHeader, started: string): Omit<PastBuild, "record"> {
  const { machine, plate, model, printed = started } = header;
  const parts = plate?.parts.map(({ part }) => partOfBody(plate.plans, part) ?? part) ?? [];
  // Any other form of a date is read as month and day by some, and as day and month by others.
  const date = new Date(stated(header, /^printed$/i)?.match(/^\d{4}-\d\d-\d\d.*/)?.[0] ?? NaN);
  return {
    machine: machine ?? stated(header, /^machine$/i),
    parts: [...new Set([stated(header, /^part$/i) ?? [], parts].flat())],
    lot: stated(header, /^(powder[\W_]?)?(lot|batch)$/i),
    unit: model.unit,
    started,
    printed: date.toJSON() ?? printed,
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

function worstOf(found: readonly Finding[]): Pick<PastBuild, "findings" | "findingCount"> {
  const findings = worstFirst(found)
    .slice(0, MOST_FINDINGS)
    .map(({ part, body, layer, layers, message, sites }) => ({ part, body, layer, layers, message, sites }));
  return { findings, findingCount: found.length };
}

/** Reads only the first entry and the failures, as the record of a running build is looked at again and again. */
function ifUnfinished(record: string): PastBuild | undefined {
  const database = openRecordFile(record, "ro");
  try {
    if (database.rows("SELECT 1 FROM entries WHERE kind = 'finish'").length > 0) return undefined;
    const [first] = verifiedEntries(database, record);
    const header = first.body as RecordHeader;
    if (header.mode !== "monitor") return undefined;
    const findings = new Findings(header.model);
    for (const [body] of database.rows<[string]>(FAILURES)) findings.add(JSON.parse(body));
    const failed = new Set(findings.list.flatMap(({ sites }) => sites.map(({ part }) => part ?? null)));
    const partResults = [...failed].map((part): PartResult => ({ part, verdict: "fail", disposition: "open" }));
    return {
      record,
      ...labelsOf(header, first.time),
      ...(failed.size > 0 && { partResults, ...worstOf(findings.list) }),
    };
  } finally {
    database.close();
  }
}

function ended(record: string): PastBuild {
  const build = readRecord(record);
  const labels = { record, ...labelsOf(build, build.started) };
  if (!build.finished) return labels;
  const [{ verdict, reason, sensorChanges }, { disposition, parts }] = [build.summary, signOff(build)];
  const partResults = parts.map((own) => ({
    part: own.part ?? stated(build, /^part$/i) ?? null,
    verdict: own.build.summary.verdict,
    disposition: own.disposition,
  }));
  const hashes = [...new Set(build.inputs.map(({ sha256 }) => sha256))].sort();
  const [recordings, offset] = [hashes.length > 0 ? digestOf(hashes.join()) : undefined, offsetOf(build)];
  const result = { verdict, reason, disposition, partResults, ...worstOf(findingsOf(parts)) };
  return { ...labels, recordings, ...result, offset, sensorChanges };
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
