import { dirname, join } from "node:path";
import type { Command } from "commander";
import { count } from "../../base/wording.js";
import type { SimulateOptions, Simulation } from "../../jobs/simulate.js";
import type { TypedScenarios } from "../../simulate/notation.js";
import { asNumber, command, print, printJson, suggestNext, terminalJob } from "../terminal.js";

type Flags = Omit<SimulateOptions, keyof TypedScenarios> & TypedScenarios & { json?: boolean };

const NOTATION = `
Each scenario may be given several times. WHERE is all, 7 or 7-9; without it, a scenario holds for all layers.
--wrong, --fault, --lose and --recoater also take a stretch in per cent: 7:40-60. The first three take, after commas,
part=NAME, every=5 (each fifth track), first=2 (from that track on) and last=25 (per cent of each track).
A part is NAME:SHAPE with settings and layers, as in cone:cylinder,size=3.5,top=0.8@1-20. The shapes are block,
cylinder, tube, lattice and support; the settings size, top, x, y, hatch (mm), contours, core, speed, power and grade.
With beside=G its right half is a body of that grade, and with crossing=1 its vectors run through both halves.
--laser takes, after commas, grade=G (the planned one), kind=hatch, contour or support, and part=NAME, as in
150:300,kind=contour@1-20. The last that matches holds, and one without a kind leaves supports alone.
A composition is wt % of copper, or 316L, IN718 or AlSi10Mg. A fault is swapped, stuck-trigger, or optical- or
acoustic- before dead, dropout, clipped, noisy or gain; the last three take an amount: optical-gain=1.4.
A sensor change is a factor (optical-gain, acoustic-gain, light, noise, machine-tone), tilt in dB per 50 kHz, hum,
tone, optical-tone, optical-offset or gas in mV, or tone-frequency in Hz.`;

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function sourceOf({ out, layout, files }: Simulation, { plate, part, scan }: Flags): string[] {
  if (layout === "paper") return [out];
  const scanFiles = scan ?? (plate || part ? [join(out, "scan.cli")] : []);
  if (layout === "layers" && scanFiles.length === 0) return [join(out, "manifest.csv"), "--rig", "paper"];
  const recordings = [
    ...new Set(files.map((file) => join(out, layout === "layers" || files.length > 1 ? dirname(file) : file))),
  ];
  const paths = scanFiles.length > 0 ? ["--scan", ...scanFiles] : [];
  return [...recordings, "--plan", join(out, "plan.csv"), ...paths, "--rig", "paper"];
}

async function run({ json, ...flags }: Flags): Promise<void> {
  const { parseScenarios } = await import("../../simulate/notation.js");
  const { simulate } = await import("../../jobs/simulate.js");
  const simulation = await simulate({ ...parseScenarios(flags), ...terminalJob() });
  if (json) return printJson(simulation);
  const { out, files, layers, windows = 0 } = simulation;
  const made = layers ? count(layers, "simulated layer") : count(windows, "simulated window");
  print(`Wrote ${made} to ${out}, in ${count(files.length, "file")}.`);
  const oneGrade = flags.grades?.includes(",") === false ? ["--one-grade"] : [];
  suggestNext("prepare", ...sourceOf(simulation, flags), ...oneGrade, "--out", `${join(out, ".")}.dataset`);
}

export const simulateCommand: Command = command(
  "simulate",
  "Write a simulated build as raw recordings, with its manifest, plan and truth",
  "simulate --out cube",
  "simulate --out faulty --build 2 --late 60=2 --fault acoustic-dropout@18 --wrong 316L@23:0-20",
  "simulate --out plate --plate mixed --grades 40 --layers 20 --positions --wrong 60@9-12,part=pin",
)
  .requiredOption("--out <dir>", "the folder to write")
  .option("--force", "replace an earlier simulation there")
  .option("--layout <name>", "layers (a file each; the default), continuous (one recording) or paper (as published)")
  .option("--process <name>", "the kind of printer: paper, or slope, where copper tilts the sound (default: paper)")
  .option("--grades <list>", "the planned compositions, from the plate up (default: 20,40,60,80,100)")
  .option("--layers <count>", "layers of each grade (default: 5)", asNumber)
  .option("--tracks <count>", "tracks a layer (default: 50)", asNumber)
  .option("--remelt <count>", "blended layers after each powder change (default: 1)", asNumber)
  .option("--windows <count>", "windows in the paper's layout; 28024 were published (default: 1000)", asNumber)
  .option("--seed <number>", "fixes every sample (default: 1)", asNumber)
  .option("--build <number>", "which build; each finds the machine a little changed (default: 1)", asNumber)
  .option("--builds <count>", "how many builds, from that one on (default: 1)", asNumber)
  .option("--drift <factor>", "scales how much builds differ (default: 1)", asNumber)
  .option("--delay <ms>", "how late the sound arrives (default: 0.3)")
  .option("--echo <share>", "the chamber's echoes, as a share of the melt's direct sound (default: 0)", asNumber)
  .option("--heat <factor>", "let heat build up in each layer and with height (default: 0)", asNumber)
  .option("--laser <power:speed@where>", "the planned W and mm/s (default: 200:600)", collect)
  .optionsGroup("Plates:")
  .option("--part <name:shape@where>", "print this part, in place of the cube", collect)
  .option(
    "--plate <name>",
    "print ready-made parts: mixed, calibration (each grade twice) or crossed (at each --laser)",
  )
  .option("--scan <files...>", "print these .cli, .ilt or .ovf files; --part NAME:grade=60 gives a part its powder")
  .option("--positions", "record the mirrors' x and y too, and write rig.yaml")
  .option("--layer-height <mm>", "in the scan file that is written (default: 0.03)", asNumber)
  .option("--order <name>", "of the parts in a layer: listed (the default), reversed or shuffled")
  .option("--speed-error <share>", "how far the scanner's speed is off (default: 0)", asNumber)
  .option("--laser-delays <on,off>", "the ms by which the laser lags (default: 0,0)")
  .option("--uneven <factor>", "let level and delay vary over the plate (default: 0)", asNumber)
  .optionsGroup("Scenarios:")
  .option("--wrong <composition@where>", "melt something else than planned", collect)
  .option("--misplace <mm@where>", "move the powders' interface in a part of two bodies to the right", collect)
  .option("--lose <where>", "leave tracks out of the recording", collect)
  .option("--late <grade=layers>", "change to this grade's powder late", collect)
  .option("--early <grade=layers>", "change to this grade's powder early", collect)
  .option("--creep <wt%@where>", "let the blend gain this much copper, layer by layer", collect)
  .option("--fouling <share@where>", "let the optical window lose this share of light, layer by layer", collect)
  .option("--short-tracks <share@where>", "cut this share of tracks short, down to 1 ms", collect)
  .option("--off-speed <factor@where>", "scan faster or slower than the files state", collect)
  .option("--off-power <factor@where>", "melt with more or less power than the files state", collect)
  .option("--recoater <where>", "add the noise of the recoater", collect)
  .option("--fault <fault@where>", "spoil a sensor or the wiring", collect)
  .option("--sensor <change=amount@where>", "change a sensor that still works", collect)
  .option("--sensor-creep <change=amount@where>", "change a sensor evenly, layer by layer", collect)
  .addHelpText("after", NOTATION)
  .action(run);
