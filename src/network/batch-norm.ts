import { valuesOf } from "./architecture.js";
import type { Engine } from "./engine.js";

export const NORM_EPSILON = 1e-5;
const MOMENTUM = 0.1;

/** One block's batch norm. It turns statistics into the `norm` coefficients that the kernels apply. */
export class BatchNorm {
  private readonly channels: number;
  private readonly norm: Float32Array;
  private readonly gain: Float32Array;
  private readonly shift: Float32Array;
  private readonly running: Record<"mean" | "variance", Float32Array>;
  private readonly batch: Record<"mean" | "variance", Float64Array>;
  private readonly shardTotals: Float64Array[];
  /** Of the gain, and then of the shift, which follows it among the weights. */
  readonly gradients: Float32Array;

  constructor(engine: Engine, block: number) {
    const { gain, shift, mean, variance } = engine.layout.blocks[block];
    this.channels = gain.size;
    this.norm = engine.floats(engine.buffers.blocks[block].norm, 4 * gain.size);
    this.gain = valuesOf(engine.weights, gain);
    this.shift = valuesOf(engine.weights, shift);
    this.running = { mean: valuesOf(engine.weights, mean), variance: valuesOf(engine.weights, variance) };
    this.batch = { mean: new Float64Array(gain.size), variance: new Float64Array(gain.size) };
    this.shardTotals = engine.buffers.shards.map(({ totals }) => engine.doubles(totals, 2 * gain.size));
    this.gradients = new Float32Array(2 * gain.size);
  }

  /** Takes, and clears, the first (0) or second (1) sum of a channel from all shards. They lie four channels at a time. */
  private takeTotal(channel: number, which: 0 | 1): number {
    const index = (channel >> 2) * 8 + which * 4 + (channel & 3);
    let total = 0;
    for (const totals of this.shardTotals) {
      total += totals[index];
      totals[index] = 0;
    }
    return total;
  }

  private normaliseBy({ mean, variance }: Record<"mean" | "variance", ArrayLike<number>>, boost: number): void {
    for (let channel = 0; channel < this.channels; channel++) {
      const scale = this.gain[channel] / Math.sqrt(variance[channel] + NORM_EPSILON);
      this.norm[channel] = boost * scale;
      this.norm[this.channels + channel] = boost * (this.shift[channel] - scale * mean[channel]);
    }
  }

  useRunningStatistics(): void {
    this.normaliseBy(this.running, 1);
  }

  /** After the block's forward pass over `count` positions. `boost` makes up for what dropout took. */
  forward(count: number, boost: number): void {
    const { batch, running } = this;
    for (let channel = 0; channel < this.channels; channel++) {
      const mean = this.takeTotal(channel, 0) / count;
      const variance = Math.max(this.takeTotal(channel, 1) / count - mean ** 2, 0);
      batch.mean[channel] = mean;
      batch.variance[channel] = variance;
      running.mean[channel] += MOMENTUM * (mean - running.mean[channel]);
      running.variance[channel] += MOMENTUM * ((variance * count) / (count - 1) - running.variance[channel]);
    }
    this.normaliseBy(batch, boost);
  }

  /** Before the block's backward pass. */
  backward(count: number, boost: number): void {
    const { channels, norm, gradients } = this;
    for (let channel = 0; channel < channels; channel++) {
      const mean = this.batch.mean[channel];
      const deviation = Math.sqrt(this.batch.variance[channel] + NORM_EPSILON);
      const ofShift = boost * this.takeTotal(channel, 0);
      const ofGain = (boost * this.takeTotal(channel, 1) - mean * ofShift) / deviation;
      const share = -this.gain[channel] / (deviation * count);
      const slope = (share * ofGain) / deviation;
      gradients[channel] = ofGain;
      gradients[channels + channel] = ofShift;
      norm[2 * channels + channel] = slope;
      norm[3 * channels + channel] = share * ofShift - slope * mean;
    }
  }
}
