import { openForRig } from "../../signal/open-for-rig.js";
import type { Rig } from "../../signal/rig.js";
import type { Excerpt } from "../events.js";
import { Oscilloscope } from "../oscilloscope.js";
import { doErrand } from "./errands.js";

export interface ExcerptRequest {
  file: string;
  rig: Rig;
  spans: number[];
  /** The sample to centre on, and the file's first, as the layer's windows count them. */
  at: number;
  start: number;
}

async function excerptOf({ file, rig, spans, at, start }: ExcerptRequest): Promise<Excerpt> {
  const oscilloscope = new Oscilloscope(rig, spans);
  const { length } = oscilloscope;
  const recording = await openForRig(file, rig, "this model");
  const total = recording.samples ?? Infinity;
  const first = Math.max(0, Math.min(at - start - Math.floor(length / 2), total - length));
  let read = 0;
  for await (const chunk of recording.read()) {
    oscilloscope.push(chunk.map((samples) => samples.subarray(Math.max(0, first - read))));
    read += chunk[0].length;
    if (oscilloscope.sweeps > 0) break;
  }
  await recording.close();
  // A file that ends within the sweep leaves the rest blank.
  if (oscilloscope.sweeps === 0)
    oscilloscope.push(recording.channels.map(() => new Float32Array(length).fill(Number.NaN)));
  const [centre, offsetMilliseconds] = [start + first + Math.floor(length / 2), (1000 * first) / rig.rate];
  return { file, at: centre, length, offsetMilliseconds, trace: oscilloscope.latest() };
}

await doErrand(async (request: ExcerptRequest) => JSON.stringify(await excerptOf(request)));
