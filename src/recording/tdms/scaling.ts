import { range } from "../../base/lists.js";
import type { Properties } from "./metadata.js";

const RAW_DATA = 0xffff_ffff;
const LONGEST_CHAIN = 32;
const MOST_POINTS = 10_000;

/** Changes samples in place. */
type Step = (samples: Float64Array) => void;

/** How raw samples become volts. */
export interface Scaling {
  /** The DAQmx scaler that the chain starts from. */
  scalerId?: number;
  steps: Step[];
}

/** `coefficients` start with the constant. */
function polynomial(coefficients: readonly number[]): Step {
  const falling = Float64Array.from(coefficients).reverse();
  return (samples) => {
    for (let index = 0; index < samples.length; index++) {
      const raw = samples[index];
      let value = falling[0];
      for (let power = 1; power < falling.length; power++) value = value * raw + falling[power];
      samples[index] = value;
    }
  };
}

function interpolation(inputs: readonly number[], outputs: readonly number[]): Step {
  const points = inputs.map((input, index) => [input, outputs[index]]).sort(([a], [b]) => a - b);
  return (samples) => {
    for (let index = 0; index < samples.length; index++) {
      const raw = samples[index];
      const above = points.findIndex(([input]) => !(input < raw));
      if (above <= 0) samples[index] = Number.isNaN(raw) ? raw : points[above < 0 ? points.length - 1 : 0][1];
      else {
        const [[x0, y0], [x1, y1]] = [points[above - 1], points[above]];
        samples[index] = y0 + ((raw - x0) * (y1 - y0)) / (x1 - x0);
      }
    }
  };
}

/** One scale, or undefined if its kind is unknown or its numbers are missing. */
function stepOf(kind: string, property: (name: string) => string | number | undefined): Step | undefined {
  const listOf = (name: string, usualSize = 0): number[] =>
    range(Math.min(Number(property(`${name}_Size`) ?? usualSize) || 0, MOST_POINTS)).map((index) =>
      Number(property(`${name}[${index}]`)),
    );
  const isUsable = (numbers: number[]): boolean => numbers.length > 0 && numbers.every(Number.isFinite);
  if (kind === "AdvancedAPI") return () => undefined;
  if (kind === "Table") {
    // NI names these two from the sensor's point of view, so the scaled values are the input.
    const [inputs, outputs] = [listOf("Scaled_Values"), listOf("Pre_Scaled_Values")];
    return isUsable([...inputs, ...outputs]) && inputs.length === outputs.length
      ? interpolation(inputs, outputs)
      : undefined;
  }
  const linear = kind === "Linear" ? [Number(property("Y_Intercept")), Number(property("Slope"))] : [];
  const coefficients = kind === "Polynomial" ? listOf("Coefficients", 4) : linear;
  return isUsable(coefficients) ? polynomial(coefficients) : undefined;
}

function scaleCount(properties: Properties): number {
  if (properties.get("NI_Scaling_Status") === "scaled") return 0;
  const indices = [...properties.keys()].map((name) => Number(/^NI_Scale\[(\d+)\]_Scale_Type$/.exec(name)?.[1] ?? -1));
  return Number(properties.get("NI_Number_Of_Scales") ?? 1 + indices.reduce((a, b) => Math.max(a, b), -1));
}

/**
 * The scaling that a channel, its group or the file states, whichever comes first, or else the name of a scale that
 * cannot be applied. Each scale names the one that feeds it, and the last gives the result.
 */
export function scalingOf(hierarchy: readonly Properties[]): Scaling | string {
  const properties = hierarchy.find((candidate) => scaleCount(candidate) > 0);
  const steps: Step[] = [];
  for (let index = properties ? scaleCount(properties) - 1 : RAW_DATA; index !== RAW_DATA && index !== -1; ) {
    const kind = properties?.get(`NI_Scale[${index}]_Scale_Type`);
    if (kind === undefined) return { steps, scalerId: index };
    const prefix = `NI_Scale[${index}]_${kind}_`;
    const step = stepOf(String(kind), (name) => properties?.get(prefix + name));
    if (!step || steps.length === LONGEST_CHAIN) return String(kind);
    steps.unshift(step);
    index = Number(properties?.get(`${prefix}Input_Source`) ?? RAW_DATA);
  }
  return { steps };
}
