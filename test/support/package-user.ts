// Another project's program, which scripts/check-package.ts compiles and runs against the installed tarball.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type BuildResult, monitor, prepare, qualify, simulate, type TrainOptions, train } from "alloyscope";

// @ts-expect-error The types must be real ones, and not `any`.
({ recipe: "unknown" }) satisfies TrainOptions;

await simulate({ out: "cube", grades: [20, 100], layers: 4, tracks: 12 });
const dataset = await prepare("cube/manifest.csv", { rig: "paper", out: "cube.dataset" });
const model = await train(dataset, { epochs: 1, threads: 2 });
const plan = "cube/plan.csv";
const result: BuildResult = await qualify(model, "cube", { plan, out: "cube.record", threads: 2 });
assert.equal(result.layers.length, 8);
assert.match(readFileSync(result.files.report, "utf8"), /<svg/);

const running = await monitor(model, { plan, out: "live.record", replay: "cube", speed: 0, port: 0, keepOpen: true });
const finished = new Promise((resolve) => running.onEvent(({ event }) => event === "finish" && resolve(event)));
const page = await (await fetch(running.url)).text();
const assets = Array.from(page.matchAll(/(?:src|href)="([^"]+\.(?:js|css))"/g), ([, path]) => path);
assert.equal(assets.length, 2);
for (const path of assets) assert.equal((await fetch(new URL(path, running.url))).status, 200);
await finished;
await running.stop();
assert.equal((await running.result).verdict, result.verdict);
