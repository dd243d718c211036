import type { Plan } from "../plate/plan.js";
import { plannedLayers } from "../verdict/build-summary.js";
import type { Alarm, LayerResult } from "../verdict/verdict.js";

/** Which layers of a build are on record, and which is next. */
export class BuildProgress {
  /** The layer that is being printed, or is next. */
  layer: number;
  isLayerCertain = true;
  /** Why nothing is being judged, while the source is silent. */
  silence: string | null = null;
  /** Whether the source has come back from a silence. */
  isBack = false;
  /** Planned layers that are not on record yet. */
  readonly awaited: Set<number>;
  /** The highest layer that is. */
  highest = -Infinity;
  private readonly recorded = new Set<number>();

  constructor(
    protected readonly plan: Plan,
    firstLayer: number = plan[0].from,
  ) {
    this.layer = firstLayer;
    this.awaited = new Set(plannedLayers(plan));
  }

  /** Whether the record has all that there is to know of this layer. Its verdict may still wait. */
  isRecorded(layer: number): boolean {
    return this.recorded.has(layer);
  }

  /** Those that were raised for a layer while it was printed. Only a monitor has any. */
  alarmsOn(_layer: number): Alarm[] {
    return [];
  }

  endSilence(): void {
    this.isBack ||= this.silence !== null;
    this.silence = null;
  }

  takeObservation(layer: number): void {
    this.markRecorded(layer);
  }

  takeLayer({ layer, othersWait, second }: LayerResult): void {
    // A layer that nobody saw has a verdict and no observation.
    if (!othersWait && !second && !this.isRecorded(layer)) this.markRecorded(layer);
  }

  private markRecorded(layer: number): void {
    this.awaited.delete(layer);
    this.recorded.add(layer);
    this.highest = Math.max(this.highest, layer);
    this.layer = Math.max(this.layer, layer + 1);
  }
}
