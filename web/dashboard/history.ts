import type { BuildFacts, RecordedEvent } from "../../src/monitor/events.js";
import { zoneOf } from "../../src/verdict/bodies.js";
import { Findings, worstFirst } from "../../src/verdict/findings.js";
import { isGraver } from "../../src/verdict/standing.js";

type Of<Name> = Extract<RecordedEvent, { event: Name }>;
export type LayerEvent = Of<"layer">;
export type AlarmEvent = Of<"alarm">;
export type LogEvent = Of<"operator" | "caveat" | "resumed" | "finish">;

/** The events of the build, sorted into what the page shows. */
export class BuildHistory {
  lastEntry = 0;
  readonly findings: Findings;
  /** The highest layer with a verdict. */
  highest = 0;
  /** The part that the reader has picked. Until then, the one that is worst off is shown. */
  picked: string | undefined;
  private worst: string | undefined;
  /** By part, or by body where it has several. Of a layer that was judged twice, the graver verdict. */
  private readonly verdicts = new Map<
    string | undefined,
    { latest: LayerEvent | null; layers: Map<number, LayerEvent> }
  >();
  readonly alarms: AlarmEvent[] = [];
  /** By the entry of their alarm. */
  readonly acknowledgements = new Map<number, Of<"operator">[]>();
  readonly log: LogEvent[] = [];
  private readonly kept = new Set<number>();

  constructor(private readonly facts: BuildFacts) {
    this.findings = new Findings(facts);
  }

  get parts(): string[] {
    return [...this.verdicts.keys()].filter((part) => part !== undefined);
  }

  get part(): string | undefined {
    return this.picked ?? this.worst ?? this.verdicts.keys().next().value;
  }

  /** Of the part that is shown, as is `latest`. */
  get layers(): ReadonlyMap<number, LayerEvent> {
    return this.verdicts.get(this.part)?.layers ?? new Map();
  }

  get latest(): LayerEvent | null {
    return this.verdicts.get(this.part)?.latest ?? null;
  }

  /** Whether the layer's samples can be looked at. */
  hasSignals(layer: number): boolean {
    return this.facts.canSetLayer ? this.kept.has(layer) : (this.layers.get(layer)?.laserSeconds ?? 0) > 0;
  }

  get openAlarms(): AlarmEvent[] {
    return this.alarms.filter(({ entry }) => !this.acknowledgements.has(entry));
  }

  take(events: readonly RecordedEvent[], lastEntry: number): void {
    this.lastEntry = lastEntry;
    for (const event of events) {
      if (event.event === "layer") {
        const own = this.verdicts.get(zoneOf(event)) ?? { latest: null, layers: new Map<number, LayerEvent>() };
        this.verdicts.set(zoneOf(event), own);
        this.findings.add(event);
        this.highest = Math.max(this.highest, event.layer);
        const earlier = own.layers.get(event.layer);
        // The windows of a second verdict lie with the first.
        const { entry } = (event.second && earlier) || event;
        if (!isGraver(earlier?.verdict, event.verdict)) own.layers.set(event.layer, { ...event, entry });
        // A file that comes late is not the latest layer. In a stream, the count may have been set back.
        if (!event.second && (this.facts.canSetLayer || event.layer >= (own.latest?.layer ?? 0))) own.latest = event;
      } else if (event.event === "alarm") this.alarms.push(event);
      else if (event.event === "signals") this.kept.add(event.layer);
      else if (event.event === "operator" && event.alarm !== undefined)
        this.acknowledgements.set(event.alarm, [...(this.acknowledgements.get(event.alarm) ?? []), event]);
      else if (["operator", "caveat", "resumed", "finish"].includes(event.event)) this.log.push(event as LogEvent);
    }
    const [worst] = worstFirst(this.findings.list);
    this.worst = worst && zoneOf(worst);
  }
}
