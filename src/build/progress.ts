import type { Plan } from "../plate/plan.js";
import { plannedLayers } from "../verdict/build-summary.js";
import type { LayerResult } from "../verdict/verdict.js";

/** Which layers of a build have a verdict, and which is next. */
export class BuildProgress {
  /** The layer that is being printed, or is next. */
  layer: number;
  isLayerCertain = true;
  /** Why nothing is being judged, while the source is silent. */
  silence: string | null = null;
  /** Whether the source has come back from a silence. */
  isBack = false;
  /** Planned layers that have no verdict yet. */
  readonly awaited: Set<number>;
  private readonly judged = new Set<number>();

  constructor(
    protected readonly plan: Plan,
    firstLayer: number = plan[0].from,
  ) {
    this.layer = firstLayer;
    this.awaited = new Set(plannedLayers(plan));
  }

  hasVerdict(layer: number): boolean {
    return this.judged.has(layer);
  }

  endSilence(): void {
    this.isBack ||= this.silence !== null;
    this.silence = null;
  }

  takeLayer({ layer, othersWait, second }: LayerResult): void {
    if (!othersWait && !second) {
      this.awaited.delete(layer);
      this.judged.add(layer);
    }
    // A verdict that waited, or a second one, comes after those of later layers.
    this.layer = Math.max(this.layer, layer + 1);
  }
}
