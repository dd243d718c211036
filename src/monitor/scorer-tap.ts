import { EventEmitter } from "node:events";
import type { Model } from "../model/model.js";
import type { Scorer, ScoreStream } from "../model/scoring/scorer.js";
import type { Fault, ScoreEvent, WindowResult } from "../model/scoring/window-result.js";
import type { Chunk } from "../recording/recording.js";
import type { SensorHealth } from "./events.js";
import { Oscilloscope, usualSpans } from "./oscilloscope.js";

/** A sensor counts as faulty if it is blamed for a quarter of the latest windows, or was dead in any. */
const RECENT_WINDOWS = 24;
const FAULTY_WINDOWS = RECENT_WINDOWS / 4;

/** A scorer that holds no result back, and that shows what passes through it. */
export class ScorerTap implements Scorer {
  readonly oscilloscope: Oscilloscope;
  readonly windows = new EventEmitter<{ window: [WindowResult] }>();
  /** While a file that came late is scored, which says nothing of how the sensors are now. */
  isLate = false;
  private readonly recent: (Fault | null)[] = [];
  private stuckTrack: number | null = null;

  constructor(
    private readonly scorer: Scorer,
    readonly model: Model,
  ) {
    this.oscilloscope = new Oscilloscope(model.rig, usualSpans(model));
  }

  stream(): ScoreStream {
    const stream = this.scorer.stream();
    const push = async (chunk: Chunk): Promise<ScoreEvent[]> => {
      if (!this.isLate) this.oscilloscope.push(chunk);
      return this.note(await stream.push(chunk));
    };
    return { ...stream, push, end: async () => this.note(await stream.end()) };
  }

  close(): Promise<void> {
    return this.scorer.close();
  }

  /** Unless it `isScoring`, what the sensors did before is forgotten. */
  health(isScoring: boolean): SensorHealth[] {
    if (!isScoring) [this.recent.length, this.stuckTrack] = [0, null];
    const healthOf = (name: string, fault: SensorHealth["fault"]): SensorHealth => {
      return { name, state: fault ? "faulty" : this.recent.length > 0 ? "good" : "unknown", fault };
    };
    const sensors = this.model.rig.sensors.map(({ name }) => {
      const faults = this.recent.filter((fault) => fault && (fault.sensor === name || fault.kind === "swapped"));
      const breakdown = faults.find((fault) => fault?.kind === "dead" || fault?.kind === "non-finite");
      return healthOf(name, (breakdown ?? (faults.length >= FAULTY_WINDOWS ? faults.at(-1) : null))?.kind ?? null);
    });
    if (!this.model.rig.trigger) return sensors;
    return [healthOf("trigger", this.stuckTrack === null ? null : "stuck-trigger"), ...sensors];
  }

  private note(events: ScoreEvent[]): ScoreEvent[] {
    for (const event of events) {
      if (event.kind === "stuck-trigger" && !event.isSuspected) this.stuckTrack = event.track;
      if (event.kind !== "window") continue;
      if (event.track !== this.stuckTrack) this.stuckTrack = null;
      if (!this.isLate && this.recent.push(event.fault) > RECENT_WINDOWS) this.recent.shift();
      this.windows.emit("window", event);
    }
    return events;
  }
}
