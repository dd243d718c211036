import { quantile } from "../base/statistics.js";
import type { Rig } from "../signal/rig.js";
import type { Piece, Segment } from "../signal/segment.js";
import type { Track } from "./dataset.js";
import type { SetAside, TrackLabel } from "./listing.js";

/** The last few samples of a sound track may be equal by chance. */
const FEWEST_FLAT_SAMPLES = 32;

/** Where the samples of tracks go, as whole rows. */
export interface SampleSink {
  readonly rows: number;
  append(samples: Float32Array): void;
  /** To be awaited now and then, which bounds the memory. */
  keepUp(): Promise<void>;
}

/** What a collector knows beside the samples. */
export interface CollectedTracks {
  tracks: Track[];
  setAside: SetAside[];
  pinnedShares: number[][];
}

/** Stores segments as tracks. A window that is flat or not finite is cut out, which leaves a track on each side. */
export class TrackCollector<Sink extends SampleSink = SampleSink> {
  readonly tracks: Track[] = [];
  /** Is given every segment with its layer, whether or not it is stored. */
  onSegment?: (segment: Piece, label: TrackLabel) => void;
  private readonly tallies = new Map<string, SetAside>();
  private readonly pinnedShares: number[][];
  /** The track that the next segment may continue. */
  private open: Track | undefined;

  constructor(
    readonly rig: Rig,
    readonly writer: Sink,
  ) {
    this.pinnedShares = rig.sensors.map(() => []);
  }

  add(segment: Segment, source: number, label: TrackLabel): void {
    const { grade, build, layer, group, parameters } = label;
    if (layer !== null) this.onSegment?.(segment, label);
    const { offset, start, length, health } = segment;
    const isWindow = length >= this.rig.window;
    const isTail = !isWindow && offset > 0;
    if (offset === 0) this.open = undefined;
    // Stored by itself, a tail would pass for a short track, which `predict` would never cut.
    if (isTail && !this.open) return;

    const broken = health.findIndex(
      ({ finite, flat }) => !finite || (flat && !(isTail && length < FEWEST_FLAT_SAMPLES)),
    );
    if (broken >= 0) {
      const fault = health[broken].finite ? "is flat" : "has a sample that is NaN or infinite";
      if (!isTail) this.setAside(isWindow ? "window" : "track", `sensor ${this.rig.sensors[broken].name} ${fault}`);
      this.open = undefined;
      return;
    }
    if (!this.open) {
      this.open = { grade, source, build, layer, group, parameters, start, offset: this.writer.rows, length: 0 };
      this.tracks.push(this.open);
    }
    this.open.length += length;
    this.writer.append(segment.samples);
    if (!isTail) for (const [sensor, { pinned }] of health.entries()) this.pinnedShares[sensor].push(pinned);
  }

  setAside(what: SetAside["what"], reason: string, count = 1): void {
    const tally = this.tallies.get(what + reason) ?? { what, count: 0, reason };
    tally.count += count;
    this.tallies.set(what + reason, tally);
  }

  get collected(): CollectedTracks {
    return { tracks: this.tracks, setAside: this.allSetAside, pinnedShares: this.pinnedShares };
  }

  /** Takes over what another collector has gathered, with its samples. */
  merge({ tracks, setAside, pinnedShares }: CollectedTracks, blocks: readonly Float32Array[]): void {
    for (const track of tracks) this.tracks.push({ ...track, offset: track.offset + this.writer.rows });
    for (const block of blocks) this.writer.append(block);
    for (const { what, reason, count } of setAside) this.setAside(what, reason, count);
    for (const [sensor, shares] of pinnedShares.entries())
      for (const share of shares) this.pinnedShares[sensor].push(share);
  }

  get allSetAside(): SetAside[] {
    return [...this.tallies.values()];
  }

  /** For each sensor, the 99th percentile of its windows' pinned shares. */
  get pinned(): number[] {
    return this.pinnedShares.map((shares) => quantile(shares, 0.99));
  }
}
