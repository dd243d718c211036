// Makes network.json: PYTHON=/path/to/python npx tsx test/references/make-network.ts
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../src/base/random.js";
import { valuesOf } from "../../src/network/architecture.js";
import { drawTriplets } from "../../src/network/losses/triplet.js";
import { caseInputs, NETWORK_CASES } from "./network-cases.js";

const results = Object.entries(NETWORK_CASES).map(([name, settings]) => {
  const { weights, layout, samples, batches } = caseInputs(settings);
  const input = JSON.stringify({
    ...settings,
    tensors: Object.fromEntries(layout.tensors.map((tensor) => [tensor.name, [...valuesOf(weights, tensor)]])),
    samples: [...samples],
    batches: batches.map((batch, step) => ({ ...batch, triplets: drawTriplets(batch.labels, new Random(step)) })),
  });
  const script = join(import.meta.dirname, "network.py");
  return [name, JSON.parse(execFileSync(process.env.PYTHON ?? "python3", [script], { input, encoding: "utf8" }))];
});
writeFileSync(join(import.meta.dirname, "network.json"), `${JSON.stringify(Object.fromEntries(results))}\n`);
