/** Spreads the bits of a 32-bit number (the finaliser of MurmurHash3). */
function scramble(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

/** Seeded random numbers (the sfc32 generator), the same on every platform. */
export class Random {
  private a = 0x9e3779b9 | 0;
  private b = 0x243f6a88;
  private c = 0x3c6ef372;
  private counter = 1;

  /** Each list of integers gives a stream of its own: `new Random(seed, epoch)` needs no state from the epoch before. */
  constructor(...seeds: number[]) {
    for (const seed of seeds) {
      this.a ^= scramble(seed | 0);
      this.b ^= scramble(Math.floor(seed / 2 ** 32) + 1);
      for (let round = 0; round < 12; round++) this.bits();
    }
  }

  /** 32 random bits, as an unsigned number. */
  bits(): number {
    const result = (this.a + this.b + this.counter) | 0;
    this.counter = (this.counter + 1) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + result) | 0;
    return result >>> 0;
  }

  uniform(low = 0, high = 1): number {
    return low + ((high - low) * this.bits()) / 2 ** 32;
  }

  /** An integer from 0 up to, but not including, `count`. */
  below(count: number): number {
    return Math.floor(this.uniform(0, count));
  }

  normal(mean = 0, deviation = 1): number {
    return mean + deviation * Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Shuffles in place. */
  shuffle<List extends { length: number; [index: number]: unknown }>(list: List): List {
    for (let last = list.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [list[last], list[other]] = [list[other], list[last]];
    }
    return list;
  }
}
