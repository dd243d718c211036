// Verdicts on simulated builds that training never saw, with both processes and a tolerance of half a grade.
import { range } from "../../src/base/lists.js";
import { mean, sum } from "../../src/base/statistics.js";
import { buildLayers } from "../../src/simulate/build.js";
import type { Bench } from "../bench.js";
import { PROCESSES, type Printer, printersOf, qualified } from "./printers.js";
import { checkMean, covers, inParallel } from "./product.js";
import { detectionLimits } from "./verdict-limits.js";

/** Builds of each kind, for each seed. */
const HARD_BUILDS = Number(process.env.VERDICT_HARD ?? 3);
const TALL_BUILDS = Number(process.env.VERDICT_TALL ?? 1);
/** They take most of the time, and 10 GB each. */
const PLATES = Number(process.env.VERDICT_PLATES ?? 5);
/** Layers, of which each of five grades takes a fifth. */
const TALL_LAYERS = Number(process.env.VERDICT_TALL_LAYERS ?? 1500);
const PLATE_LAYERS = Number(process.env.VERDICT_PLATE_LAYERS ?? 2000);

const TEN = "--grades 60 --layers 10";
const BAD: Record<string, string> = {
  "a 2 mm pin a grade off, beside a block": `${TEN} --part block:block,size=10 --part pin:cylinder,size=2 --wrong 40@all,part=pin`,
  "a lattice two grades off, beside a block": `${TEN} --part block:block --part lattice:lattice --wrong 20@all,part=lattice`,
  "tracks at 40 and 80 by turns": `${TEN} --wrong 40 --wrong 80@all,every=2`,
  "every fifth track a grade richer": `${TEN} --wrong 80@all,every=5`,
  "every fifth track a grade leaner": `${TEN} --wrong 40@all,every=5`,
  "a true 118 against 100 ± 15": "--grades 118 --layers 10",
  "another alloy in the last quarter of each track": `${TEN} --wrong IN718@all,last=25`,
  "a dead sensor in the last quarter of each track": `${TEN} --fault acoustic-dead@all,last=25`,
  "three layers that lost 35 to 60 % of their tracks": `${TEN} --lose 4:0-35 --lose 5:20-80 --lose 6:50-100`,
  "an unknown alloy": `${TEN} --wrong 316L@1-3 --wrong IN718@4-7 --wrong AlSi10Mg@8-10`,
};
const GOOD: Record<string, string> = {
  "a contour of 0.8 s": `${TEN} --part tube:tube,size=150`,
  "supports under a block": `${TEN} --part block:support@1-5 --part block:block@6-10`,
  "a lattice alone": `${TEN} --part lattice:lattice`,
  "a part that ends, in one recording": `${TEN} --part tall:block --part low:block@1-5 --layout continuous`,
  "skin and core by turns, in one recording": `${TEN} --part shell:block,core=2 --layout continuous`,
};

export const repeated = (printers: readonly Printer[], times: number): Printer[] =>
  printers.flatMap((printer) => range(times).map(() => printer));

/** Prints each case so many `times` on each printer. All builds must pass, or of a bad case none. */
async function judgeCases(
  bench: Bench,
  cases: Record<string, string>,
  times: number,
  firstBuild: number,
): Promise<void> {
  for (const process of PROCESSES) {
    const printers = repeated(await printersOf(bench, process), bench.quick ? 1 : times);
    for (const [place, [what, flags]] of Object.entries(cases).entries()) {
      const row = flags.includes("--grades 118") ? "1,10,100,15,200,600" : undefined;
      const builds = await inParallel(printers, (printer, index) =>
        qualified(bench, printer, firstBuild + 1000 * place + index, flags, row),
      );
      const layers = sum(builds.map(({ counts }) => counts.pass));
      const passing = builds.filter(({ verdict }) => verdict === "pass").length;
      const about = `${process}: of ${builds.length} builds with ${what}, ${layers} layers and so many builds pass`;
      checkMean(bench, about, [passing], "", what in BAD ? { most: 0 } : { least: builds.length });
    }
  }
}

export function hardCases(bench: Bench): Promise<void> {
  return judgeCases(bench, { ...BAD, ...GOOD }, HARD_BUILDS, 100_000);
}

export function tallBuilds(bench: Bench): Promise<void> {
  const each = bench.quick ? 4 : Math.ceil(TALL_LAYERS / 5);
  const cases = {
    [`a cone of ${5 * each} layers`]: `--grades 60 --layers ${5 * each} --part cone:cylinder,size=3.5,top=0.8`,
    [`a cube of ${5 * each} layers`]: `--layers ${each}`,
  };
  return judgeCases(bench, cases, TALL_BUILDS, 200_000);
}

/** Plates with supports, a pin, a cone, a lattice, and skin and core, in five grades. */
export async function goodPlates(bench: Bench): Promise<void> {
  const each = bench.quick ? 4 : Math.ceil(PLATE_LAYERS / 5);
  const truths = buildLayers({ layers: each }).map(({ composition }) => composition as number);
  for (const process of PROCESSES) {
    const printers = repeated(await printersOf(bench, process), bench.quick ? 1 : PLATES);
    const builds = await inParallel(printers, async (printer, index) => {
      const build = 300_000 + index;
      const flags = `--plate mixed --layers ${each}`;
      const { verdict, reason, layers, parts = [] } = await qualified(bench, printer, build, flags);
      const held = layers.find((layer) => layer.verdict !== "pass");
      console.error(`  seed ${printer.seed}, build ${build}: ${reason} ${held?.reason ?? ""}`);
      // A layer of several parts has no interval of its own.
      const judged = parts.flatMap((part) => part.layers).filter((layer) => layer.verdict !== "skipped");
      return { verdict, covered: 100 * mean(judged.map((layer) => Number(covers(layer, truths[layer.layer - 1])))) };
    });
    const what = `${process}: of ${builds.length} good plates of ${truths.length} layers`;
    const having = (wanted: string): number[] => [builds.filter(({ verdict }) => verdict === wanted).length];
    checkMean(bench, `${what}, so many pass`, having("pass"), "", { least: 0.95 * builds.length });
    checkMean(bench, `${what}, so many fail`, having("fail"), "", { most: 0 });
    const covered = builds.map((build) => build.covered);
    checkMean(bench, `${what}, intervals that cover the truth`, covered, " %", { least: 93 });
  }
}

export async function limits(bench: Bench): Promise<void> {
  for (const process of PROCESSES) {
    for (const printer of await printersOf(bench, process, { most: 2 })) await detectionLimits(bench, printer);
  }
}
