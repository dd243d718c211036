import { join } from "node:path";
import type { Bench } from "../bench.js";
import { PYTHON, peerScript, runProcess } from "../processes.js";
import { simulatedBuild } from "./inputs.js";

/** The files of peers/files.py. */
const FORMS = {
  "floats.parquet": "Parquet of float32",
  "counts.parquet": "Parquet of 16-bit counts",
  "vectors.mat": "compressed MAT of three vectors",
  "matrix.mat": "compressed MAT of one matrix",
};

export async function reading(bench: Bench): Promise<void> {
  const folder = bench.path("formats");
  await runProcess([PYTHON, peerScript("files"), folder, ...(await simulatedBuild(bench, "small")).files]);
  const [ours, theirs] = [bench.ours(), bench.peer("files")];
  for (const [name, form] of Object.entries(FORMS)) {
    const options = { path: join(folder, name) };
    const times = await bench.alternate([await ours.open("read", options), await theirs.open("read", options)]);
    const peer = name.endsWith(".mat") ? "scipy" : "pandas with PyArrow";
    bench.results.contest({ job: `Reading five layers as ${form}`, peer, unit: "run", times, must: 1, goal: 1 });
    if (!name.endsWith(".parquet")) continue;
    const beside = await bench.alternate([await ours.open("read", options), await ours.open("hyparquet", options)]);
    bench.results.contest({
      job: "The same",
      peer: "hyparquet's public interface",
      unit: "run",
      times: beside,
      must: 2,
      goal: 2,
    });
  }
}
