// What monitors publish, as the fleet takes it. Whoever can publish can write anything, and a monitor of an earlier
// release sends fewer fields.
import * as z from "zod";
import { STATES } from "../monitor/events.js";
import { STANDINGS } from "../verdict/standing.js";
import type { PublishedAlarm, PublishedStanding, PublishedStatus } from "./published.js";

const MOST_BYTES = 2 ** 18;

const text = z.string().transform((whole) => whole.slice(0, 1000));
const PLACED = z.object({ part: text.optional(), body: text.optional(), message: text });
const ALARM = PLACED.extend({ entry: z.int(), time: text, kind: text, layer: z.number().nullable() });
const FINDING = PLACED.extend({ layer: z.number(), layers: z.tuple([z.number(), z.number()]) });
const FIELDS = z
  .object({
    build: text,
    time: z.iso.datetime(),
    message: text,
    standing: z.enum(STANDINGS),
    reason: text,
    isCaveatOnly: z.boolean(),
    isRejected: z.boolean(),
    verdict: z.enum(["pass", "fail", "inconclusive"]).nullable(),
    layer: z.number(),
    lastLayer: z.number(),
    isLayerCertain: z.boolean(),
    counts: z.object({ pass: z.number(), fail: z.number(), inconclusive: z.number(), skipped: z.number().default(0) }),
    unacknowledged: z.number(),
    alarms: z.array(ALARM),
    findings: z.array(FINDING),
    findingCount: z.number(),
    troubles: z.array(text),
    sensors: z.array(z.object({ name: text, state: text })),
    sensorChanges: z.array(z.object({ hasChanged: z.boolean(), message: text })),
    entry: z.number(),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .catch(undefined),
    meta: z.record(text, text),
  })
  .partial();
const STATUS = FIELDS.extend({ state: z.enum([...STATES, "offline"]) });

type Reader<Message> = (payload: Buffer) => Message | undefined;

function reader<Message>(schema: z.ZodType<Message>): Reader<Message> {
  return (payload) => {
    try {
      return payload.length > MOST_BYTES ? undefined : schema.parse(JSON.parse(String(payload)));
    } catch {
      return undefined;
    }
  };
}

export const readAlarm: Reader<PublishedAlarm & { build: string }> = reader(ALARM.extend({ build: text }));
export const readStanding: Reader<PublishedStanding> = reader(FIELDS);
export const readStatus: Reader<PublishedStatus> = reader(STATUS);
