// What the fleet knows of a monitor's messages. The library's types lead here, so these are not inferred from zod,
// which is bundled and has no types in an install.
import type { State } from "../monitor/events.js";
import type { Standing } from "../verdict/standing.js";
import type { Verdict } from "../verdict/verdict.js";

interface Placed {
  part?: string;
  body?: string;
  message: string;
}

export interface PublishedAlarm extends Placed {
  entry: number;
  time: string;
  kind: string;
  layer: number | null;
}

export interface PublishedFinding extends Placed {
  layer: number;
  layers: [number, number];
}

export type PublishedStanding = Partial<{
  build: string;
  time: string;
  message: string;
  standing: Standing;
  reason: string;
  isCaveatOnly: boolean;
  isRejected: boolean;
  verdict: Verdict | null;
  layer: number;
  lastLayer: number;
  isLayerCertain: boolean;
  counts: Record<Verdict | "skipped", number>;
  unacknowledged: number;
  alarms: PublishedAlarm[];
  findings: PublishedFinding[];
  findingCount: number;
  troubles: string[];
  sensors: { name: string; state: string }[];
  sensorChanges: { hasChanged: boolean; message: string }[];
  entry: number;
  url: string;
  meta: Record<string, string>;
}>;

export interface PublishedStatus extends PublishedStanding {
  state: State | "offline";
}
