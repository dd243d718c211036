// Verdicts on simulated builds that training never saw, with both processes and a tolerance of half a grade.
import { range } from "../../src/base/lists.js";
import { mean, sum } from "../../src/base/statistics.js";
import { buildLayers } from "../../src/simulate/build.js";
import { PRINTERS, type ProcessName } from "../../src/simulate/process.js";
import type { Bench } from "../bench.js";
import { calibrated, type Printer, qualified } from "./printers.js";
import { checkMean } from "./product.js";
import { detectionLimits } from "./verdict-limits.js";
import { sensorChanges } from "./verdict-sensors.js";

/** The judge was made on other seeds. Each gives another calibration build, on which much depends. */
const SEEDS = (process.env.VERDICT_SEEDS ?? "201,202,203,204").split(",").map(Number);
const PROCESSES = (process.env.VERDICT_PROCESSES?.split(",") ?? Object.keys(PRINTERS)) as ProcessName[];
/** For each seed. They take most of the time, and 10 GB each. */
const PLATES = { count: Number(process.env.VERDICT_PLATES ?? 5), layers: 2000 };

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

const TALL: Record<string, string> = {
  "a cone of 1,500 layers": "--grades 60 --layers 1500 --part cone:cylinder,size=3.5,top=0.8",
  "a cube of 1,500 layers": "--layers 300",
};

function hardCases(bench: Bench, printers: readonly Printer[]): void {
  for (const [what, flags] of Object.entries({ ...BAD, ...GOOD, ...(bench.quick ? {} : TALL) })) {
    const row = flags.includes("118") ? "1,10,100,15" : undefined;
    const builds = printers.flatMap((printer) =>
      range(bench.quick || what in TALL ? 1 : 3).map(() => qualified(bench, printer, flags, row)),
    );
    const layers = sum(builds.map(({ counts }) => counts.pass));
    const passing = builds.filter(({ verdict }) => verdict === "pass").length;
    const about = `${printers[0].process}: of ${builds.length} builds with ${what}, ${layers} layers and so many builds pass`;
    checkMean(bench, about, [passing], "", what in BAD ? { most: 0 } : { least: builds.length });
  }
}

/** Plates with supports, a pin, a cone, a lattice, and skin and core, in five grades. */
function goodPlates(bench: Bench, printers: readonly Printer[]): void {
  const each = bench.quick ? 4 : PLATES.layers / 5;
  const truths = buildLayers({ layers: each }).map(({ composition }) => composition as number);
  const builds = printers.flatMap((printer) =>
    range(bench.quick ? 1 : PLATES.count).map(() => {
      const { verdict, reason, layers } = qualified(bench, printer, `--plate mixed --layers ${each}`);
      const covers = layers.map(({ layer, interval }) =>
        Number(interval !== null && interval[0] <= truths[layer - 1] && truths[layer - 1] <= interval[1]),
      );
      const held = layers.find((layer) => layer.verdict !== "pass");
      console.error(`  seed ${printer.seed}, build ${printer.builds}: ${reason} ${held?.reason ?? ""}`);
      return { verdict, covered: 100 * mean(covers) };
    }),
  );
  const what = `${printers[0].process}: of ${builds.length} good plates of ${truths.length} layers`;
  const having = (wanted: string): number[] => [builds.filter(({ verdict }) => verdict === wanted).length];
  checkMean(bench, `${what}, so many pass`, having("pass"), "", { least: 0.95 * builds.length });
  checkMean(bench, `${what}, so many fail`, having("fail"), "", { most: 0 });
  const covered = builds.map((build) => build.covered);
  checkMean(bench, `${what}, intervals that cover the truth`, covered, " %", { least: 93 });
}

export async function verdicts(bench: Bench): Promise<void> {
  for (const process of PROCESSES) {
    const printers: Printer[] = [];
    for (const seed of SEEDS.slice(0, bench.quick ? 1 : undefined))
      printers.push(await calibrated(bench, process, seed));
    hardCases(bench, printers);
    sensorChanges(bench, printers);
    for (const printer of printers.slice(0, 2)) await detectionLimits(bench, printer);
    goodPlates(bench, printers);
  }
}
