import { dirname } from "node:path";
import { count } from "../base/wording.js";
import type { RecordInspection } from "../inspect/record.js";
import { print, suggestNext } from "./terminal.js";

export function showRecord(record: RecordInspection): void {
  const { path, mode, software, verdict, reason, counts, plannedLayers, model, meta, finished } = record;
  const facts = [
    `${path}: a record by ${mode} of alloyscope ${software}, whose hash chain is intact`,
    "",
    `${verdict.toUpperCase()}. ${reason}`,
    `${count(plannedLayers, "planned layer")}: ${counts.pass} pass, ${counts.fail} fail, ${counts.inconclusive} inconclusive; ${count(record.alarms, "alarm")}.`,
    `Disposition: ${record.disposition}.`,
    `Begun ${record.started}; ${finished ? `ended ${finished}` : "not ended"}.`,
    `Model: ${model.file} (${model.recipe}, SHA-256 ${model.sha256.slice(0, 16)}…)`,
    ...Object.entries(meta).map(([key, value]) => `${key}: ${value}`),
    `Digest: ${record.digest}`,
  ];
  print(facts.join("\n"));
  suggestNext("report", dirname(path));
}
