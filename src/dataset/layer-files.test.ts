import { mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../../test/support/environment.js";
import { findBuildFiles, type LayerNumbering } from "./layer-files.js";

const scratch = scratchFolder();

function folderOf(names: string[]) {
  const folder = mkdtempSync(join(scratch, "build-"));
  for (const name of names) writeFileSync(join(folder, name), name === "plan.csv" ? "from,to,composition\n" : "");
  return folder;
}

function layersOf(sources: string[], numbering?: LayerNumbering) {
  const build = findBuildFiles(sources, numbering);
  return build.kind === "continuous" ? build.kind : build.files.map(({ file, layer }) => `${layer} ${basename(file)}`);
}

describe("findBuildFiles", () => {
  it.each<[string[], LayerNumbering, string[] | string]>([
    [
      ["layer_0012.wav", "b7 Layer 9.WAV", "plan.csv", "._layer_0012.wav", "notes.pdf"],
      {},
      ["9 b7 Layer 9.WAV", "12 layer_0012.wav"],
    ],
    [["run7_1_ch3.npy", "run7_4_ch3.npy"], {}, ["1 run7_1_ch3.npy", "4 run7_4_ch3.npy"]],
    [["s10_1201.wav", "s2_1159.wav"], { layerPattern: "s{layer}_*" }, ["2 s2_1159.wav", "10 s10_1201.wav"]],
    [["s10_1201.wav", "s2_1159.wav"], { layerPattern: "^s(\\d+)" }, ["2 s2_1159.wav", "10 s10_1201.wav"]],
    [["r0.wav", "r1.wav", "r2.wav", "r4.wav"], { firstLayer: 5 }, ["5 r0.wav", "6 r1.wav", "7 r2.wav", "9 r4.wav"]],
    [["t900.wav", "t1030.wav"], { firstLayer: 1 }, ["1 t900.wav", "2 t1030.wav"]],
    [["layer_3.wav"], {}, ["3 layer_3.wav"]],
    [["build-7.wav"], {}, "continuous"],
  ])("numbers %j with %j", (names, numbering, expected) => {
    expect(layersOf([folderOf(names)], numbering)).toEqual(expected);
  });

  it("reads a list of files and layers, with Windows paths", () => {
    const list = join(folderOf([]), "list.csv");
    writeFileSync(list, "Layer;File\n2;raw\\b.wav\n1;raw\\a.wav\n");
    expect(layersOf([list])).toEqual(["1 a.wav", "2 b.wav"]);
    expect(() => layersOf([list], { firstLayer: 5 })).toThrow(/list.csv gives each file's layer/);
  });

  it.each<[string[], LayerNumbering, RegExp]>([
    [["layer_1.wav", "layer_01 (copy).wav"], {}, /layer_01 \(copy\).wav and .*layer_1.wav are each taken for layer 1/],
    [["a1_5.wav", "a2_7.wav"], {}, /cannot be told from the name/],
    [["a.wav", "b.wav"], { layerPattern: "x{layer}" }, /finds no layer in/],
    [["a1.wav"], { layerPattern: "a(" }, /does not say where the number is/],
    [["notes.pdf"], {}, /holds no recordings/],
  ])("refuses %j with %j", (names, numbering, message) => {
    expect(() => layersOf([folderOf(names)], numbering)).toThrow(message);
  });
});
