import { SHORT_LAYER, tooShort } from "../signal/layer-cutter.js";
import type { JudgedLayer } from "./layer-judge.js";

/**
 * A recorder that stops early can leave a sound file of half a layer. So a passing layer with much less laser time
 * than the one before is held until the next tells whether the part has become smaller.
 */
export class ShortLayerGuard {
  private held: JudgedLayer | null = null;
  private before = 0;

  /** Without a trigger, the length of a recording says nothing about its layer. */
  constructor(private readonly hasTrigger: boolean) {}

  /** Takes the layers of a build in order, and gives those whose verdict is final. */
  add(layer: JudgedLayer): JudgedLayer[] {
    const { laserSeconds, verdict, cause } = layer.result;
    const isWhole = laserSeconds > 0 && cause !== "incomplete" && cause !== "unreadable";
    const released = this.release(isWhole ? laserSeconds : this.before);
    if (this.hasTrigger && verdict === "pass" && laserSeconds < SHORT_LAYER * this.before) {
      this.held = layer;
      return released;
    }
    if (isWhole) this.before = laserSeconds;
    return [...released, layer];
  }

  /** Gives what is held when the build ends. */
  flush(): JudgedLayer[] {
    return this.release(this.before);
  }

  private release(after: number): JudgedLayer[] {
    const { held, before } = this;
    if (!held) return [];
    this.held = null;
    const { laserSeconds } = held.result;
    if (laserSeconds >= SHORT_LAYER * after) {
      this.before = laserSeconds;
      return [held];
    }
    return [{ ...held, result: { ...held.result, verdict: "inconclusive", ...tooShort(laserSeconds / before) } }];
  }
}
