import * as z from "zod";
import type { LayerObservation } from "../verdict/observation.js";
import type { BuildEvent, BuildSummary, Caveat, RecordHeader, Stamped } from "../verdict/qualification.js";
import type { Measured, Review } from "../verdict/review.js";
import type { InputFile, LayerResult } from "../verdict/verdict.js";

/** The samples of a layer of a stream, in a file beside the record. */
export interface KeptSignals {
  layer: number;
  /** From the record's folder, with forward slashes. */
  file: string;
  sha256: string;
  bytes: number;
  /** Its first sample, as the `start` of the layer's windows counts. */
  start: number;
}

/** The body of each kind of entry. */
export interface EntryBodies {
  start: RecordHeader;
  caveat: Caveat;
  input: InputFile;
  observation: LayerObservation;
  layer: LayerResult;
  event: BuildEvent;
  signals: KeptSignals;
  /** Only in records of earlier releases. Nothing reads it. */
  levels: object;
  finish: BuildSummary;
  review: Review;
  measured: Measured;
}

export type Entry = {
  [Kind in keyof EntryBodies]: Stamped<{ kind: Kind; body: EntryBodies[Kind] }>;
}[keyof EntryBodies];

/** A name from a list that may grow, or an object that is only shown. */
const name = <Type extends string>(): z.ZodType<Type> => z.custom<Type>((value) => typeof value === "string");
const shown = <Type extends object>(): z.ZodType<Type> =>
  z.custom<Type>((value) => typeof value === "object" && value !== null);

const [text, number] = [z.string(), z.number()];
const verdict = z.enum(["pass", "fail", "inconclusive"]);
const band = z.tuple([number, number]).nullable();
const caveat = z.looseObject({ kind: name<Caveat["kind"]>(), message: text, blocksPass: z.boolean() });
const kept = z.object({ file: text.regex(/^evidence\/[^/\\]+$/), sha256: text });

/** Before version 3, a pooled layer had its range's value and interval, and `pooled` had its own value. */
function withOwnValue(result: LayerResult): LayerResult {
  const { pooled, value, interval } = result;
  if (!pooled || "interval" in pooled) return result;
  const own = pooled as NonNullable<LayerResult["pooled"]>;
  return { ...result, value: own.value, interval: null, pooled: { ...own, value, interval } };
}

/** Every entry is checked as it is written and read. A field that version 1 lacks needs a default, which migrates it. */
const SCHEMAS: { [Kind in keyof EntryBodies]: z.ZodType<EntryBodies[Kind]> } = {
  start: z.looseObject({
    mode: z.enum(["qualify", "monitor"]),
    software: text,
    model: shown<RecordHeader["model"]>().transform((card) => ({
      ...card,
      formatVersion: card.formatVersion ?? 1,
      adaptation: card.adaptation ?? null,
      parameterSets: card.parameterSets ?? [],
    })),
    planFile: text,
    plan: z.array(shown<RecordHeader["plan"][number]>()).min(1),
    meta: z.record(text, text),
  }),
  caveat,
  input: z.looseObject({ file: text, sha256: text }),
  observation: z.looseObject({ layer: z.int(), parts: z.array(shown<LayerObservation["parts"][number]>()) }),
  layer: z
    .looseObject({
      layer: z.int(),
      planned: text.nullable(),
      label: text.nullable(),
      value: number.nullable(),
      interval: band,
      windows: number,
      verdict: verdict.or(z.literal("skipped")),
      reason: text,
      cause: name<LayerResult["cause"]>(),
      allowed: band,
      unfamiliar: number,
      tracks: number,
      laserSeconds: number,
      judgedSeconds: number,
      faults: z.array(shown<LayerResult["faults"][number]>()),
    })
    .transform(withOwnValue),
  event: z.discriminatedUnion("kind", [
    z.looseObject({
      kind: z.literal("alarm"),
      alarm: z.looseObject({ kind: text, layer: number.nullable(), message: text }),
    }),
    z.looseObject({
      kind: z.literal("operator"),
      action: z.enum(["pause", "resume", "set-layer", "acknowledge", "end"]),
      operator: text,
    }),
    z.looseObject({ kind: z.literal("resumed"), software: text }),
  ]),
  signals: z.object({
    layer: z.int(),
    file: text.regex(/^signals(\/\w[\w.-]*)+$/),
    sha256: text,
    bytes: number,
    start: number,
  }),
  levels: shown<object>(),
  review: z.looseObject({
    decision: z.enum(["accept", "reject"]),
    by: text,
    reason: text,
    part: text.nullable(),
    layers: z.array(z.tuple([number, number])),
    caveat: text.nullable(),
    evidence: z.array(kept),
  }),
  measured: z.looseObject({
    by: text,
    source: kept,
    points: z.array(
      z.object({
        part: text.nullable(),
        body: text.optional(),
        layer: number,
        value: number,
        uncertainty: number.optional(),
      }),
    ),
  }),
  finish: z.looseObject({
    verdict,
    reason: text,
    counts: z.object({ pass: number, fail: number, inconclusive: number, skipped: number }),
    plannedLayers: number,
    shareJudged: number,
    drifts: z.array(shown<BuildSummary["drifts"][number]>()),
    powderChanges: z.array(shown<BuildSummary["powderChanges"][number]>()),
    sensors: z.array(shown<BuildSummary["sensors"][number]>()),
    caveats: z.array(caveat),
  }),
};

/** The body in today's form, or a clause on what is wrong with it. */
export function parseBody(kind: string, json: string): Entry["body"] | string {
  if (!Object.hasOwn(SCHEMAS, kind)) return `is of the unknown kind "${kind.slice(0, 40)}"`;
  let content: unknown;
  try {
    content = JSON.parse(json);
  } catch {
    return "is not JSON";
  }
  const { data, error } = SCHEMAS[kind as Entry["kind"]].safeParse(content);
  return data ?? `is no valid "${kind}" (${error.issues[0].path.join(".")}: ${error.issues[0].message})`;
}
