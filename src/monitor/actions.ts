import * as z from "zod";
import { InputError } from "../base/errors.js";
import type { Source } from "../build/sources/source.js";
import type { OperatorAction } from "../verdict/qualification.js";
import type { LiveBuild } from "./live-build.js";

const MOST_ALARMS_AT_ONCE = 200;

const common = {
  operator: z.string().trim().min(1).max(100),
  note: z.string().trim().max(2000).optional(),
  expires: z.iso.datetime().optional(),
};
const ACTION: z.ZodType<Action> = z.discriminatedUnion("action", [
  z.object({ action: z.enum(["pause", "resume", "end"]), ...common }),
  z.object({ action: z.literal("set-layer"), layer: z.int(), ...common }),
  z.object({
    action: z.literal("acknowledge"),
    alarm: z.int().or(z.array(z.int()).max(MOST_ALARMS_AT_ONCE)),
    ...common,
  }),
]);
const NEEDS: Record<PropertyKey, string> = {
  action: "The action must be pause, resume, set-layer, acknowledge or end.",
  operator: "Give your name, in up to 100 characters.",
  note: "A note is text of up to 2,000 characters.",
  expires: "The time at which an action expires is written as 2030-01-31T12:00:00Z.",
  layer: "The layer must be a whole number.",
  alarm: `Give the entry of an alarm, or a list of up to ${MOST_ALARMS_AT_ONCE}.`,
};

/** What an operator asks for. `alarm` is the entry of an alarm, or a list of them. Past `expires`, it is refused. */
export type Action = { operator: string; note?: string; expires?: string } & (
  | { action: "pause" | "resume" | "end" }
  | { action: "set-layer"; layer: number }
  | { action: "acknowledge"; alarm: number | number[] }
);

function refusalOf({ state, facts, lastLayer }: LiveBuild, action: Action): string | undefined {
  if (state.stopped) return "The monitor has stopped.";
  if (Date.parse(action.expires ?? "") < Date.now()) return "That came too late, and was not done. Try again.";
  if (action.action === "acknowledge") {
    const unknown = [action.alarm]
      .flat()
      .find((alarm) => !state.openAlarms.has(alarm) && !state.acknowledged.has(alarm));
    return unknown === undefined ? undefined : `Entry ${unknown} is no alarm.`;
  }
  if (state.summary) return "The build has ended.";
  if (action.action === "pause" && state.isPaused) return "The build is paused already.";
  if (action.action === "resume" && !state.isPaused) return "The build is not paused.";
  if (action.action !== "set-layer") return undefined;
  if (!facts.canSetLayer) return "With this source, the files give the layers their numbers.";
  const first = facts.plan[0].from;
  if (action.layer >= first && action.layer <= lastLayer) return undefined;
  return `The plan has layers ${first} to ${lastLayer}, and so no layer ${action.layer}.`;
}

/** Checks an operator's action, puts it on record, and then carries it out. */
export function act(build: LiveBuild, source: Source, request: unknown, end: () => void): void {
  const { data, error } = ACTION.safeParse(request);
  if (error) throw new InputError(NEEDS[error.issues[0].path[0]] ?? "An action is a JSON object.");
  const refusal = refusalOf(build, data);
  if (refusal) throw new InputError(refusal);

  const { expires: _, ...action } = data;
  const entries: OperatorAction[] =
    action.action === "acknowledge"
      ? [...new Set([action.alarm].flat())].map((alarm) => ({ ...action, alarm }))
      : [{ layer: build.status().layer, ...action }];
  for (const entry of entries) {
    if (!build.record((writer) => writer.addEvent({ kind: "operator", ...entry })))
      throw new InputError("The record cannot be written.");
  }
  if (action.action === "set-layer") source.setLayer?.(action.layer);
  if (action.action === "end") end();
}
