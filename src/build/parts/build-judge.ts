import { groupBy } from "../../base/lists.js";
import { percent } from "../../base/wording.js";
import type { JudgedLayer, LayerJudge } from "../../judge/layer-judge.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import { IslandLocator } from "../../plate/locate/islands.js";
import type { Follower } from "../../plate/locate/locator.js";
import { ScanLocator } from "../../plate/locate/scan-locator.js";
import type { Matcher } from "../../plate/match/matcher.js";
import { NO_PART, planOfPart } from "../../plate/plate-plan.js";
import type { RecordWriter } from "../../record/writer.js";
import { partTitle, wholeLayer } from "../../verdict/parts.js";
import type { Caveat } from "../../verdict/qualification.js";
import type { Alarm, Doubt, LayerResult } from "../../verdict/verdict.js";
import { DipWatch, type LateDoubt } from "../dips.js";
import { type HeardLayer, tracksOf } from "../heard-layer.js";
import type { BuildSetup } from "../set-up.js";
import { Wholeness } from "../wholeness.js";
import { Divider, isPiece } from "./divider.js";
import { PartJudges } from "./part-judges.js";

/** Takes a layer's events as they come, and gives the alarms that they raise. */
export type AlarmWatch = (events: readonly ScoreEvent[]) => Alarm[];

const NO_RECORDING: Doubt = { cause: "missing", reason: "It has no recording." };
const NO_LASER: Doubt = {
  cause: "missing",
  reason: "No laser time lies in it, though some does in the next layer or the last.",
};

/** Only a scan path can tell whether pulses too short to score are the tips of a part that was heard, or a whole part. */
function unheard(events: readonly ScoreEvent[]): Doubt[] {
  return events
    .filter((event) => event.kind === "pulses")
    .map(({ share }) => ({
      cause: "little-judged",
      reason: `${percent(share, 0)} of its laser time is in pulses too short to be scored. A scan path may show whose they are.`,
    }));
}

/** An alarm or a reason, with the part and the height that it is about. */
export function placed(message: string, { part, height }: Pick<LayerResult, "part" | "height">): string {
  return part === undefined
    ? message
    : `${partTitle(part)}${height === undefined ? "" : `, ${height} mm up`}: ${message}`;
}

interface Hooks {
  isLive: boolean;
  hasVerdict(layer: number): boolean;
  isLayerCertain(): boolean;
  onCaveat(caveat: Caveat): void;
}

/** Turns the layers that were heard into verdicts: one for each part of a plate, or one for a build that has none. */
export class BuildJudge {
  readonly wholeness: Wholeness;
  private readonly judges: PartJudges;
  private readonly divider: Divider | undefined;
  /** Of parts that only positions show. A scan path leaves nothing to guess. */
  private readonly dips = new Map<string, DipWatch>();
  /** In one layer so far. Islands are not known beforehand. */
  private mostParts = 1;
  private readonly joined = new Set<string>();

  constructor(
    private readonly setup: BuildSetup,
    writer: RecordWriter,
    private readonly hooks: Hooks,
  ) {
    const { model, plan, plate } = setup;
    const { isLive, onCaveat } = hooks;
    this.divider = plate.parts && new Divider(plate, model.rig, onCaveat);
    this.judges = new PartJudges({
      model,
      planOf: (part) => (part === undefined ? plan : planOfPart(plate.plans, part)),
      partCount: () => Math.max(this.mostParts, plate.parts?.parts.length ?? 0),
      heightOf: plate.heightOf,
    });
    const earlier = writer.bodies("layer");
    const firsts = earlier.filter(({ second }) => !second).sort((a, b) => a.layer - b.layer);
    const layers = [...groupBy(firsts, ({ layer }) => layer).values()];
    this.mostParts = layers.at(-1)?.length ?? 1;
    this.wholeness = new Wholeness(model.rig, isLive, this.divider ? layers.map(wholeLayer) : earlier);
    for (const results of this.divider ? layers : []) this.follow(results);
    this.judges.resume(
      groupBy(earlier, ({ part }) => part),
      earlier,
    );
    const islands = this.divider?.locator;
    if (islands instanceof IslandLocator)
      for (const { part, layer, line } of writer.latestPlaces()) islands.remember(part, layer, line);
  }

  /** Where there is a scan path, it can tell which layer some tracks are. */
  get matcher(): Matcher | undefined {
    return this.divider?.locator instanceof ScanLocator ? this.divider.locator.matcher : undefined;
  }

  add(heard: HeardLayer): JudgedLayer[] {
    const { layer, events, input, begins } = heard;
    const { scan } = this.setup.plate;
    const doubts = scan ? heard.doubts : [...this.wholeness.doubtsOn(heard), ...unheard(events)];
    const parts = this.divider?.divide(layer, events, doubts) ?? [{ part: undefined, layer, events, doubts }];
    this.mostParts = Math.max(this.mostParts, parts.length);
    const judged = this.judges.judge(layer, parts, input, this.divider && events.find(isPiece)?.track);
    const results = judged.map(({ result }) => result);
    const due = this.judges.add(judged);
    const late = this.wholeness.add(this.divider ? wholeLayer(results) : results[0], begins);
    if (!this.divider) return [...due, ...this.holdAgainst(undefined, late)];
    const { gaps, dips } = this.follow(results);
    return [
      ...this.emptyBelow(layer),
      ...due,
      ...this.absent(gaps),
      ...dips.flatMap(([part, found]) => this.holdAgainst(part, found)),
    ];
  }

  /** Gives their verdicts to layers that wait for the next. More may still follow. */
  flush(): JudgedLayer[] {
    const dips = [...this.dips].flatMap(([part, watch]) => this.holdAgainst(part, watch.flush()));
    return [...(this.divider ? dips : this.holdAgainst(undefined, this.wholeness.flush())), ...this.judges.flush()];
  }

  /** The verdicts on a layer that nobody heard. */
  missing(layer: number): JudgedLayer[] {
    const doubts = [NO_RECORDING];
    const parts = this.divider?.divide(layer, [], doubts) ?? [{ part: undefined, layer, events: [], doubts }];
    return this.judges.release(this.judges.judge(layer, parts, undefined));
  }

  /** What only the end of the build can show. */
  end(): JudgedLayer[] {
    const due = this.absent(this.divider?.roll.endedEarly(this.joined) ?? []);
    this.judges.forget();
    return due;
  }

  /** Whether a file that may still be written to need not be waited for. Null if nothing can tell. */
  looksFinished(heard: HeardLayer): boolean | null {
    const { matcher } = this;
    if (!matcher) return this.wholeness.looksFinished(heard);
    return heard.doubts.length === 0 && matcher.match(heard.layer, tracksOf(heard.events).lengths)?.isWhole === true;
  }

  watch(layer: number): AlarmWatch {
    if (!this.divider) {
      const judge = this.judges.watcherOf(undefined).layer(layer);
      return (events) => judge.push(events);
    }
    const follow = this.divider.locator.follow(layer);
    const isCertain = this.hooks.isLayerCertain();
    // Durations may fit the wrong parts of a wrong layer.
    const follower: Follower = (piece) => (piece.path || isCertain ? follow(piece) : [null]);
    const height = this.setup.plate.heightOf?.(layer);
    const watching = new Map<string, LayerJudge>();
    const waiting: ScoreEvent[] = [];
    let firstTrack: number | undefined;
    const hear = (part: string, event: ScoreEvent): Alarm[] => {
      const judge = watching.get(part) ?? this.judges.watcherOf(part).layer(layer, firstTrack);
      watching.set(part, judge);
      const alarms = judge.push([event]);
      return part === NO_PART
        ? alarms
        : alarms.map((alarm) => ({ ...alarm, part, message: placed(alarm.message, { part, height }) }));
    };
    return (events) =>
      events.flatMap((event) => {
        if (!isPiece(event)) return hear(NO_PART, event);
        firstTrack ??= event.track;
        waiting.push(event);
        return follower(event).flatMap((part) => hear(part ?? NO_PART, waiting.shift() as ScoreEvent));
      });
  }

  /** What a layer's parts show against earlier layers, where there is no scan path. */
  private follow(results: readonly LayerResult[]): {
    gaps: { part: string; layer: number }[];
    dips: [string, LateDoubt[]][];
  } {
    if (this.setup.plate.scan) return { gaps: [], dips: [] };
    const dips = results.flatMap((result): [string, LateDoubt[]][] => {
      const { part = NO_PART, laserSeconds, cause, joins = [] } = result;
      for (const other of joins) this.joined.add(other);
      if (laserSeconds === 0 || cause === "incomplete" || cause === "skipped" || !this.setup.model.rig.trigger)
        return [];
      const watch = this.dips.get(part) ?? new DipWatch();
      this.dips.set(part, watch);
      return [[part, watch.add(result)]];
    });
    return { gaps: this.divider?.roll.take(results) ?? [], dips };
  }

  /** The layers just below this one that a scan path leaves empty. No recording of them will come. */
  private emptyBelow(layer: number): JudgedLayer[] {
    const { scan } = this.setup.plate;
    const due: JudgedLayer[][] = [];
    for (
      let below = layer - 1;
      scan && below > scan.firstLayer && below < scan.lastLayer && scan.lengthsIn(below).size === 0;
      below--
    )
      if (!this.hooks.hasVerdict(below)) due.unshift(this.missing(below));
    return due.flat();
  }

  private absent(gaps: readonly { part: string; layer: number }[]): JudgedLayer[] {
    return gaps.flatMap(({ part, layer }) =>
      this.judges.release(this.judges.judge(layer, [{ part, layer, events: [], doubts: [NO_LASER] }], undefined)),
    );
  }

  private holdAgainst(part: string | undefined, found: readonly LateDoubt[]): JudgedLayer[] {
    return found.flatMap(({ layer, doubt }) => this.judges.doubt(part, layer, doubt));
  }
}
