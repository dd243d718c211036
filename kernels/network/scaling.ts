// A window is [length, sensors]. Eight frames fill a whole number of vectors, in which lane i holds sensor i % sensors,
// so both kernels work on rows of eight frames, with one value a lane in `shifts`, `scales` and `moments`.
import { add, madd, mul, sub } from "./vector";

/** `moments` [2, lanes] = the sums of x − shift and of its square. */
export function laneMoments(samples: usize, rows: i32, lanes: i32, shifts: usize, moments: usize): void {
  const width = <usize>lanes * 4;
  const end = samples + <usize>rows * width;
  for (let lane: usize = 0; lane < width; lane += 32) {
    const lowShift = v128.load(shifts + lane);
    const highShift = v128.load(shifts + lane, 16);
    let lowSum = f32x4.splat(0);
    let highSum = lowSum;
    let lowSquares = lowSum;
    let highSquares = lowSum;
    for (let at = samples + lane; at < end; at += width) {
      const low = sub(v128.load(at), lowShift);
      const high = sub(v128.load(at, 16), highShift);
      lowSum = add(lowSum, low);
      highSum = add(highSum, high);
      lowSquares = madd(low, low, lowSquares);
      highSquares = madd(high, high, highSquares);
    }
    v128.store(moments + lane, lowSum);
    v128.store(moments + lane, highSum, 16);
    v128.store(moments + width + lane, lowSquares);
    v128.store(moments + width + lane, highSquares, 16);
  }
}

/** x = (x − shift) × scale, in place. */
export function rescale(samples: usize, rows: i32, lanes: i32, shifts: usize, scales: usize): void {
  const width = <usize>lanes * 4;
  const end = samples + <usize>rows * width;
  for (let lane: usize = 0; lane < width; lane += 32) {
    const lowShift = v128.load(shifts + lane);
    const highShift = v128.load(shifts + lane, 16);
    const lowScale = v128.load(scales + lane);
    const highScale = v128.load(scales + lane, 16);
    for (let at = samples + lane; at < end; at += width) {
      v128.store(at, mul(sub(v128.load(at), lowShift), lowScale));
      v128.store(at, mul(sub(v128.load(at, 16), highShift), highScale), 16);
    }
  }
}
