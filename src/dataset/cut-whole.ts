import { FileHash } from "../base/file-hash.js";
import { hashing } from "../signal/open-for-rig.js";
import type { Rig } from "../signal/rig.js";
import { filesOf } from "../signal/rig-files.js";
import type { Piece } from "../signal/segment.js";
import type { ListedRecording, TrackLabel } from "./listing.js";
import { type CutOutcome, cutRecording } from "./recording-cutter.js";
import { type CollectedTracks, type SampleSink, TrackCollector } from "./track-collector.js";

const BLOCK_VALUES = 2 ** 18;

export interface CutTask {
  listed: ListedRecording;
  source: number;
}

/** All that one recording gives to a data set. It can pass between threads. */
export interface WholeCut extends CollectedTracks {
  outcome: CutOutcome;
  blocks: Float32Array<ArrayBuffer>[];
  /** Every segment with its layer, stored or not. */
  pieces: [Piece, TrackLabel][];
  warnings: string[];
  hashes: [file: string, sha256: string][];
}

class SamplesInMemory implements SampleSink {
  rows = 0;
  readonly blocks: Float32Array<ArrayBuffer>[] = [];
  private room = new Float32Array(0);

  constructor(private readonly sensors: number) {}

  append(samples: Float32Array): void {
    if (samples.length > this.room.length) {
      this.room = new Float32Array(Buffer.allocUnsafeSlow(4 * Math.max(BLOCK_VALUES, samples.length)).buffer);
      this.blocks.push(this.room);
    }
    this.room.set(samples);
    this.room = this.room.subarray(samples.length);
    this.blocks[this.blocks.length - 1] = new Float32Array(this.room.buffer, 0, this.room.byteOffset / 4);
    this.rows += samples.length / this.sensors;
  }

  async keepUp(): Promise<void> {}
}

/** Hashes a recording and cuts it into memory. `onShare` lets the calling thread's event loop turn. */
export async function cutWhole(
  rig: Rig,
  { listed, source }: CutTask,
  onShare = async (): Promise<void> => {},
): Promise<WholeCut> {
  const samples = new SamplesInMemory(rig.sensors.length);
  const collector = new TrackCollector(rig, samples);
  const [pieces, warnings]: [WholeCut["pieces"], string[]] = [[], []];
  collector.onSegment = ({ track, start, length, path }, label) => pieces.push([{ track, start, length, path }, label]);
  const running = filesOf(rig, listed.file).map((file) => new FileHash(file));
  const read = { ...listed, open: hashing(running) };
  const outcome = await cutRecording(read, source, collector, onShare, (warning) => warnings.push(warning));
  const hashes: WholeCut["hashes"] = [];
  for (const hash of running) hashes.push([hash.path, await hash.digest()]);
  return { ...collector.collected, outcome, blocks: samples.blocks, pieces, warnings, hashes };
}
