// `adapt` on six simulated layers of one grade, after both sensors have changed.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../../src/base/statistics.js";
import { csvTable } from "../../src/base/write-csv.js";
import type { BuildResult } from "../../src/jobs/report.js";
import type { Bench } from "../bench.js";
import { checkMean, cli, trained } from "./product.js";
import { cube, withBuild } from "./simulated.js";

const CHANGES = [
  ["tilt=2", "acoustic-gain=1.4", "light=0.7"],
  ["tilt=-2", "acoustic-gain=0.7", "optical-gain=0.7"],
  ["tilt=1", "acoustic-gain=0.4", "optical-gain=2.5", "noise=1.25"],
];
const OTHERS = [20, 60, 80];

export async function adaptation(bench: Bench): Promise<void> {
  const layers = bench.quick ? 2 : 8;
  for (const process of ["paper", "slope"]) {
    const parent = await trained(bench, await cube(bench, process), 1);
    const shares = CHANGES.map((changes, index) => {
      const flags = `--process ${process} --remelt 0 ${changes.map((change) => `--sensor ${change}`).join(" ")}`;
      const adapted = bench.path(`adapted-${process}-${index}`);
      withBuild(bench, `${flags} --build ${20 + index} --grades 40 --layers 6`, (folder) =>
        cli("adapt", parent.path, join(folder, "manifest.csv"), "--out", adapted),
      );
      return withBuild(bench, `${flags} --build ${30 + index} --grades ${OTHERS} --layers ${layers}`, (folder) => {
        const passing = (model: string, offBy: number): number => {
          const plan = OTHERS.map((grade, place) => [
            place * layers + 1,
            (place + 1) * layers,
            Math.abs(grade + offBy) || 40,
            ...[10, 200, 600],
          ]);
          writeFileSync(
            bench.path("plan.csv"),
            csvTable(["from", "to", "composition", "tolerance", "power", "speed"], plan),
          );
          const files = readdirSync(folder).flatMap((name) => (name.endsWith(".wav") ? join(folder, name) : []));
          const [{ counts }] = cli<BuildResult>(
            "qualify",
            model,
            ...files,
            "--plan",
            bench.path("plan.csv"),
            "--out",
            bench.path("adapted.record"),
            "--force",
          );
          return (100 * counts.pass) / files.length;
        };
        return {
          before: passing(parent.path, 0),
          good: passing(adapted, 0),
          bad: sum([20, -20].map((off) => passing(adapted, off))) / 2,
        };
      });
    });
    checkMean(
      bench,
      `${process}: good layers that pass before adapt`,
      shares.map(({ before }) => before),
      " %",
    );
    checkMean(
      bench,
      `${process}: good layers that pass after it`,
      shares.map(({ good }) => good),
      " %",
      { least: 90 },
    );
    checkMean(
      bench,
      `${process}: layers a grade off that pass after it`,
      shares.map(({ bad }) => bad),
      " %",
      { most: 0 },
    );
  }
}
