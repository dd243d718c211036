import { median } from "../base/statistics.js";

const BLOCKS = 50;
/** In seconds. In a shorter block, sound is that quiet by chance. */
const SHORTEST_BLOCK = 2e-4;
/** With the laser off, some sensor has under this share of its power, and none has over that. */
const DARK = 0.1;
const DIM = 0.5;
/** A sensor that drops out once darkens the two windows at the ends of its dropout. */
const FEWEST_GAPS = 3;

/** Tells a stuck trigger from a long track: behind a stuck one, the sensors still show the laser go off. */
export class DarkGaps {
  private gaps = 0;
  private hasPaused = false;
  /** For each sensor, the highest usual power of a window so far. */
  private readonly brightest: number[];

  constructor(
    private readonly sensors: number,
    private readonly rate: number,
  ) {
    this.brightest = Array(sensors).fill(0);
  }

  get areFound(): boolean {
    return this.hasPaused || this.gaps >= FEWEST_GAPS;
  }

  /** Takes the next window of one track, as [length, sensors]. */
  add(samples: Float32Array): void {
    const { sensors, brightest } = this;
    const block = Math.floor(Math.max(8, SHORTEST_BLOCK * this.rate, samples.length / sensors / BLOCKS)) * sensors;
    const powers = new Float64Array(Math.floor(samples.length / block));
    let hasGap = false;
    const shares = brightest.map((most, sensor) => {
      for (let index = 0; index < powers.length; index++) {
        let total = 0;
        for (let at = index * block + sensor; at < (index + 1) * block; at += sensors) total += samples[at] ** 2;
        powers[index] = total;
      }
      const usual = median(powers);
      hasGap ||= Math.min(...powers) < DARK * usual;
      if (usual > most) brightest[sensor] = usual;
      return usual / most;
    });
    this.gaps += Number(hasGap);
    this.hasPaused ||= Math.min(...shares) < DARK && Math.max(...shares) < DIM;
  }
}
