import { mean, median, sum } from "../base/statistics.js";
import { allowanceOf, type Plan, planRowOf } from "../plate/plan.js";
import type { Drift } from "./qualification.js";
import { shownValue } from "./shown-value.js";
import type { LayerResult } from "./verdict.js";

/** So many layers at the start of a row are compared with as many of the latest, or fewer while the row is young. */
const SPAN = 10;
const SHORTEST_SPAN = 4;
/** The pace is that of so many of the latest layers. */
const PACE_LAYERS = 30;
/** A drift is at least this share of the tolerance, and so many standard errors. */
const LEAST_SHARE = 0.3;
const CERTAINTY = 4.5;
/** Turns the median step between neighbouring layers into the deviation of one. */
const STEP_TO_DEVIATION = 1.048;
/** The value of a layer with a faulty sensor or an uncertain number says nothing of a slow move. */
const TRUSTED_CAUSES = ["on-plan", "near-limit", "off-plan", "part-off-plan", "too-few-windows"];

/** `value` is how far the layer reads from its plan. */
interface Point {
  layer: number;
  value: number;
}

/** The slope of the latest layers where it clearly differs from the `overall` one, which is far less noisy. */
function paceOf(points: readonly Point[], overall: number, deviation: number): number {
  const [layer, value] = [mean(points.map((point) => point.layer)), mean(points.map((point) => point.value))];
  const products = sum(points.map((point) => (point.layer - layer) * (point.value - value)));
  const squares = sum(points.map((point) => (point.layer - layer) ** 2));
  const slope = products / squares;
  return Math.abs(slope - overall) > (3 * deviation) / Math.sqrt(squares) ? slope : overall;
}

/** Watches the layers of a build, in order, for a slow move away from the plan. A build's own offset cancels. */
export class DriftDetector {
  /** One for each run of a composition that has drifted, as of its latest layer. */
  readonly drifts: Drift[] = [];
  private run = { key: "", first: [] as Point[], latest: [] as Point[], drift: -1 };

  constructor(private readonly plan: Plan) {}

  /** Gives the drift if this layer is the first to show it. */
  add({ layer, verdict, cause, second, ...result }: LayerResult): Drift | undefined {
    const { row, ends, allowed } = allowanceOf(this.plan, layer) ?? {};
    if (row?.kind !== "composition" || !allowed || result.value === null || second) return undefined;
    const planned = ends?.[0].value as number;
    const [value, low, high] = [result.value, ...allowed].map((one) => one - planned);
    const key = `${row.composition} ${row.tolerance} ${row.uneven}`;
    if (key !== this.run.key) this.run = { key, first: [], latest: [], drift: -1 };
    const { run } = this;
    // Layers that are wrong outright, as after a late change of powder, are a step and no slow move.
    const last = run.latest.at(-1)?.value ?? 0;
    const isStep = verdict !== "pass" && run.drift < 0 && Math.abs(value - last) > (value > last ? high : -low);
    if (!TRUSTED_CAUSES.includes(cause) || isStep || (verdict === "fail" && run.drift < 0)) return undefined;
    if (run.first.length < SPAN) run.first.push({ layer, value });
    run.latest = [...run.latest, { layer, value }].slice(-PACE_LAYERS);

    const drift = this.measure(row.composition, [low, high]);
    if (!drift) return undefined;
    const isNew = run.drift < 0;
    if (isNew) run.drift = this.drifts.length;
    this.drifts[run.drift] = drift;
    return isNew ? drift : undefined;
  }

  private measure(composition: string, [low, high]: [number, number]): Drift | undefined {
    const { first, latest, drift } = this.run;
    const span = Math.min(SPAN, Math.floor(latest.length / 2));
    if (span < SHORTEST_SPAN) return undefined;
    const values = latest.map(({ value }) => value);
    const [before, now] = [median(first.slice(0, span).map(({ value }) => value)), median(values.slice(-span))];
    const change = now - before;
    const tolerance = change > 0 ? high : -low;
    const steps = values.slice(1).map((value, index) => Math.abs(value - values[index]));
    const deviation = STEP_TO_DEVIATION * median(steps);
    const error = deviation * Math.sqrt(Math.PI / span);
    const isAway = Math.abs(now) > Math.abs(before);
    if (!isAway || Math.abs(change) < Math.max(LEAST_SHARE * tolerance, CERTAINTY * error)) return undefined;

    const [from, to] = [first[0].layer, latest[latest.length - 1].layer];
    const earlier: Drift | undefined = this.drifts[drift];
    const hasCrossed = now < low || now > high;
    const [start, middle] = [first.slice(0, span), latest.slice(-span)].map((some) =>
      mean(some.map(({ layer }) => layer)),
    );
    const pace = paceOf(latest, change / (middle - start), deviation);
    let crossesAt = pace * change > 0 ? Math.round(middle + ((change > 0 ? high : low) - now) / pace) : null;
    if (crossesAt !== null && crossesAt > this.endOfRun(to)) crossesAt = null;
    if (hasCrossed) crossesAt = Math.min(earlier?.crossesAt ?? to, to);

    const moved = `${change > 0 ? "risen" : "fallen"} by ${shownValue(Math.abs(change), 2 * tolerance)}`;
    const outlook =
      crossesAt === null
        ? ""
        : ` ${crossesAt <= to ? "It left" : "At this pace it leaves"} the tolerance near layer ${crossesAt}.`;
    const message = `Where the plan calls for ${composition}, the reading has ${moved} from layer ${from} to layer ${to}.${outlook}`;
    return { composition, from, to, noticedAt: earlier?.noticedAt ?? to, change, crossesAt, message };
  }

  /** The last layer before the plan calls for something else than in this one. */
  private endOfRun(layer: number): number {
    const composition = planRowOf(this.plan, layer)?.composition;
    let end = layer;
    for (
      let row = planRowOf(this.plan, end);
      row && row.composition === composition;
      row = planRowOf(this.plan, end + 1)
    )
      end = row.to;
    return end;
  }
}
