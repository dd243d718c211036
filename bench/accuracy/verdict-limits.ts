// The stated detection limit, against faults in simulated layers of 100 tracks.
import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import { mean, median } from "../../src/base/statistics.js";
import { loadModel } from "../../src/model/file/model-file.js";
import type { Model } from "../../src/model/model.js";
import { openScorer } from "../../src/model/scoring/open-scorer.js";
import type { ScoreEvent } from "../../src/model/scoring/window-result.js";
import { detectionLimitOf } from "../../src/verdict/detection-limit.js";
import type { DetectionLimit } from "../../src/verdict/qualification.js";
import type { Bench } from "../bench.js";
import { asPlan, hear, judged } from "./heard.js";
import type { Printer } from "./printers.js";
import { checkMean } from "./product.js";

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
function spliced({ right, wrong }: Twins["layers"][number], from: number, tracks: number): ScoreEvent[] {
  const isWrong = (event: ScoreEvent): boolean =>
    "track" in event && event.track >= from && event.track < from + tracks;
  return right.map((event, index) => (isWrong(event) ? wrong[index] : event));
}

async function twinsOf({ process, seed }: Printer, model: Model, count: number): Promise<Twins[]> {
  const [machine, scorer] = [{ process, seed }, await openScorer(model)];
  const builds: Twins[] = [];
  for (const index of range(count)) {
    const [grade, other] = PAIRS[index % PAIRS.length];
    const layers: Twins["layers"] = [];
    for (const layer of range(LAYERS)) {
      const settings = { ...machine, build: 501 + index, layer: layer + 1, tracks: TRACKS };
      const right = await hear(scorer, { ...settings, composition: grade });
      layers.push({ right, wrong: await hear(scorer, { ...settings, composition: other }) });
    }
    builds.push({ grade, layers });
  }
  await scorer.close();
  return builds;
}

export async function detectionLimits(bench: Bench, printer: Printer): Promise<void> {
  const [model, count] = [await loadModel(printer.model), bench.quick ? 2 : 24];
  const builds = await twinsOf(printer, model, count);
  const judge = (grade: number, layers: ScoreEvent[][]): ReturnType<typeof judged> => {
    const plan = asPlan([{ from: 1, to: PLANNED_LAYERS, composition: grade, tolerance: 10 }]);
    return judged(
      model,
      plan,
      layers.map((events, index): [number, ScoreEvent[]] => [index + 1, events]),
    );
  };
  const good = await Promise.all(
    builds.map(({ grade, layers }) =>
      judge(
        grade,
        layers.map(({ right }) => right),
      ),
    ),
  );
  const limit = detectionLimitOf(good.flatMap(({ results }) => results)) as DetectionLimit;

  /** The per cent found, of so many faults that each take so many tracks of `span` layers. */
  async function found(tracks: number, span: number, faults: number): Promise<number> {
    const random = new Random(tracks, span);
    const outcomes: number[] = [];
    for (const fault of range(faults)) {
      const { grade, layers } = builds[fault % builds.length];
      const [first, from] = [random.below(LAYERS - span + 1), random.below(TRACKS - tracks + 1)];
      const { results } = await judge(
        grade,
        layers.slice(first, first + span).map((twin) => spliced(twin, from, tracks)),
      );
      outcomes.push(Number(results.some(({ verdict }) => verdict !== "pass")));
    }
    return 100 * mean(outcomes);
  }

  const name = `${printer.process}, seed ${printer.seed}, ${count * LAYERS} layers of ${count} builds`;
  for (const [what, share, span, faults] of [
    ["in one layer", limit.oneLayer.share, 1, bench.quick ? 50 : 1000],
    ["that last 10 layers", limit.lasting.share, LAYERS, bench.quick ? 10 : 200],
  ] as const) {
    const stated = Math.round(share * TRACKS);
    const about = `${name}: ${faults} faults ${what}`;
    checkMean(bench, `${about}, stated limit`, [100 * share], " %", { most: 15 });
    checkMean(bench, `${about}, found at that limit`, [await found(stated, span, faults)], " %", { least: 90 });
    checkMean(bench, `${about}, found at twice it`, [await found(2 * stated, span, faults)], " %", { least: 100 });
    let least = stated;
    while (least > 1 && (await found(least - 1, span, faults)) >= 90) least--;
    checkMean(bench, `${about}, least share with 90 % found`, [least], " %", { least: (100 * share) / 1.5 });
  }
  const whole = await Promise.all(
    builds.map(({ grade, layers }) =>
      judge(
        grade,
        layers.map(({ wrong }) => wrong),
      ),
    ),
  );
  const verdicts = whole.flatMap(({ results }) => results.map(({ verdict }) => verdict));
  const having = (wanted: string): number[] => [verdicts.filter((verdict) => verdict === wanted).length];
  checkMean(bench, `${name}: whole layers a grade off that pass`, having("pass"), "", { most: 0 });
  checkMean(bench, `${name}: and that fail`, having("fail"), "");
  checkMean(
    bench,
    `${name}: tracks until their alarm, median`,
    [median(whole.flatMap(({ alarms }) => alarms)) / 2],
    "",
    {
      most: 20,
    },
  );
}
