import { Judge } from "../../judge/judge.js";
import type { JudgedLayer } from "../../judge/layer-judge.js";
import type { Model } from "../../model/model.js";
import type { ScoreEvent } from "../../model/scoring/window-result.js";
import type { Plan } from "../../plate/plan.js";
import type { Doubt, LayerResult } from "../../verdict/verdict.js";
import type { HeardLayer } from "../heard-layer.js";

/** What was heard of one part in one layer. The part is undefined where a build has none. */
export interface PartLayer {
  part: string | undefined;
  layer: number;
  events: readonly ScoreEvent[];
  doubts: Doubt[];
  /** Why it needs no verdict, if it needs none. */
  excuse?: string;
  /** What its verdict is to carry besides. */
  notes?: Pick<LayerResult, "joins">;
}

interface Setting {
  model: Model;
  planOf(part: string | undefined): Plan;
  /** How many parts share the build's false alarms. */
  partCount(): number;
  heightOf?: (layer: number) => number;
}

/** One judge for each part. It keeps track of the layers in which some part's verdict still waits. */
export class PartJudges {
  private readonly judges = new Map<string | undefined, Judge>();
  private readonly open = new Map<number, { waiting: number; input: HeardLayer["input"] }>();
  /** Of the layers that an earlier run left open, the parts that have their verdicts. */
  private readonly settled = new Map<number, Set<string | undefined>>();

  constructor(private readonly setting: Setting) {}

  /** For alarms alone. A part's judge is kept only from its first verdict on, when the number of parts is known. */
  watcherOf(part: string | undefined): Judge {
    const { model, planOf, partCount } = this.setting;
    return this.judges.get(part) ?? new Judge(model, planOf(part), 1 / partCount());
  }

  private of(part: string | undefined): Judge {
    const judge = this.watcherOf(part);
    this.judges.set(part, judge);
    return judge;
  }

  resume(byPart: ReadonlyMap<string | undefined, readonly LayerResult[]>, earlier: readonly LayerResult[]): void {
    for (const [part, results] of byPart) this.of(part).resume(results);
    for (const { layer, part, othersWait } of earlier.filter(({ second }) => !second)) {
      if (othersWait) this.settled.set(layer, (this.settled.get(layer) ?? new Set()).add(part));
      else this.settled.delete(layer);
    }
  }

  /** Each part's own verdict on one layer, before its neighbours have a say. `firstTrack` is the layer's. */
  judge(layer: number, heard: readonly PartLayer[], input: HeardLayer["input"], firstTrack?: number): JudgedLayer[] {
    const done = this.settled.get(layer);
    this.settled.delete(layer);
    const rest = heard.filter(({ part }) => !done?.has(part));
    const due = rest.length > 0 ? rest : heard;
    const earlier = this.open.get(layer);
    this.open.set(layer, { waiting: (earlier?.waiting ?? 0) + due.length, input: input ?? earlier?.input });
    return due.map(({ part, events, doubts, excuse, notes }) => {
      const judge = this.of(part).layer(layer, firstTrack);
      judge.push(events);
      const { result, windows, findings } = judge.finish(doubts);
      const height = this.setting.heightOf?.(layer);
      const placed = {
        ...result,
        ...(part !== undefined && { part }),
        ...(height !== undefined && { height }),
        ...notes,
      };
      if (excuse === undefined) return { result: placed, windows, findings };
      return { result: { ...placed, verdict: "skipped", cause: "skipped", reason: excuse }, windows };
    });
  }

  /** Sets those verdicts beside their neighbours, and gives all that are due. A part that has ended waits for nothing. */
  add(judged: readonly JudgedLayer[]): JudgedLayer[] {
    const present = new Set(judged.map(({ result }) => result.part));
    const ended = [...this.judges].flatMap(([part, judge]) => (present.has(part) ? [] : judge.flush()));
    return this.release([...ended, ...judged.flatMap((own) => this.of(own.result.part).add(own))]);
  }

  doubt(part: string | undefined, layer: number, doubt: Doubt): JudgedLayer[] {
    return this.of(part).doubt(layer, doubt);
  }

  flush(): JudgedLayer[] {
    return this.add([]);
  }

  /** Frees what the judges remember, which a large plate needs for its summary. */
  forget(): void {
    this.judges.clear();
  }

  /** The last verdict on a layer brings its recording into the record, and so marks the layer as done. */
  release(due: readonly JudgedLayer[]): JudgedLayer[] {
    return due.map((judged) => {
      const open = judged.result.second ? undefined : this.open.get(judged.result.layer);
      if (!open) return judged;
      if (--open.waiting > 0) return { ...judged, result: { ...judged.result, othersWait: true } };
      this.open.delete(judged.result.layer);
      return { ...judged, input: open.input };
    });
  }
}
