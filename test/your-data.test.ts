import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { qualify, simulate } from "../src/index.js";
import { cliPath } from "./support/cli.js";
import { codeBlocks } from "./support/docs.js";
import { scratchFolder } from "./support/environment.js";
import { planText } from "./support/plans.js";
import { python, pythonHas } from "./support/python.js";

const cwd = scratchFolder();
const at = (name: string) => join(cwd, name);
const blocks = (language: string) =>
  codeBlocks(language).flatMap(({ path, code }) => (path === "docs/your-data.md" ? code : []));
const env = { ...process.env, PATH: `${at("bin")}${delimiter}${process.env.PATH}` };
const run = (program: string, ...words: string[]) =>
  execFileSync(program, words, { cwd, env, encoding: "utf8", stdio: "pipe" });

/** The simulated builds, saved again in the guide's other forms, and with lost rows. */
const RAW_FILES = `
import os, numpy as np, pandas as pd
from scipy.io import wavfile
from scipy.signal import resample_poly
for name in ("pairs", "recordings/20", "recordings/100", "lossy"): os.makedirs(name)
manifest = pd.read_csv("cube/manifest.csv")
layers = [wavfile.read(f"cube/{file}")[1] for file in manifest.file]
for file, label, x in zip(manifest.file, manifest.label, layers):
    wavfile.write(f"pairs/{file[:-4]}_mic.wav", 192000, resample_poly(x[:, 2], 12, 25))
    pd.DataFrame({"gate": x[::8, 0], "diode": resample_poly(x[:, 1], 1, 8)}).to_csv(f"pairs/{file[:-4]}_diode.csv", index=False)
    np.save(f"recordings/{label}/{file[:-4]}.npy", x[:, 1:])
manifest.assign(file=manifest.file.str.replace(".wav", "_mic.wav")).to_csv("pairs/manifest.csv", index=False)
X = np.stack([x[x[:, 0] > 0.5][:4000, 1:].reshape(4, 1000, 2).transpose(0, 2, 1) for x in layers]).reshape(-1, 2, 1000)
np.savez("cut.npz", X=X, y=manifest.label.repeat(4), groups=manifest.layer.repeat(4), fs=400000)
wavfile.write("run.wav", 400000, np.concatenate([np.resize(np.concatenate(part), (200000, 3)) for part in (layers[:4], layers[4:])]))

def timed(x): return np.c_[np.arange(len(x)) / 400000, x]
def lose(x, layer): return np.delete(x, np.flatnonzero(x[:, 1] > 0.5)[layer] + np.arange(3), axis=0)
build = [wavfile.read(f"build-3/layer_000{layer}.wav")[1] for layer in (1, 2, 3)]
for layer, x in enumerate(build, 1): np.save(f"lossy/layer_{layer}.npy", lose(timed(x), 99) if layer == 2 else timed(x))
pause = np.resize(build[0][build[0][:, 0] < 0.2], (410000, 3))
np.save("long.npy", lose(timed(np.concatenate([part for x in build for part in (pause, x)] + [pause])), (build[0][:, 0] > 0.5).sum() + 99))
`;

describe.skipIf(process.platform === "win32" || !pythonHas("pandas", "scipy"))("the researcher's guide", () => {
  beforeAll(async () => {
    const small = { grades: [20, 100], layers: 4, tracks: 4, remelt: 0 };
    await simulate({ ...small, out: at("cube") });
    await simulate({ ...small, build: 3, out: at("build-3") });
    cpSync(at("build-3/plan.csv"), at("plan.csv"));
    run(python, "-c", RAW_FILES);
    for (const [index, name] of ["rig.yaml", "pair.yaml"].entries()) writeFileSync(at(name), blocks("yaml")[index]);
    writeFileSync(at("times.csv"), blocks("csv")[1]);
    mkdirSync(at("bin"));
    const quick = `case $1 in train|study) set -- "$@" --epochs 1; esac\nexec "${process.execPath}" "${cliPath}" "$@"`;
    writeFileSync(at("bin/alloyscope"), `#!/bin/sh\n${quick}\n`, { mode: 0o755 });
    run("sh", "-ec", blocks("sh").join(""));
  });

  test("leads from raw files to a model in each way", () => {
    expect(["cube", "pairs", "cut", "times"].filter((name) => !existsSync(at(`${name}.safetensors`)))).toEqual([]);
  });

  test("reads predictions, embeddings and a record into pandas", () => {
    const shown = "print(len(windows.value), len(embeddings.latent_1), layers.layer.nunique())";
    const [windows, embeddings, layers] = run(python, "-c", blocks("python")[0] + shown)
      .split(" ")
      .map(Number);
    expect([windows >= 4, embeddings >= 32, layers]).toEqual([true, true, 8]);
  });

  test("its model judges layers that are pairs of files, and records both", async () => {
    const { layers } = await qualify(at("pairs.safetensors"), at("pairs"), {
      plan: at("plan.csv"),
      out: at("pairs.record"),
    });
    const query = "SELECT count(DISTINCT file) FROM inputs";
    const inputs = run(
      python,
      "-c",
      `import sqlite3; print(*sqlite3.connect("pairs.record/record.sqlite").execute("${query}").fetchone())`,
    );
    expect([layers.length, Number(inputs)]).toEqual([8, 16]);
  });

  test.each(["lossy", "long.npy"])(
    "a layer of %s that lost three rows is the one that is incomplete",
    async (source) => {
      const plan = at("three.csv");
      writeFileSync(plan, planText("1,3,20,60"));
      const { layers, verdict } = await qualify(at("cube.safetensors"), at(source), {
        plan,
        out: at(`${source}.record`),
      });
      expect(layers.filter(({ reason }) => /gap in time/.test(reason))).toMatchObject([
        { layer: 2, verdict: "inconclusive" },
      ]);
      expect(verdict).not.toBe("pass");
    },
  );
});
