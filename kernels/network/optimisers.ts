import { add, madd, msub, mul } from "./vector";

/** SGD with momentum, as PyTorch has it. */
export function sgdStep(
  parameters: usize,
  gradients: usize,
  velocities: usize,
  count: i32,
  rate: f32,
  momentum: f32,
  decay: f32,
): void {
  for (let at: usize = 0; at < <usize>count * 4; at += 16) {
    const parameter = v128.load(parameters + at);
    const gradient = madd(parameter, f32x4.splat(decay), v128.load(gradients + at));
    const velocity = madd(v128.load(velocities + at), f32x4.splat(momentum), gradient);
    v128.store(velocities + at, velocity);
    v128.store(parameters + at, msub(velocity, f32x4.splat(rate), parameter));
  }
}

/** AdamW. `moments` is [2, count]; `stepSize` and `rootCorrection` hold the bias corrections. */
export function adamStep(
  parameters: usize,
  gradients: usize,
  moments: usize,
  count: i32,
  stepSize: f32,
  rootCorrection: f32,
  shrink: f32,
  beta1: f32,
  beta2: f32,
): void {
  const squares = moments + <usize>count * 4;
  for (let at: usize = 0; at < <usize>count * 4; at += 16) {
    const gradient = v128.load(gradients + at);
    const first = madd(v128.load(moments + at), f32x4.splat(beta1), mul(gradient, f32x4.splat(1 - beta1)));
    const second = madd(
      v128.load(squares + at),
      f32x4.splat(beta2),
      mul(mul(gradient, gradient), f32x4.splat(1 - beta2)),
    );
    v128.store(moments + at, first);
    v128.store(squares + at, second);
    const spread = add(f32x4.div(f32x4.sqrt(second), f32x4.splat(rootCorrection)), f32x4.splat(1e-8));
    v128.store(
      parameters + at,
      msub(f32x4.div(first, spread), f32x4.splat(stepSize), mul(v128.load(parameters + at), f32x4.splat(shrink))),
    );
  }
}
