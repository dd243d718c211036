import type { Trainer } from "./trainer.js";

export interface Optimiser {
  kind: "sgd" | "adamw";
  /** SGD's momentum, or AdamW's β₁. */
  momentum: number;
  weightDecay: number;
}

const BETA_2 = 0.999;

/** Moves the weights along the trainer's gradients, as PyTorch's optimiser of that name would. `step` counts from 1. */
export function optimise(
  { engine, gradients, moments }: Trainer,
  optimiser: Optimiser,
  rate: number,
  step: number,
): void {
  const { kind, momentum, weightDecay } = optimiser;
  const tensors = [engine.buffers.weights, gradients.byteOffset, moments.byteOffset, gradients.length];
  if (kind === "sgd") engine.kernels.sgdStep(...tensors, rate, momentum, weightDecay);
  else {
    const stepSize = rate / (1 - momentum ** step);
    engine.kernels.adamStep(
      ...tensors,
      stepSize,
      Math.sqrt(1 - BETA_2 ** step),
      1 - rate * weightDecay,
      momentum,
      BETA_2,
    );
  }
}
