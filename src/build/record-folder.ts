import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Move } from "../base/moves.js";
import { writeFolder } from "../base/output.js";
import { earlierRejections } from "../record/earlier-rejections.js";
import { movesAside, recordHeader, requireIdle } from "../record/folder.js";
import { RECORD_FILE } from "../record/format.js";
import { RecordWriter } from "../record/writer.js";
import { partOfBody } from "../verdict/bodies.js";
import type { Qualification, RecordHeader } from "../verdict/qualification.js";
import type { QualifyOptions } from "./options.js";
import { type BuildSetup, plateFacts } from "./set-up.js";

interface NewRecord {
  mode: RecordHeader["mode"];
  machine?: string;
  /** The recordings, which no output may replace. */
  inputs: readonly string[];
  /** Those that are there already, and so tell when the build was printed. */
  recordings?: readonly string[];
  /** Adds to the record before it is saved. */
  fill?: (writer: RecordWriter) => Promise<void>;
  writeReport: (folder: string, qualification: Qualification) => Promise<void>;
}

/** A file that cannot be read is a fault of its layer, and not of the record. */
function oldestTime(files: readonly string[]): string | undefined {
  const times = files.flatMap((file) => (existsSync(file) ? statSync(file).mtime.toISOString() : []));
  return times.sort()[0];
}

/** Makes a new record, with its report, in the folder `out`. An earlier record there is set aside. */
export async function beginRecord(
  setup: BuildSetup,
  { out, force, plan: planFile, meta = {}, onWarning }: QualifyOptions,
  { mode, machine, inputs, recordings = [], fill, writeReport }: NewRecord,
): Promise<Qualification> {
  const { model, plan, caveats } = setup;
  const plate = plateFacts(setup);
  requireIdle(out);
  const printed = oldestTime(recordings);
  let rescued: Move[] = [];
  const rescue = (): Move[] => {
    rescued = movesAside(out);
    return rescued;
  };
  const made = await writeFolder(
    out,
    {
      kind: "record",
      force,
      rescue,
      inputs: [model.path, planFile, ...(plate?.files.map(({ file }) => file) ?? []), ...inputs],
    },
    async (staging) => {
      const writer = RecordWriter.draft(recordHeader(model, { mode, machine, printed, planFile, plan, plate, meta }));
      try {
        const earlier = earlierRejections(
          join(out, RECORD_FILE),
          plate?.parts.map(({ part }) => partOfBody(plate.plans, part) ?? part) ?? [],
        );
        for (const caveat of [...caveats, ...earlier]) {
          writer.add("caveat", caveat);
          onWarning?.(caveat.message);
        }
        await fill?.(writer);
        const qualification = writer.read();
        writer.saveAs(join(staging, RECORD_FILE));
        await writeReport(staging, qualification);
        return qualification;
      } finally {
        writer.close();
      }
    },
  );
  if (rescued.length > 0) onWarning?.(`The earlier record is now ${rescued[0][1]}.`);
  return made;
}
