import type { JobOptions } from "../base/job.js";
import type { Rig } from "../signal/rig.js";
import { inspectRecording, type RecordingInspection } from "./inspect-recording.js";

export interface InspectOptions extends JobOptions {
  /** For a recording: "paper", a file or an object, for its binary layout, rate, trigger and layer pause. */
  rig?: string | Partial<Rig>;
  /** For a recording that does not state its rate: samples a second, such as 20000 or "400kHz". */
  rate?: number | string;
}

/** `kind` tells what the file turned out to be. */
export type Inspection = RecordingInspection;

/** Shows what a file holds. */
export async function inspect(path: string, options: InspectOptions = {}): Promise<Inspection> {
  return inspectRecording(path, options);
}
