import { readdirSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Random } from "../../src/base/random.js";
import { count, formatNumber, percent } from "../../src/base/wording.js";
import { treeParameters } from "../../src/model/trees/parameters.js";
import { cube } from "../accuracy/simulated.js";
import type { Bench } from "../bench.js";
import { CLI, PYTHON, peerScript, runProcess, type Trial } from "../processes.js";
import { ratios } from "../results.js";
import { encoderPlan } from "./encoder-plan.js";
import { type Build, csvBuild, GRADES, noiseDataset, simulatedBuild, trainedModel, writeNpy } from "./inputs.js";
import { pytorchWays } from "./training.js";

/** Rounding tips a window over a split of the trees now and then. */
const LEAST_AGREEMENT = 0.95;

export async function network(bench: Bench): Promise<void> {
  const dataset = await noiseDataset(bench);
  const [ours, peers] = [bench.ours(), bench.peer("networks")];
  for (const batch of [256, 1]) {
    const options = {
      samples: dataset.samples.path,
      architecture: encoderPlan(dataset, batch).start.architecture,
      batch,
    };
    const onnx = (way: string, split: boolean) => () => peers.open("onnx_inference", { ...options, way, split });
    const peer = await bench.fastest({
      ...pytorchWays(bench, (way) => peers.open("inference", { ...options, way })),
      "ONNX Runtime": onnx("eager", false),
      "ONNX Runtime, 2-D convolutions": onnx("channels-last", false),
      "ONNX Runtime, a thread a call": onnx("eager", true),
      "ONNX Runtime, 2-D convolutions, a thread a call": onnx("channels-last", true),
    });
    const times = await bench.alternate([await ours.open("network", { path: dataset.path, batch }), peer.trial]);
    const job = `The network alone, ${batch === 1 ? "one window at a time" : `batch ${batch}`}`;
    bench.results.contest({ job, peer: peer.name, unit: "window", times, must: 1, goal: 2 });
  }
}

/** Gives the number of the peer's windows, once they have the same labels in our output, which also holds the tails. */
function requireAgreement(ours: string, theirs: string): number {
  const placesAndLabels = (csv: string): string[] =>
    csv
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((row) => row.split(",", 3).join());
  const [ourRows, theirRows] = [new Set(placesAndLabels(ours)), placesAndLabels(theirs)];
  const agreed = theirRows.filter((row) => ourRows.has(row)).length / theirRows.length;
  if (!(agreed >= LEAST_AGREEMENT)) throw new Error(`The peer agrees on only ${percent(agreed)} of the windows.`);
  return theirRows.length;
}

export async function pipeline(bench: Bench): Promise<void> {
  const model = await trainedModel(bench, "cnn-4");
  const exported = bench.path("exported");
  await runProcess([...CLI, "export", model, "--out", exported, "--force"]);
  const build = await simulatedBuild(bench, "large");
  for (const files of [build.files.slice(0, 1), build.files]) {
    const ours = await bench.wholeProcess([...CLI, "predict", model, ...files]);
    const theirs = await bench.wholeProcess([PYTHON, peerScript("pipeline"), exported, ...files]);
    const windows = requireAgreement(ours.output, theirs.output);
    bench.results.contest({
      job: `Raw recordings to predictions, \`cnn-4\`, as a whole process: ${count(windows, "window")}`,
      peer: "NumPy, scipy, ONNX Runtime, XGBoost",
      unit: "run",
      times: await bench.alternate([ours, theirs]),
      must: 2,
      goal: 3,
    });
  }
}

/** We are timed as a whole process, folds included, and the peer for one warm fit. */
export async function train(bench: Bench): Promise<void> {
  const dataset = await cube(bench);
  const times = await bench.alternate([
    await bench.wholeProcess([...CLI, "train", dataset, "--out", bench.path("timed.safetensors"), "--force"]),
    await bench.peer("classical").open("minirocket_fit", { dataset }),
  ]);
  const job = "`train` with no flags, 2,400 windows of 2 × 5,000, as a whole process";
  bench.results.contest({ job, peer: "One MiniRocket fit (aeon)", unit: "run", times, must: 2.4, goal: 4 });
}

function fastestWelch(bench: Bench, files: string[]): ReturnType<Bench["fastest"]> {
  const peer = bench.peer("qualify");
  const by = (way: string) => () => peer.open("qualify", { files, way });
  return bench.fastest({ "scipy `welch`, LDA": by("welch"), "Welch by `rfft`, LDA": by("rfft") });
}

/** Both sides are warm, and start from the files. The peer hashes them too, as it does for `qualify`. */
export async function predict(bench: Bench): Promise<void> {
  const { files } = await simulatedBuild(bench, "large");
  const ours = await bench.ours().open("predict", { path: await trainedModel(bench, "fusion"), files });
  const peer = await fastestWelch(bench, files);
  const times = await bench.alternate([ours, peer.trial]);
  const job = `\`predict\` with the default model, ${count(files.length, "layer")}, as a warm library`;
  bench.results.contest({ job, peer: peer.name, unit: "run", times, must: 1.25, goal: 2 });
}

/** We are timed as a whole process, and the peer warm. */
export async function qualify(bench: Bench): Promise<void> {
  const [folder, out] = [bench.path("long-build"), bench.path("long.record")];
  const size = bench.quick ? ["--layers=2", "--tracks=20"] : ["--layers=30", "--tracks=200"];
  await runProcess([...CLI, "simulate", ...size, "--build=2", "--out", folder]);
  const files = readdirSync(folder).flatMap((name) => (name.endsWith(".wav") ? join(folder, name) : []));
  const words = [...CLI, "qualify", await trainedModel(bench, "fusion"), folder, "--plan", join(folder, "plan.csv")];
  const ours = await bench.wholeProcess([...words, "--out", out, "--force"]);
  const { name, trial } = await fastestWelch(bench, files);
  const hashing = await bench.ours().open("hash", { files });
  const [ofOurs, ofPeer, ofHash] = await bench.alternate([ours, trial, hashing]);
  const job = `\`qualify\` with the default model, ${count(files.length, "layer")}, as a whole process`;
  bench.results.contest({ job, peer: name, unit: "run", times: [ofOurs, ofPeer], must: 1.25, goal: 2 });
  const values = ratios(ofPeer, ofHash).map((ratio) => ratio * availableParallelism());
  bench.results.check({
    what: "Its limit: reading and SHA-256 alone on all cores, against the peer",
    values,
    unit: "×",
  });
  rmSync(folder, { recursive: true });
}

export async function trees(bench: Bench): Promise<void> {
  const [rows, width] = [bench.quick ? 1000 : 20_000, 16];
  const random = new Random(1);
  const centres = new Float32Array(GRADES * width).map(() => random.normal(0, 0.6));
  // Row after row, the classes take turns.
  const features = new Float32Array(rows * width).map((_, at) => random.normal(centres[at % centres.length]));
  const options = { path: writeNpy(bench.path("features.npy"), features, width), classes: GRADES };
  const times = await bench.alternate([
    await bench.ours().open("trees", options),
    await bench.peer("classical").open("trees", { ...options, parameters: treeParameters() }),
  ]);
  const job = `Trees on ${formatNumber(rows)} × ${width}, ${GRADES} classes`;
  bench.results.contest({ job, peer: "XGBoost `hist`", unit: "run", times, must: 0.7, goal: 2 });
}

/** `readers` are those of peers/signal_path.py, by the name that the table shows. */
async function prepareFrom(
  bench: Bench,
  what: string,
  builds: Build[],
  readers: Record<string, string>,
): Promise<void> {
  const [forProcess, forLibrary = forProcess] = builds;
  const [ourOut, theirOut] = [bench.path("prepared.dataset"), bench.path("prepared.npy")];
  const contest = async (
    how: string,
    build: Build,
    ours: Trial,
    open: (reader: string) => Promise<Trial>,
  ): Promise<void> => {
    const ways = Object.entries(readers).map(([name, reader]) => [name, () => open(reader)]);
    const peer = await bench.fastest(Object.fromEntries(ways));
    const job = `\`prepare\` from ${build.files.length} ${what} files, ${how}`;
    const times = await bench.alternate([ours, peer.trial]);
    bench.results.contest({ job, peer: peer.name, unit: "window", times, must: 1, goal: 2 });
  };

  const { manifest } = forProcess;
  const command = [...CLI, "prepare", manifest, "--rig", "paper", "--out", ourOut, "--force", "--json"];
  const { windows } = JSON.parse((await runProcess(command)).output);
  await contest("as a whole process", forProcess, await bench.wholeProcess(command, windows), async (reader) => {
    const trial = await bench.wholeProcess([PYTHON, peerScript("signal_path"), manifest, theirOut, reader], windows);
    if (Number(trial.output) !== windows) throw new Error(`it cut ${Number(trial.output)} windows, and we ${windows}.`);
    return trial;
  });

  const peer = bench.peer("classical");
  const library = await bench.ours().open("prepare", { manifest: forLibrary.manifest, out: ourOut });
  await contest("as a warm library", forLibrary, library, (reader) =>
    peer.open("prepare", { manifest: forLibrary.manifest, out: theirOut, reader }),
  );
}

export async function prepare(bench: Bench): Promise<void> {
  const builds = [await simulatedBuild(bench, "small"), await simulatedBuild(bench, "large")];
  await prepareFrom(bench, "WAV", builds, { "NumPy, scipy": "wav" });
  await prepareFrom(bench, "CSV", [await csvBuild(bench)], { pandas: "c", "pandas with PyArrow": "pyarrow" });
}

export async function bands(bench: Bench): Promise<void> {
  const { path, rig, samples } = await noiseDataset(bench);
  const windows = 256;
  const scipy = bench.peer("classical");
  const options = { samples: samples.path, windows, window: rig.window, rate: rig.rate };
  const peer = await bench.fastest({
    "scipy `periodogram`": () => scipy.open("bands", { ...options, way: "periodogram" }),
    "scipy `rfft`": () => scipy.open("bands", { ...options, way: "rfft" }),
  });
  const times = await bench.alternate([await bench.ours().open("bands", { path, windows }), peer.trial]);
  bench.results.contest({ job: "Band energies", peer: peer.name, unit: "window", times, must: 1, goal: 2 });
}
