import { range } from "../../base/lists.js";
import { argmax, mean, median } from "../../base/statistics.js";
import type { Fault } from "../scoring/window-result.js";
import type { BandLayout } from "./band-features.js";

/** A sensor that is this far down in log power (26 dB) gives no signal. */
const DEAD_LEVEL = -6;
/** Into which a window is divided, to see whether a sensor dies or comes back within it. */
const BLOCKS = 16;

/** What the sensors' spectra were like in training. Each sensor has `stride` features, of which `bands` come first. */
export interface Spectra {
  sensors: readonly string[];
  stride: number;
  bands: number;
  /** A row for each grade. */
  means: readonly ArrayLike<number>[];
  deviations: ArrayLike<number>;
}

/** How the bands of `sensor` differ from those that sensor `trained` had, in the grade that they fit best. */
function strayOf(
  features: ArrayLike<number>,
  { stride, bands, means, deviations }: Spectra,
  sensor: number,
  trained: number,
): Record<"misfit" | "usualMisfit" | "shift" | "lowest", number> {
  const strays = means.map((own) => {
    const gaps = range(bands).map((band) => features[sensor * stride + band] - own[trained * stride + band]);
    const misfits = gaps.map((gap, band) => (gap / deviations[trained * stride + band]) ** 2);
    return { misfit: mean(misfits), usualMisfit: median(misfits), shift: mean(gaps), lowest: Math.min(...gaps) };
  });
  return strays[argmax(strays.map(({ usualMisfit }) => -usualMisfit))];
}

export function gainFault(sensors: readonly string[], offGain: readonly number[]): Fault {
  return { kind: "gain", sensor: offGain.length === 1 ? sensors[offGain[0]] : null };
}

/** The likeliest cause of features that are unlike those of training. */
export function diagnose(features: ArrayLike<number>, spectra: Spectra): Fault {
  const { sensors } = spectra;
  const strays = sensors.map((_, sensor) => strayOf(features, spectra, sensor, sensor));
  const [first, second] = range(sensors.length).sort((a, b) => strays[b].misfit - strays[a].misfit);
  if (second !== undefined) {
    const fitsBetterAs = (sensor: number, other: number): boolean =>
      strayOf(features, spectra, sensor, other).usualMisfit < strays[sensor].usualMisfit / 3;
    if (fitsBetterAs(first, second) && fitsBetterAs(second, first)) return { kind: "swapped", sensor: null };
    if (strays[first].misfit < 4 * strays[second].misfit) return { kind: "unknown", sensor: null };
  }
  const { shift, lowest } = strays[first];
  if (shift < DEAD_LEVEL || lowest < 1.25 * DEAD_LEVEL) return { kind: "dead", sensor: sensors[first] };
  // Noise only adds. Any other change in one sensor may as well be the process's, so the sensor is not blamed.
  return shift > 0.5 && lowest > -2 ? { kind: "noisy", sensor: sensors[first] } : { kind: "unknown", sensor: null };
}

/**
 * The one sensor that is silent for all of a window [length, sensors], or for most of it. A spiky signal is like the
 * latter, so its `centred` features must also show it to be much quieter than in training.
 */
export function droppedOut(
  samples: Float32Array,
  centred: Float32Array,
  { sensors, stride, bands }: BandLayout,
): number | undefined {
  const block = Math.floor(samples.length / sensors / BLOCKS);
  const found = range(sensors).filter((sensor) => {
    const shift = mean(centred.subarray(sensor * stride, sensor * stride + bands));
    if (shift > DEAD_LEVEL / 6 || shift < DEAD_LEVEL) return shift < DEAD_LEVEL;
    const levels = range(BLOCKS).map((index) => {
      let power = 0;
      for (let at = index * block * sensors + sensor; at < ((index + 1) * block - 1) * sensors; at += sensors)
        power += (samples[at + sensors] - samples[at]) ** 2;
      return Math.log(power);
    });
    return median(levels) < Math.max(...levels) + DEAD_LEVEL;
  });
  return sensors > 1 && found.length === 1 ? found[0] : undefined;
}
