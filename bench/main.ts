// npm run bench -- [SECTION...] [--quick]
// $PYTHON names an interpreter with the peers: numpy, scipy, pandas, pyarrow, torch, onnx, onnxruntime, xgboost, aeon.

import { parseArgs } from "node:util";
import { listOf } from "../src/base/wording.js";
import { table } from "../src/cli/terminal.js";
import { ablation } from "./accuracy/ablation.js";
import { adaptation } from "./accuracy/adaptation.js";
import { bodies } from "./accuracy/bodies.js";
import { femto } from "./accuracy/femto.js";
import { lasers, realScan } from "./accuracy/lasers.js";
import { novelty } from "./accuracy/novelty.js";
import { real } from "./accuracy/real.js";
import { simulated } from "./accuracy/simulated.js";
import { sensorChanges } from "./accuracy/verdict-sensors.js";
import { goodPlates, hardCases, limits, tallBuilds } from "./accuracy/verdicts.js";
import { Bench } from "./bench.js";
import { monitoring } from "./monitor.js";
import { interfaces } from "./speed/interfaces.js";
import { bands, network, pipeline, predict, prepare, qualify, train, trees } from "./speed/jobs.js";
import { plates } from "./speed/plates.js";
import { reading } from "./speed/reading.js";
import { paperSize, size, startup, tenfold, threads } from "./speed/scale.js";
import { signOff } from "./speed/sign-off.js";
import { shapes, training } from "./speed/training.js";

interface Section {
  about: string;
  /** Adds its rows and notes to `bench.results`. */
  run(bench: Bench): Promise<void>;
  /** Too long or too large to run unless it is named. */
  onRequest?: true;
}

const SECTIONS: Record<string, Section> = {
  training: { run: training, about: "the paper's encoder against PyTorch, and its share of the arithmetic peak" },
  shapes: { run: shapes, about: "the same with other sensors and windows" },
  network: { run: network, about: "the network alone, against ONNX Runtime and PyTorch" },
  pipeline: { run: pipeline, about: "raw recordings to predictions, as a whole process" },
  train: { run: train, about: "the default model against one fit of MiniRocket" },
  predict: { run: predict, about: "the default model against Welch spectra and LDA" },
  qualify: {
    run: qualify,
    about: "150 layers as a whole process, against Welch spectra and LDA; takes 2.4 GB of disk",
  },
  trees: { run: trees, about: "boosted trees against XGBoost" },
  reading: { run: reading, about: "Parquet and compressed MAT, against pandas and scipy" },
  prepare: { run: prepare, about: "binary files and CSV, against NumPy, scipy and pandas" },
  bands: { run: bands, about: "band energies against scipy" },
  startup: { run: startup, about: "--help and inspect against a bare Node" },
  threads: { run: threads, about: "two threads, too many threads, and a busy neighbour" },
  size: { run: size, about: "time and memory at the paper's 28,024 windows" },
  "sign-off": {
    run: signOff,
    about: "report, review, certificate and verify at 2,000 and 20,000 layers; needs Chromium",
  },
  interfaces: {
    run: interfaces,
    onRequest: true,
    about: "resuming, OpenVectorFormat, bodies and arrays, at two sizes",
  },
  monitor: { run: monitoring, about: "delay, pace and memory of the monitor; needs Chromium" },
  accuracy: { run: real, about: "the default model beside its peers on the real data in $REAL_DATA" },
  novelty: { run: novelty, about: "voids by a model of solid lines alone, on $REAL_DATA/pyrometer" },
  ablation: { run: ablation, onRequest: true, about: "its parts, alone and left out, on training data" },
  adapt: { run: adaptation, onRequest: true, about: "verdicts after both simulated sensors change" },
  simulated: { run: simulated, onRequest: true, about: "the default model and the paper's, on simulated builds" },
  femto: { run: femto, onRequest: true, about: "verdicts and intervals on the real runs in $REAL_DATA/femto" },
  sensors: { run: sensorChanges, onRequest: true, about: "verdicts and intervals after a simulated sensor changes" },
  "hard-cases": { run: hardCases, onRequest: true, about: "short builds that must pass, and others that must not" },
  lasers: { run: lasers, onRequest: true, about: "references and crossed coupons, where power follows the grade" },
  "real-scan": { run: realScan, onRequest: true, about: "a real scan file of three parameter sets, in $REAL_SCANS" },
  bodies: { run: bodies, onRequest: true, about: "a part of two materials, with its interface in place and off" },
  tall: { run: tallBuilds, onRequest: true, about: "good builds of 1,500 layers; each takes up to 6 GB of disk" },
  "good-plates": { run: goodPlates, onRequest: true, about: "good plates of 2,000 layers; each takes 10 GB of disk" },
  limits: { run: limits, onRequest: true, about: "the stated detection limits, against simulated faults" },
  plates: { run: plates, onRequest: true, about: "matching a scan path, and memory at 200 parts and 3,000 layers" },
  tenfold: { run: tenfold, onRequest: true, about: "ten times the paper's windows; takes 13 GB of disk" },
  "paper-size": { run: paperSize, onRequest: true, about: "memory on the paper's layout; takes 4 GB of disk" },
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: "boolean", default: false }, help: { type: "boolean" } },
});
const unknown = positionals.filter((name) => !Object.hasOwn(SECTIONS, name));
if (values.help || unknown.length > 0) {
  if (unknown.length > 0) console.error(`There is no section ${listOf(unknown)}.\n`);
  console.log("npm run bench -- [SECTION...] [--quick]\n\n--quick only shows that the sections run.\n");
  const rows = Object.entries(SECTIONS).map(([name, { about, onRequest }]) => [
    name,
    onRequest ? "if named" : "",
    about,
  ]);
  console.log(table(rows));
  process.exit(unknown.length > 0 ? 2 : 0);
}

const chosen = positionals.length > 0 ? positionals : Object.keys(SECTIONS).filter((name) => !SECTIONS[name].onRequest);
const bench = await Bench.open(values.quick);
for (const name of chosen) await bench.runSection(name, SECTIONS[name].run);
console.log(bench.results.text(bench.setting()));
process.exitCode = bench.hasFailed || (!bench.quick && bench.results.missesAMust) ? 1 : 0;
