import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { moveTogether } from "../../src/base/moves.js";
import { movesAside } from "../../src/record/folder.js";
import { readRecord } from "../../src/record/reader.js";
import { RecordWriter } from "../../src/record/writer.js";
import { writeReport } from "../../src/report/build/write-report.js";
import { madeUpBuild } from "./made-up-build.js";

/** As `--force` does. Gives the record's new path. */
export function setRecordAside(folder: string) {
  const moves = movesAside(folder);
  moveTogether(moves);
  return moves[0][1];
}

interface Extras {
  meta?: Record<string, string>;
  /** A caveat that blocks the pass. */
  blocked?: boolean;
  /** Makes it a plate. Only the first part has the story's faults. */
  parts?: string[];
}

/** A record's folder with its pages, as `qualify` leaves it. Layers are 50 µm high. */
export async function madeUpRecord(folder: string, story: Parameters<typeof madeUpBuild>[0] = {}, extras: Extras = {}) {
  const [faulty, good] = [story, { ...story, wrong: [], deaf: [] }].map(madeUpBuild);
  const { mode, software, planFile, plan, model, meta, finished } = faulty;
  const { parts } = extras;
  const plate = parts && {
    partsFrom: "rectangles",
    hasPositions: true,
    files: [],
    parts: parts.map((part, index) => ({ part, box: [12 * index, 0, 12 * index + 10, 10] })),
    plans: { common: plan, own: [] },
  };
  const header = {
    mode,
    software,
    planFile,
    plan,
    plate,
    model: { ...model, unit: "wt % Cu" },
    meta: extras.meta ?? meta,
  };
  const writer = RecordWriter.draft(header);
  if (extras.blocked) writer.add("caveat", { kind: "other-process", message: "The power differs.", blocksPass: true });
  for (const index of good.layers.keys()) {
    for (const [place, part] of (parts ?? [undefined]).entries()) {
      const { entry: _, time: __, ...result } = (place === 0 ? faulty : good).layers[index];
      writer.addLayers({ due: [{ result: { ...result, part, height: result.layer / 20 }, windows: [] }] });
    }
  }
  if (finished) writer.finish();
  mkdirSync(folder, { recursive: true });
  writer.saveAs(join(folder, "record.sqlite"));
  writer.close();
  await writeReport(folder, readRecord(join(folder, "record.sqlite")));
  return folder;
}
