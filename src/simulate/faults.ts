import type { Random } from "../base/random.js";
import { deviation, mean } from "../base/statistics.js";
import { type Channels, clip, TRIGGER_HIGH } from "./machine.js";

/** A stretch of a layer, as shares from 0 to 1. */
export type Part = readonly [from: number, to: number];
export const WHOLE: Part = [0, 1];

export const SENSORS = ["optical", "acoustic"] as const;
export const SENSOR_FAULTS = ["dead", "dropout", "clipped", "noisy", "gain"] as const;
export const WIRING_FAULTS = ["swapped", "stuck-trigger"] as const;

export interface SensorFault {
  kind: (typeof SENSOR_FAULTS)[number];
  sensor: (typeof SENSORS)[number];
  /** `gain`: the factor (0.7). `clipped`: the limit over the RMS (0.8). `noisy`: the noise over the deviation (1). */
  amount?: number;
}

/** A fault lasts the whole layer unless it has a `part`; a dropout lasts from 0.4 to 0.6. */
export type Fault = (SensorFault | { kind: (typeof WIRING_FAULTS)[number] }) & { part?: Part };

/** Volts on an input with nothing connected. */
const CARD_NOISE = 0.0003;

export function partOf(samples: Float32Array, [from, to]: Part): Float32Array {
  return samples.subarray(Math.round(from * samples.length), Math.round(to * samples.length));
}

function spoil(samples: Float32Array, { kind, amount }: SensorFault, random: Random): void {
  const replace = (change: (volts: number) => number): void => samples.set(samples.map(change));
  switch (kind) {
    case "dead":
      replace(() => random.normal(0, CARD_NOISE));
      break;
    case "dropout":
      samples.fill(0);
      break;
    case "clipped":
      clip(samples, (amount ?? 0.8) * Math.hypot(mean(samples), deviation(samples)));
      break;
    case "noisy": {
      const noise = (amount ?? 1) * deviation(samples);
      replace((volts) => random.normal(volts, noise));
      break;
    }
    case "gain":
      replace((volts) => volts * (amount ?? 0.7));
  }
}

export function applyFault(channels: Channels, fault: Fault, random: Random): void {
  const part = fault.part ?? (fault.kind === "dropout" ? [0.4, 0.6] : WHOLE);
  const [trigger, optical, acoustic] = channels.map((samples) => partOf(samples, part));
  if ("sensor" in fault) spoil({ optical, acoustic }[fault.sensor], fault, random);
  else if (fault.kind === "stuck-trigger") trigger.fill(TRIGGER_HIGH);
  else {
    const light = optical.slice();
    optical.set(acoustic);
    acoustic.set(light);
  }
}

/** As the command line spells it, such as "acoustic-dropout". */
export function faultName(fault: Fault): string {
  return "sensor" in fault ? `${fault.sensor}-${fault.kind}` : fault.kind;
}
