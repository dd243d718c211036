import * as z from "zod/mini";
import { InputError } from "../../base/errors.js";

const [text, number] = [z.string(), z.number()];
const size = z.int().check(z.gte(0));
const channel = z.looseObject({ channel: z.union([number, text]) });
const floats = z.instanceof(Float32Array);
const integers = z.instanceof(Int32Array);

/** What a model's file must say, after migration. Its checksum finds damage; this finds a file that others wrote wrongly. */
const METADATA = z.looseObject({
  formatVersion: size,
  recipe: text,
  seed: size,
  rig: z.looseObject({
    rate: number.check(z.positive()),
    window: size.check(z.positive()),
    trigger: z.optional(z.extend(channel, { threshold: number })),
    sensors: z.array(z.extend(channel, { name: text })).check(z.minLength(1)),
  }),
  grades: z
    .array(z.object({ label: text, value: z.nullable(number), uncertainty: z.optional(number) }))
    .check(z.minLength(1)),
  chosenFrom: z.optional(z.object({ sensors: z.array(z.extend(channel, { name: text })), column: size })),
  misfits: z.optional(z.array(z.object({ name: text, label: text, resembles: z.nullable(text) }))),
  unit: z.optional(text),
  meta: z.record(text, text),
  parameterSets: z.array(z.looseObject({ power: number, speed: number, grades: z.array(text) })),
  data: z.object({ fingerprint: text, sourceHashes: z.array(text), builds: size, simulated: z.boolean() }),
  trainWindows: size,
  epochs: size,
  heldOut: z.nullable(z.looseObject({ accuracy: number, windows: size, split: text, method: text })),
  adaptation: z.nullable(
    z.looseObject({ parent: text, changes: z.array(text), unchecked: number, onTrust: z.boolean() }),
  ),
  shortestWindow: size,
  knowsUnfamiliar: z.boolean(),
  heldOutWindows: z.looseObject({
    ...{ grade: integers, group: integers, build: integers, length: integers, inTrack: integers, crop: integers },
    ...{ unfamiliar: integers, probabilities: floats, value: floats },
    reading: z.optional(floats),
  }),
  fitted: z.looseObject({
    head: z.enum(["fusion", "softmax", "trees", "encoder"]),
    embeddingWidth: size,
    scales: z.array(z.looseObject({ shortest: size, longest: size, centre: floats, whitening: floats })),
  }),
  trainedKeys: z.instanceof(Float64Array),
});

export function checkMetadata(contents: unknown, path: string): void {
  const [issue] = METADATA.safeParse(contents).error?.issues ?? [];
  if (issue)
    throw new InputError(`${path} is a damaged model: its ${issue.path.join(".")} is missing or wrong.\nTrain again.`);
}
