// Verdicts on a part of two materials, with its interface in place and 1 mm off.
import type { BuildResult } from "../../src/jobs/report.js";
import type { Bench } from "../bench.js";
import { PROCESSES, printersOf, qualified } from "./printers.js";
import { checkMean, inParallel } from "./product.js";
import { repeated } from "./verdicts.js";

/** Of each kind, for each seed. */
const BUILDS = Number(process.env.VERDICT_BODIES ?? 5);
const LAYERS = 50;
const VECTORS = ["cut", "crossing"];

/** Every second build is located by its positions, and the others by their scan path. */
function flagsFor(index: number, crossing: number): string {
  const [left, right] = [
    [20, 60],
    [80, 40],
    [40, 80],
    [100, 60],
  ][(index >> 1) % 4];
  const part = `joint:block,size=8,hatch=0.2,grade=${left},beside=${right},crossing=${crossing}`;
  return `--part ${part} --layers ${LAYERS} --laser-delays 0.1,0.05 ${index % 2 === 0 ? "" : "--positions"}`.trim();
}

const passing = (builds: BuildResult[]): number[] => [builds.filter(({ verdict }) => verdict === "pass").length];

export async function bodies(bench: Bench): Promise<void> {
  for (const process of PROCESSES) {
    const calibrated = await printersOf(bench, process);
    for (const [crossing, vectors] of VECTORS.entries()) {
      const printing = (times: number, first: number, offsetOf: (index: number) => number): Promise<BuildResult[]> =>
        inParallel(repeated(calibrated, bench.quick ? 1 : times), (printer, index) =>
          qualified(
            bench,
            printer,
            first + 1000 * crossing + index,
            `${flagsFor(index, crossing)} --misplace ${offsetOf(index)}`,
          ),
        );
      const offsetOf = (index: number): number => (index % 3 === 0 ? -1 : 1);
      const [good, bad] = [
        await printing(BUILDS, 600_000, () => 0),
        await printing(Math.ceil(BUILDS / 2), 610_000, offsetOf),
      ];
      for (const { verdict, reason } of good) if (verdict !== "pass") console.error(`  ${reason}`);
      const errorOf = ({ parts }: BuildResult, offset: number): number =>
        Math.abs((parts?.[0].interfaces?.[0].offset ?? Infinity) - offset);
      const errors = [
        ...good.map((build) => errorOf(build, 0)),
        ...bad.map((build, index) => errorOf(build, offsetOf(index))),
      ];
      const about = `${process}, ${vectors} vectors`;
      checkMean(bench, `${about}: of ${good.length} good builds, so many pass`, passing(good), "", {
        least: 0.95 * good.length,
      });
      checkMean(bench, `${about}: of ${bad.length} with the interface 1 mm off, so many pass`, passing(bad), "", {
        most: 0,
      });
      checkMean(bench, `${about}: the largest error of an offset`, [Math.max(...errors)], " mm", { most: 0.2 });
    }
  }
}
