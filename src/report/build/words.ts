import type { DecidedLayer, Decision, Disposition } from "../../record/disposition.js";
import type { BuildEvent, OperatorAction } from "../../verdict/qualification.js";

/** How a state is coloured. Each has a shape and a word too. */
export type Tone = "pass" | "inconclusive" | "fail";

export interface State {
  word: string;
  tone?: Tone;
}

export const STATES: Record<DecidedLayer["verdict"] | Decision | Disposition, State> = {
  pass: { word: "Pass", tone: "pass" },
  fail: { word: "Fail", tone: "fail" },
  inconclusive: { word: "Inconclusive", tone: "inconclusive" },
  missing: { word: "No verdict", tone: "inconclusive" },
  skipped: { word: "Skipped" },
  open: { word: "Open", tone: "inconclusive" },
  accepted: { word: "Accepted", tone: "pass" },
  concession: { word: "Concession", tone: "inconclusive" },
  rejected: { word: "Rejected", tone: "fail" },
  released: { word: "Released", tone: "pass" },
};

export function timeOf(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;
}

/** The address of a layer, or a part, within the report. */
export function layerAddress(layer: number | null, part: string | null): string {
  return `#${new URLSearchParams({ ...(part !== null && { part }), ...(layer !== null && { layer: String(layer) }) })}`;
}

const ACTION_NAMES: Record<OperatorAction["action"], string> = {
  pause: "Paused",
  resume: "Resumed",
  "set-layer": "Layer number set",
  acknowledge: "Alarm acknowledged",
  end: "Build ended",
};

export function eventInWords(event: BuildEvent): { what: string; layer?: number | null; detail: string } {
  if (event.kind === "alarm") return { what: "Alarm", layer: event.alarm.layer, detail: event.alarm.message };
  if (event.kind === "resumed") return { what: "Monitor restarted", detail: `alloyscope ${event.software}` };
  return {
    what: ACTION_NAMES[event.action],
    layer: event.layer,
    detail: [event.operator, event.note].filter(Boolean).join(" · "),
  };
}
