import { dirname } from "node:path";
import { formatNumber } from "../base/wording.js";
import type { MonitorEvent } from "../monitor/events.js";
import type { Monitor } from "../monitor/start.js";
import { showBuild } from "./show-build.js";
import { EXIT, print, printJson, say, suggestNext } from "./terminal.js";

function describe(event: MonitorEvent): string {
  switch (event.event) {
    case "layer": {
      const { layer, part, planned, label, value, verdict, reason } = event;
      const seen = value === null ? label : formatNumber(value);
      return `layer ${layer}  ${part === undefined ? "" : `${part}  `}${verdict}  planned ${planned ?? "-"}${seen === null ? "" : `, seen ${seen}`}. ${reason}`;
    }
    case "alarm":
      return `ALARM (${event.kind})${event.layer === null ? "" : ` in layer ${event.layer}`}. ${event.message}`;
    case "operator": {
      const subject = event.alarm === undefined ? `layer ${event.layer}` : `alarm ${event.alarm}`;
      return `${event.operator}: ${event.action}, ${subject}. ${event.note ?? ""}`;
    }
    case "caveat":
      return event.message;
    case "signals":
      return `The signals of layer ${event.layer} are kept in ${event.file}.`;
    case "resumed":
      return "The record is resumed.";
    case "finish":
      return "The build has ended.";
  }
}

function line(event: MonitorEvent): string {
  return `${new Date(event.time).toTimeString().slice(0, 8)}  ${describe(event)
    .replace(/\s*\n\s*/g, " ")
    .trim()}`;
}

/** Prints a monitor's events until it stops, and makes the verdict the exit code. Gives whether the build has ended. */
export async function followMonitor(running: Monitor, json: boolean | undefined): Promise<boolean> {
  const { url, sampleAddress, isResumed } = running;
  running.onEvent((event) => (json ? printJson(event) : print(line(event))));
  if (json) printJson({ event: "started", url, sampleAddress, isResumed });
  say(`Dashboard: ${url}`);
  if (sampleAddress) say(`Waiting for samples on ${sampleAddress.host}, port ${sampleAddress.port}.`);

  const result = await running.result;
  const { hasEnded, verdict, reason, digest, files } = result;
  if (json) printJson({ event: "stopped", hasEnded, verdict, reason, digest, files });
  else print("");
  if (json) process.exitCode = verdict === "pass" ? EXIT.done : EXIT[verdict];
  else await showBuild(result, false);
  if (!hasEnded) say("\nThe build has not ended. The same command resumes its record.");
  else if (!json) suggestNext("report", dirname(files.record), "--digest", digest.slice(0, 16));
  return hasEnded;
}
