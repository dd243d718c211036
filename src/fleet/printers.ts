import { unescape as percentDecoded } from "node:querystring";
import * as z from "zod";
import { type RecordedAlarm, STATES, type State, type Status } from "../monitor/events.js";
import { STANDINGS, standingOf } from "../verdict/standing.js";

const MOST_PRINTERS = 1000;
const MOST_BYTES = 2 ** 18;
const MOST_ALARMS = 20;
/** A monitor sends its status every 10 s. */
const QUIET_SECONDS = 35;

type Told = "build" | "time" | "message" | "standing" | "reason" | "verdict" | "layer" | "lastLayer" | "isLayerCertain";
type HeardAlarm = Pick<RecordedAlarm, "entry" | "time" | "kind" | "layer" | "message">;

interface HeardStatus
  extends Partial<
    Pick<Status, Told | "isCaveatOnly" | "counts" | "unacknowledged" | "troubles" | "entry" | "url" | "meta">
  > {
  state: State | "offline";
  alarms?: HeardAlarm[];
  sensors?: { name: string; state: string }[];
}

// Whoever can publish can write anything here, and a monitor of an earlier release sends fewer fields.
const text = z.string().transform((whole) => whole.slice(0, 1000));
const ALARM = z.object({ entry: z.int(), time: text, kind: text, layer: z.number().nullable(), message: text });
const STATUS: z.ZodType<HeardStatus> = z
  .object({
    build: text,
    time: z.iso.datetime(),
    message: text,
    standing: z.enum(STANDINGS),
    reason: text,
    isCaveatOnly: z.boolean(),
    verdict: z.enum(["pass", "fail", "inconclusive"]).nullable(),
    layer: z.number(),
    lastLayer: z.number(),
    isLayerCertain: z.boolean(),
    counts: z.object({ pass: z.number(), fail: z.number(), inconclusive: z.number(), skipped: z.number().default(0) }),
    unacknowledged: z.number(),
    alarms: z.array(ALARM),
    troubles: z.array(text),
    sensors: z.array(z.object({ name: text, state: text })),
    entry: z.number(),
    url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .catch(undefined),
    meta: z.record(text, text),
  })
  .partial()
  .extend({ state: z.enum([...STATES, "offline"]) });

/** A printer as the fleet knows it: its monitor's status, with the alarms that have come since. */
export interface Printer extends Omit<HeardStatus, "time" | "entry"> {
  machine: string;
  unacknowledged: number;
  /** The newest of the open ones, oldest first. */
  alarms: HeardAlarm[];
  /** The last sign of life. */
  heardAt: string | null;
}

interface Known {
  status: HeardStatus;
  /** From the topic of alarms, where the status does not list them. */
  alarms: HeardAlarm[];
  heardAt: number | null;
}

function parsed<Schema extends z.ZodType>(schema: Schema, payload: Buffer): z.output<Schema> | undefined {
  try {
    return payload.length > MOST_BYTES ? undefined : schema.parse(JSON.parse(String(payload)));
  } catch {
    return undefined;
  }
}

function printerOf(machine: string, known: Known, isListening: boolean): Printer {
  const { time: _, entry = 0, ...status } = known.status;
  const newer = known.alarms.filter((alarm) => alarm.entry > entry);
  const unacknowledged = (status.unacknowledged ?? 0) + newer.length;
  const alarms = [...(status.alarms ?? []), ...known.alarms].slice(-Math.min(MOST_ALARMS, unacknowledged));
  const isFinal = ["ended", "stopped", "offline"].includes(status.state);
  const isQuiet = !isListening || Date.now() - (known.heardAt ?? 0) > 1000 * QUIET_SECONDS;
  const { counts } = status;
  return {
    machine,
    ...(counts && !status.standing && standingOf({ counts, missing: 0, blocker: undefined })),
    ...status,
    ...(!isFinal && newer.length > 0 && { state: "alarm", message: newer[newer.length - 1].message }),
    ...(!isFinal && isQuiet && { state: "offline", message: "Nothing comes from its monitor. This is out of date." }),
    unacknowledged,
    alarms: unacknowledged > 0 ? alarms : [],
    heardAt: known.heardAt === null ? null : new Date(known.heardAt).toISOString(),
  };
}

/** What the monitors on a broker have said. A status lists its open alarms, so no outage can lose one. */
export class Printers {
  private readonly known = new Map<string, Known>();
  private readonly warned = new Set<string>();

  constructor(private readonly onWarning: (message: string) => void) {}

  all(isListening: boolean): Printer[] {
    return [...this.known].map(([machine, known]) => printerOf(machine, known, isListening));
  }

  /** The topic names the machine, as that is what a broker's access list can vouch for. */
  hear(topic: string, payload: Buffer, isRetained: boolean): void {
    const [, level, subtopic] = topic.split("/");
    const machine = percentDecoded(level).slice(0, 200);
    if (!this.known.has(machine) && this.known.size >= MOST_PRINTERS)
      this.warnOnce(`Over ${MOST_PRINTERS} machines are on the broker, and the others are left out.`);
    else if (subtopic === "alarms") this.hearAlarm(machine, payload);
    else if (payload.length === 0) this.known.delete(machine);
    else this.hearStatus(machine, payload, isRetained);
  }

  private hearStatus(machine: string, payload: Buffer, isRetained: boolean): void {
    const status = parsed(STATUS, payload);
    if (!status) {
      this.warnOnce(`A status of ${machine} is none that this alloyscope can read.`);
      return;
    }
    const before = this.known.get(machine);
    const same = before?.status.build === status.build ? before : undefined;
    if (status.state === "offline") {
      // A will says only that, so what was known of the build stays.
      this.known.set(machine, { alarms: [], heardAt: null, ...same, status: { ...same?.status, ...status } });
      return;
    }
    const alarms = same?.alarms.filter(({ entry }) => !status.alarms || entry > (status.entry ?? 0)) ?? [];
    const heardAt = Math.min(Date.now(), isRetained && status.time ? Date.parse(status.time) : Infinity);
    this.known.set(machine, { status, alarms, heardAt });
  }

  private hearAlarm(machine: string, payload: Buffer): void {
    const heard = parsed(ALARM.extend({ build: text }), payload);
    if (!heard) return;
    const { build, ...alarm } = heard;
    const before = this.known.get(machine);
    const known: Known =
      before?.status.build === build ? before : { status: { build, state: "alarm" }, alarms: [], heardAt: null };
    const { status, alarms } = known;
    const isKnown =
      (status.alarms && alarm.entry <= (status.entry ?? 0)) || alarms.some(({ entry }) => entry === alarm.entry);
    this.known.set(machine, {
      status,
      alarms: isKnown ? alarms : [...alarms, alarm].slice(-MOST_ALARMS),
      heardAt: Date.now(),
    });
  }

  private warnOnce(message: string): void {
    if (this.warned.size < MOST_PRINTERS && !this.warned.has(message)) this.onWarning(message);
    if (this.warned.size < MOST_PRINTERS) this.warned.add(message);
  }
}
