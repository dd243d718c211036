// Verdicts after a sensor has changed.
import { sum } from "../../src/base/statistics.js";
import type { Bench } from "../bench.js";
import { type Printer, qualified } from "./printers.js";
import { checkMean } from "./product.js";

/** With the per cent of good layers that must pass. */
const HARMLESS = {
  ...{ "hum=10": 95, "tone=20": 95, "machine-tone=0": 95, "noise=1.25": 95 },
  ...{ "acoustic-gain=0.9": 90, "acoustic-gain=1.1": 90 },
};
const MIMICS = [
  ...[0.7, 1.4].flatMap((gain) => [`optical-gain=${gain}`, `acoustic-gain=${gain}`]),
  ...[0.5, 0.75, 1, 2].flatMap((tilt) => [`tilt=${tilt}`, `tilt=-${tilt}`]),
  ...["light=0.7", "optical-gain=0.85"],
];
/** Each lies 5 from a limit of 40 ± 10. */
const TRUTHS = [25, 35, 45, 55];

export function sensorChanges(bench: Bench, printers: readonly Printer[]): void {
  const [{ process }] = printers;
  for (const [change, least] of Object.entries(HARMLESS)) {
    const flags = `--layers ${bench.quick ? 1 : 8} --remelt 0 --sensor ${change}`;
    const layers = printers.flatMap((printer) => qualified(bench, printer, flags).layers);
    const passing = (100 * layers.filter(({ verdict }) => verdict === "pass").length) / layers.length;
    checkMean(bench, `${process}: of ${layers.length} good layers with ${change}, so many pass`, [passing], " %", {
      least,
    });
  }
  const layers = bench.quick ? 2 : 16;
  const builds = printers.flatMap((printer) =>
    MIMICS.slice(0, bench.quick ? 1 : undefined).flatMap((change) =>
      TRUTHS.map((truth) => {
        const flags = `--grades ${truth} --layers ${layers} --sensor ${change}`;
        const { pass, fail, inconclusive } = qualified(bench, printer, flags, `1,${layers},40,10`).counts;
        const [right, wrong] = Math.abs(truth - 40) < 10 ? [pass, fail] : [fail, pass];
        if (wrong > 0) console.error(`  seed ${printer.seed}, build ${printer.builds}: ${wrong} wrong with ${flags}`);
        return { right, wrong, inconclusive };
      }),
    ),
  );
  const total = (kind: keyof (typeof builds)[number]): number => sum(builds.map((build) => build[kind]));
  const what = `${process}: after a gain or tilt, ${total("right")} layers are right, ${total("inconclusive")} inconclusive, and so many wrong`;
  checkMean(bench, what, [total("wrong")], "", { most: 0 });
}
