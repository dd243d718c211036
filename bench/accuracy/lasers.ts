// Verdicts where the laser's parameters follow the planned grade.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mean } from "../../src/base/statistics.js";
import type { BuildResult } from "../../src/jobs/report.js";
import type { ProcessName } from "../../src/simulate/process.js";
import type { Bench } from "../bench.js";
import { type CalibrationBuilds, PROCESSES, printersOf, qualified } from "./printers.js";
import { checkMean, inParallel } from "./product.js";
import { repeated } from "./verdicts.js";

/** Of each kind, for each seed. */
const BUILDS = Number(process.env.VERDICT_LASERS ?? 6);
const [LAYERS, TRACKS, TOLERANCE] = [16, 50, 10];
const SETS = ["200:800", "285:700", "370:600"];
const MAGICS = join(process.env.REAL_SCANS ?? "", "magics_Zylinder_Pyramid_TensileBar_with_supports.ilt");

const lasersOf = (grades: number[]): string =>
  grades.map((grade, at) => `--laser ${SETS[at]},grade=${grade}`).join(" ");
const percentOf = <Item>(items: Item[], holds: (item: Item) => boolean): number[] => [
  100 * mean(items.map((item) => Number(holds(item)))),
];
const passing = (builds: BuildResult[]): number[] => [builds.filter(({ verdict }) => verdict === "pass").length];

/** Good builds of each grade in turn, and as many with one layer that is `off` towards another grade. */
async function goodAndBad(
  bench: Bench,
  process: ProcessName,
  calibration: CalibrationBuilds,
  grades: number[],
  off: number,
): Promise<{ good: BuildResult[]; bad: BuildResult[]; wrong: BuildResult["layers"] }> {
  const printers = repeated(await printersOf(bench, process, { calibration }), bench.quick ? 1 : BUILDS);
  const wrongLayer = (index: number): number => 1 + ((5 * index) % LAYERS);
  const builds = (isBad: boolean): Promise<BuildResult[]> =>
    inParallel(printers, (printer, index) => {
      const at = index % grades.length;
      const sign = [1, index % 2 === 0 ? 1 : -1, -1][at];
      const wrong = isBad ? `--wrong ${grades[at] + sign * off}@${wrongLayer(index)}` : "";
      const flags = `--grades ${grades[at]} --laser ${SETS[at]} --layers ${LAYERS} --tracks ${TRACKS} ${wrong}`;
      const row = `1,${LAYERS},${grades[at]},${TOLERANCE},${SETS[at].replace(":", ",")}`;
      return qualified(bench, printer, 400_000 + 2 * index + Number(isBad), flags, row);
    });
  const [good, bad] = [await builds(false), await builds(true)];
  return { good, bad, wrong: bad.map(({ layers }, index) => layers[wrongLayer(index) - 1]) };
}

async function aSetForEachGrade(bench: Bench, process: ProcessName, isUnstated: boolean): Promise<void> {
  const [grades, name] = [[0, 50, 100], isUnstated ? "unstated" : "stated"];
  const calibration = { name, flags: `--grades ${grades} ${lasersOf(grades)}`, layers: 4, isUnstated };
  const { good, bad, wrong } = await goodAndBad(bench, process, calibration, grades, 15);
  const about = `${process}, a set for each grade, ${name}: of ${bad.length} builds with a layer 15 off`;
  checkMean(bench, `${about}, so many pass`, passing(bad), "", { most: 0 });
  if (isUnstated) return;
  checkMean(
    bench,
    `${about}, it departs in`,
    percentOf(wrong, ({ cause }) => cause === "departs"),
    " %",
    { least: 100 },
  );
  const layers = good.flatMap((build) => build.layers);
  const matching = percentOf(layers, ({ cause }) => cause === "matches-reference");
  checkMean(bench, `${process}, a set for each grade: of ${layers.length} good layers, so many match`, matching, " %", {
    least: 95,
  });
}

async function crossed(bench: Bench, process: ProcessName): Promise<void> {
  const grades = [30, 50, 70];
  const calibration = { name: "crossed", flags: `--plate crossed --grades ${grades} ${lasersOf(grades)}`, layers: 2 };
  const { good, bad, wrong } = await goodAndBad(bench, process, calibration, grades, 20);
  const about = `${process}, crossed: of ${good.length}`;
  checkMean(bench, `${about} good builds, so many pass`, passing(good), "", { least: 0.95 * good.length });
  checkMean(bench, `${about} builds with a layer a grade off, so many pass`, passing(bad), "", { most: 0 });
  checkMean(
    bench,
    `${about} such layers, so many fail`,
    percentOf(wrong, ({ verdict }) => verdict === "fail"),
    " %",
    { least: 100 },
  );
}

/** A real scan file with three parameter sets, after crossed coupons at those sets. */
async function magics(bench: Bench, process: ProcessName): Promise<void> {
  const flags = "--plate crossed --grades 40,60,80 --laser 100:250 --laser 150:300 --laser 360:2400";
  const printers = await printersOf(bench, process, { most: 2, calibration: { name: "magics", flags, layers: 2 } });
  const builds = (first: number, wrong: string): Promise<BuildResult[]> =>
    inParallel(printers, (printer) =>
      qualified(bench, printer, first, `--scan ${MAGICS} --grades 60 --layers 226 ${wrong}`, `1,226,60,${TOLERANCE}`),
    );
  const [good, bad] = [await builds(500_000, ""), await builds(500_001, "--wrong 80@all,part=002")];
  for (const { reason } of [...good, ...bad]) console.error(`  ${reason}`);
  const about = `${process}, the real scan file: of ${good.length}`;
  checkMean(bench, `${about} good builds, so many pass`, passing(good), "", { least: good.length });
  const wrongParts = bad.flatMap(({ parts = [] }) => parts.filter(({ part }) => part === "002"));
  const layers = wrongParts.flatMap((part) => part.layers);
  checkMean(
    bench,
    `${about} wrong parts, layers that pass`,
    percentOf(layers, ({ verdict }) => verdict === "pass"),
    " %",
    { most: 0 },
  );
}

export async function lasers(bench: Bench): Promise<void> {
  for (const process of PROCESSES) {
    for (const isUnstated of [false, true]) await aSetForEachGrade(bench, process, isUnstated);
    await crossed(bench, process);
  }
}

export async function realScan(bench: Bench): Promise<void> {
  if (!existsSync(MAGICS)) throw new Error(`There is no ${MAGICS}. Name its folder in $REAL_SCANS.`);
  for (const process of PROCESSES) await magics(bench, process);
}
