import type { Chunk } from "../../recording/recording.js";
import type { Segment } from "../../signal/segment.js";
import type { ScoreEvent } from "./window-result.js";

/** Scores one recording or live stream. Await each call before the next. */
export interface ScoreStream {
  /** Takes the rig's channels (the trigger first, if it has one, then the sensors), and gives all that they complete. */
  push(chunk: Chunk): Promise<ScoreEvent[]>;
  /** Takes segments that are cut already, in place of `push`. */
  pushCut(segments: Iterable<Segment>): Promise<ScoreEvent[]>;
  /** Gives what is left of a track that the end cut short. */
  end(): Promise<ScoreEvent[]>;
  /** The levels or track lengths that were seen, for a stream that gave no window. */
  whyNoWindow(): string;
}

/** A model at work, with its buffers and threads. A window's result does not depend on chunk or batch sizes. */
export interface Scorer {
  /** One stream at a time. A `patient` one may hold events back until a later call, so that scoring overlaps reading. */
  stream(options?: { patient?: boolean }): ScoreStream;
  close(): Promise<void>;
}
