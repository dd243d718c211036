// Verdicts against 40 ± 10 after a sensor has changed.
import { groupBy, range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import { mean, sum } from "../../src/base/statistics.js";
import type { BuildResult } from "../../src/jobs/report.js";
import type { Bench } from "../bench.js";
import { flagsOf, GAS, PROCESSES, type Printer, printersOf, qualified } from "./printers.js";
import { checkMean, covers, inParallel } from "./product.js";

/** For each process. */
const BUILDS = Number(process.env.VERDICT_BUILDS ?? 400);
const [LAYERS, TRACKS, PLANNED, TOLERANCE] = [16, 40, 40, 10];
/** Each lies 5 from a limit. */
const NEAR_LIMITS = [25, 35, 45, 55];

const pick = <Item>(random: Random, items: readonly Item[]): Item => items[random.below(items.length)];
/** Even in the logarithm, so that small changes come as often as large ones. */
const between = (random: Random, low: number, high: number): number =>
  Number((low * (high / low) ** random.uniform()).toPrecision(3));

const gainOf = (name: string) => (random: Random) => `${name}=${between(random, 0.7, 1.4)}`;
/** The changes that can also come within a build. */
const DRIFTS: Record<string, (random: Random) => string> = {
  "optical-gain": gainOf("optical-gain"),
  light: gainOf("light"),
  "acoustic-gain": gainOf("acoustic-gain"),
  tilt: (random) => `tilt=${pick(random, [-1, 1]) * pick(random, [0.5, 0.75, 1, 1.5, 2])}`,
  gas: (random) => `gas=${between(random, 2 * GAS, 4 * GAS)}`,
};
const anyDrift = (random: Random): string => pick(random, Object.values(DRIFTS))(random);

/** Each draws the flags of one build. */
const KINDS: Record<string, (random: Random) => string> = {
  none: () => "",
  ...Object.fromEntries(
    Object.entries(DRIFTS).map(([kind, draw]) => [kind, (random: Random) => `--sensor ${draw(random)}`]),
  ),
  hum: (random) => `--sensor hum=${between(random, 5, 20)}`,
  tones: (random) => {
    const tones = pick(random, [["tone"], ["optical-tone"], ["tone", "optical-tone"]]);
    const changes = [
      ...tones.map((tone) => `${tone}=${between(random, 15, 25)}`),
      `tone-frequency=${between(random, 1000, 100_000)}`,
    ];
    return changes.map((change) => `--sensor ${change}`).join(" ");
  },
  noise: (random) => `--sensor noise=${between(random, 1.25, 2)}`,
  step: (random) => `--sensor ${anyDrift(random)}@${5 + random.below(8)}-${LAYERS}`,
  creep: (random) => `--sensor-creep ${anyDrift(random)}@${1 + random.below(6)}-${LAYERS - random.below(5)}`,
};
const CHOSEN_KINDS = process.env.VERDICT_KINDS?.split(",") ?? Object.keys(KINDS);

interface Outcome extends Pick<BuildResult, "verdict" | "layers"> {
  kind: string;
  truth: number;
}

/** Builds come in pairs of one kind: one on plan, and one near a limit. Each kind meets every truth on every printer. */
async function outcomeOf(bench: Bench, printers: readonly Printer[], index: number): Promise<Outcome> {
  const pair = Math.floor(index / 2);
  const kind = CHOSEN_KINDS[pair % CHOSEN_KINDS.length];
  const turn = Math.floor(pair / CHOSEN_KINDS.length) + (pair % CHOSEN_KINDS.length);
  const truth = index % 2 === 0 ? PLANNED : NEAR_LIMITS[turn % NEAR_LIMITS.length];
  const printer = printers[(Math.floor(turn / NEAR_LIMITS.length) + (turn % NEAR_LIMITS.length)) % printers.length];
  const build = 10_000 + index;
  const change = KINDS[kind](new Random(printer.seed, build));
  const flags = `--grades ${truth} --layers ${LAYERS} --tracks ${TRACKS} ${change}`;
  const { verdict, layers } = await qualified(
    bench,
    printer,
    build,
    flags,
    `1,${LAYERS},${PLANNED},${TOLERANCE},200,600`,
  );
  const outcome = { kind, truth, verdict, layers };
  const { wrong } = tally([outcome]);
  if (wrong > 0) console.error(`  ${wrong} wrong: ${flagsOf(printer, build, flags)}`);
  return outcome;
}

function tally(outcomes: readonly Outcome[]): Record<"layers" | "right" | "wrong" | "inconclusive", number> {
  const having = (wanted: (isGood: boolean) => string): number =>
    sum(
      outcomes.map(({ truth, layers }) => {
        const verdict = wanted(Math.abs(truth - PLANNED) < TOLERANCE);
        return layers.filter((layer) => layer.verdict === verdict).length;
      }),
    );
  return {
    layers: LAYERS * outcomes.length,
    right: having((isGood) => (isGood ? "pass" : "fail")),
    wrong: having((isGood) => (isGood ? "fail" : "pass")),
    inconclusive: having(() => "inconclusive"),
  };
}

function report(
  bench: Bench,
  name: string,
  outcomes: readonly Outcome[],
  least: { pass: number; cover: number },
): void {
  const onPlan = outcomes.filter(({ truth }) => truth === PLANNED);
  const [good, near] = [tally(onPlan), tally(outcomes.filter(({ truth }) => truth !== PLANNED))];
  const covered = outcomes.flatMap(({ truth, layers }) => layers.map((layer) => Number(covers(layer, truth))));
  const row = (what: string, value: number, unit = "", limit = {}): void =>
    checkMean(bench, `${name}: ${what}`, [value], unit, limit);
  row(
    `of ${good.layers} layers on plan, ${good.wrong} fail, and so many pass`,
    (100 * good.right) / good.layers,
    " %",
    { least: least.pass },
  );
  row(`of ${covered.length} intervals, so many cover the truth`, 100 * mean(covered), " %", { least: least.cover });
  const counts = `${near.right} are right, ${near.inconclusive} inconclusive and ${near.wrong} wrong`;
  if (near.layers > 0)
    row(
      `of ${near.layers} layers 5 from a limit, ${counts}, which in 1,000 is`,
      (1000 * near.wrong) / near.layers,
      "",
      { most: 0.999 },
    );
  row(
    `of ${onPlan.length} whole builds on plan, so many pass`,
    onPlan.filter(({ verdict }) => verdict === "pass").length,
  );
}

export async function sensorChanges(bench: Bench): Promise<void> {
  const unknown = CHOSEN_KINDS.find((kind) => !Object.hasOwn(KINDS, kind));
  if (unknown !== undefined) throw new Error(`There is no kind "${unknown}". The kinds are ${Object.keys(KINDS)}.`);
  for (const process of PROCESSES) {
    const printers = await printersOf(bench, process);
    const outcomes = await inParallel(range(bench.quick ? 2 : BUILDS), (index) => outcomeOf(bench, printers, index));
    report(bench, `${process}, all changes`, outcomes, { pass: 93, cover: 92 });
    for (const [kind, ofKind] of groupBy(outcomes, ({ kind }) => kind))
      report(bench, `${process}, ${kind}`, ofKind, { pass: 80, cover: 80 });
  }
}
