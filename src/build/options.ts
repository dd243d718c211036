import { InputError } from "../base/errors.js";
import type { OutputOptions } from "../base/job.js";
import type { LayerNumbering } from "../dataset/layer-files.js";
import type { PlateOptions } from "../plate/plate.js";
import type { Rig } from "../signal/rig.js";

/** What `qualify` takes, and `monitor` too. */
export interface QualifyOptions extends OutputOptions, LayerNumbering, PlateOptions {
  /** A CSV of `from`, `to`, `composition` and `tolerance`. */
  plan: string;
  /** The folder for the record, its report and layers.csv. With `force`, an earlier record there is set aside. */
  out: string;
  /** For rows of the plan that give none. */
  tolerance?: number;
  /** Kept in the record: part, machine, powder lot. */
  meta?: Record<string, string>;
  /** Other wiring for the model's sensors: "paper", a YAML or JSON file, or the rig itself. */
  rig?: string | Partial<Rig>;
  /** In mm: the strip between two bodies that may hold anything between them. The default is 0.3. */
  interfaceWidth?: number;
  threads?: number;
}

export function checkBuildOptions({ plan, out, meta = {} }: QualifyOptions): void {
  if (!plan || !out) throw new InputError("A build is qualified against a plan, into a folder: give --plan and --out.");
  const odd = Object.entries(meta).find(([key, value]) => key.trim() === "" || typeof value !== "string");
  if (odd)
    throw new InputError(`--meta needs a key and text for its value, but "${odd[0]}" has ${JSON.stringify(odd[1])}.`);
}
