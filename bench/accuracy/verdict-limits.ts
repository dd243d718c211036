// The stated detection limit, against faults in simulated layers of 100 tracks.
import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import { mean, median } from "../../src/base/statistics.js";
import { Judge } from "../../src/judge/judge.js";
import { loadModel } from "../../src/model/file/model-file.js";
import type { Model } from "../../src/model/model.js";
import { openScorer } from "../../src/model/scoring/open-scorer.js";
import type { ScoreEvent } from "../../src/model/scoring/window-result.js";
import { detectionLimitOf } from "../../src/verdict/detection-limit.js";
import type { DetectionLimit } from "../../src/verdict/qualification.js";
import type { LayerResult } from "../../src/verdict/verdict.js";
import { judgeAll } from "../../test/support/synthetic-windows.js";
import type { Bench } from "../bench.js";
import type { Printer } from "./printers.js";
import { checkMean } from "./product.js";
import { asPlan, score } from "./scored.js";

const [TRACKS, PLANNED_LAYERS, LAYERS] = [100, 2000, 10];
/** The planned grade and the wrong one, for each build in turn. */
const PAIRS = [20, 40, 60, 80].flatMap((low) => [
  [low, low + 20],
  [low + 20, low],
]);

/** Ten layers of a build, each printed right and printed a grade off. */
interface Twins {
  grade: number;
  layers: { right: ScoreEvent[]; wrong: ScoreEvent[] }[];
}

/** The simulator draws each track by itself, so a stretch of the wrong layer fits into the right one. */
function spliced({ right, wrong }: Twins["layers"][number], isWrong: (track: number) => boolean): ScoreEvent[] {
  return right.map((event, index) => ("track" in event && isWrong(event.track) ? wrong[index] : event));
}

async function twinsOf({ process, seed }: Printer, model: Model, count: number): Promise<Twins[]> {
  const [machine, scorer] = [{ process, seed, echo: 0.3, heat: 1, sensors: { gas: 20 } }, await openScorer(model)];
  const builds: Twins[] = [];
  for (const index of range(count)) {
    const [grade, other] = PAIRS[index % PAIRS.length];
    const layers: Twins["layers"] = [];
    for (const layer of range(LAYERS)) {
      const settings = { ...machine, build: 501 + index, layer: layer + 1, tracks: TRACKS };
      const right = await score(scorer, { ...settings, composition: grade });
      layers.push({ right, wrong: await score(scorer, { ...settings, composition: other }) });
    }
    builds.push({ grade, layers });
  }
  await scorer.close();
  return builds;
}

export async function detectionLimits(bench: Bench, printer: Printer): Promise<void> {
  const [model, count] = [await loadModel(printer.model), bench.quick ? 2 : 24];
  const builds = await twinsOf(printer, model, count);
  const judgeOf = (grade: number): Judge =>
    new Judge(model, asPlan([{ from: 1, to: PLANNED_LAYERS, composition: grade, tolerance: 10 }]));
  const limits = builds.slice(0, PAIRS.length).map(({ grade, layers }) => {
    const judge = judgeOf(grade);
    const results = judgeAll(
      judge,
      layers.map(({ right }) => right),
    );
    return detectionLimitOf(results, (some) => judge.detects(some)) as DetectionLimit;
  });

  /** The per cent found, of so many faults that each take so many tracks of `span` layers, against `tracksOf` each build. */
  function found(
    tracksOf: (limit: DetectionLimit) => number,
    span: number,
    faults: number,
    isScattered: boolean,
  ): number {
    const random = new Random(span);
    const outcomes = range(faults).map((fault) => {
      const { grade, layers } = builds[fault % builds.length];
      const tracks = Math.min(tracksOf(limits[(fault % builds.length) % PAIRS.length]), TRACKS);
      const [first, from] = [random.below(LAYERS - span + 1), random.below(TRACKS - tracks + 1)];
      const isWrong = (track: number): boolean =>
        isScattered ? ((track + from) * tracks) % TRACKS < tracks : track >= from && track < from + tracks;
      const results = judgeAll(
        judgeOf(grade),
        layers.slice(first, first + span).map((twin) => spliced(twin, isWrong)),
      );
      return Number(results.some(({ verdict }) => verdict !== "pass"));
    });
    return 100 * mean(outcomes);
  }

  const name = `${printer.process}, seed ${printer.seed}, ${count * LAYERS} layers of ${count} builds`;
  const kinds: [string, (limit: DetectionLimit) => number, number, number][] = [
    ["in one layer", ({ oneLayer }) => oneLayer.share, 1, bench.quick ? 50 : 1000],
    ["that last 10 layers", ({ lasting }) => lasting.share, LAYERS, bench.quick ? 10 : 200],
    ["scattered in 10 layers", ({ scattered }) => scattered?.share ?? 1, LAYERS, bench.quick ? 10 : 200],
  ];
  for (const [what, shareOf, span, faults] of kinds) {
    const at = (tracksOf: (limit: DetectionLimit) => number): number =>
      found(tracksOf, span, faults, what.startsWith("scattered"));
    const stated = (limit: DetectionLimit): number => Math.round(shareOf(limit) * TRACKS);
    const about = `${name}: ${faults} faults ${what}`;
    checkMean(
      bench,
      `${about}, stated limit`,
      limits.map((limit) => 100 * shareOf(limit)),
      " %",
    );
    checkMean(bench, `${about}, found at that limit`, [at(stated)], " %", { least: 90 });
    checkMean(bench, `${about}, found at twice it`, [at((limit) => 2 * stated(limit))], " %", { least: 99 });
    let least = Math.max(...limits.map(stated));
    while (least > 1 && at(() => least - 1) >= 90) least--;
    checkMean(bench, `${about}, least share with 90 % found`, [least], " %", { most: 15 });
  }
  const verdicts = builds.flatMap(({ grade, layers }) =>
    judgeAll(
      judgeOf(grade),
      layers.map(({ wrong }) => wrong),
    ),
  );
  const having = (wanted: LayerResult["verdict"]): number[] => [
    verdicts.filter(({ verdict }) => verdict === wanted).length,
  ];
  checkMean(bench, `${name}: whole layers a grade off that pass`, having("pass"), "", { most: 0 });
  checkMean(bench, `${name}: and that fail`, having("fail"), "");
  const alarms = builds.flatMap(({ grade, layers }) =>
    layers.map(({ wrong }) => judgeOf(grade).watch(1)(wrong)[0]?.windows ?? Infinity),
  );
  checkMean(bench, `${name}: tracks until their alarm, median`, [median(alarms) / 2], "", { most: 20 });
}
