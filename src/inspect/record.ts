import { type Disposition, signOff } from "../record/disposition.js";
import { readRecord } from "../record/reader.js";
import type { BuildSummary, Qualification } from "../verdict/qualification.js";

export interface RecordInspection
  extends Pick<Qualification, "mode" | "software" | "started" | "finished" | "meta" | "digest">,
    Pick<BuildSummary, "verdict" | "reason" | "counts" | "plannedLayers"> {
  kind: "record";
  format: "record";
  path: string;
  model: { file: string; sha256: string; recipe: string };
  alarms: number;
  disposition: Disposition;
}

/** Checks the record's chain too. */
export function inspectRecord(path: string): RecordInspection {
  const build = readRecord(path);
  const { mode, software, started, finished, meta, digest, model, summary, events } = build;
  const { verdict, reason, counts, plannedLayers } = summary;
  return {
    ...{ kind: "record", format: "record", path, mode, software, started, finished, meta, digest },
    ...{ verdict, reason, counts, plannedLayers },
    disposition: signOff(build).disposition,
    model: { file: model.file, sha256: model.sha256, recipe: model.recipe },
    alarms: events.filter(({ kind }) => kind === "alarm").length,
  };
}
