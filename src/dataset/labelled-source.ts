import { hashFiles } from "../base/file-hash.js";
import type { Rig } from "../signal/rig.js";
import type { Dataset, Grade, SourceRecording, Track } from "./dataset.js";
import type { TrackCollector } from "./track-collector.js";

export interface Collected {
  rig: Rig;
  /** Whether its window was chosen from the lengths of the tracks. */
  windowWasChosen: boolean;
  tracks: Track[];
  sources: SourceRecording[];
  simulated: boolean;
  /** The recordings that gave no full window, and why. An empty one gave no short track either. */
  barren: { grade: number; remark: string; isEmpty: boolean }[];
}

/** What SOURCE turned out to be, checked as far as it can be without reading the samples. */
export interface LabelledSource {
  layout: Dataset["layout"];
  rig: Rig;
  grades: Grade[];
  unit?: string;
  files: string[];
  /** The files that hold the grade with this index. */
  filesOf(grade: number): string[];
  collect(collector: TrackCollector): Promise<Collected>;
  close?(): Promise<void>;
}

/** Hashes the files beside `work`, and stops when that fails. */
export async function whileHashing(files: string[], work: () => Promise<void>): Promise<SourceRecording[]> {
  const stop = new AbortController();
  const hashing = Promise.allSettled([hashFiles(files, stop.signal)]);
  try {
    await work();
    const [hashes] = await hashing;
    if (hashes.status === "rejected") throw hashes.reason;
    return files.map((file, index) => ({ file, sha256: hashes.value[index] }));
  } finally {
    stop.abort();
    await hashing;
  }
}
