import { sum } from "../../src/base/statistics.js";
import { percent } from "../../src/base/wording.js";
import type { BuildFacts } from "../../src/monitor/events.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";
import type { WindowRow } from "../../src/verdict/layer-tally.js";
import { find, onPress, shortNumber, show, timeOf } from "../shared/dom.js";
import { ask } from "../shared/follow.js";
import { verdictBadge } from "../shared/icons.js";
import type { BuildHistory, LayerEvent } from "./history.js";

const STRIP = { width: 300, height: 70, margin: 5, mostWindows: 300 };

/** Pools windows to about equal laser time, since a short one reads too noisily to show alone. */
function pooled(windows: readonly WindowRow[], most: number): Pick<WindowRow, "value" | "fault">[] {
  const lengths = windows.map(({ length }) => length);
  const least = lengths.reduce((longest, length) => Math.max(longest, length), sum(lengths) / most);
  const pools: WindowRow[][] = [];
  let filled = least;
  for (const window of windows) {
    if (filled >= least) {
      pools.push([]);
      filled = 0;
    }
    pools[pools.length - 1].push(window);
    filled += window.length;
  }
  return pools.map((pool) => {
    const read = pool.filter(({ value }) => value !== null);
    const total = sum(read.map(({ value, length }) => (value as number) * length));
    const value = read.length > 0 ? total / sum(read.map(({ length }) => length)) : null;
    return { value, fault: pool.find(({ fault }) => fault)?.fault ?? null };
  });
}

/** The windows in the order of scanning, over the band that the plan allows. */
function windowStrip({ allowed }: LayerEvent, all: readonly WindowRow[]): Markup | false {
  const { width, height, margin, mostWindows } = STRIP;
  const windows = pooled(
    all.filter(({ value, fault }) => value !== null || fault),
    mostWindows,
  );
  const values = windows.flatMap(({ value }) => value ?? []);
  if (!allowed || values.length === 0) return false;
  const [low, high] = [Math.min(...values, ...allowed), Math.max(...values, ...allowed)];
  const y = (value: number): number => margin + ((high - value) / (high - low)) * (height - 2 * margin);
  const marks = windows.map(({ value, fault }, index) => {
    const x = (width * (index + 0.5)) / windows.length;
    return markup`<circle class="${fault && "unfamiliar"}" cx="${x}" cy="${y(value ?? low)}" r="1.8"/>`;
  });
  return markup`<figure><svg viewBox="0 0 ${width} ${height}" role="img" aria-label="The value of each window">
    <rect y="${y(allowed[1])}" width="${width}" height="${y(allowed[0]) - y(allowed[1])}"/>${marks}</svg>
    <figcaption>Its windows as they were scanned; hollow ones were not used for the reading.</figcaption></figure>`;
}

function detail(layer: LayerEvent, windows: readonly WindowRow[], hasSignals: boolean, unit = ""): Markup {
  const { verdict, time, reason, planned, allowed, label, value, interval, laserSeconds, judgedSeconds } = layer;
  const span = (ends: [number, number] | null): Markup | null =>
    ends && markup`<small>${ends.map(shortNumber).join(" to ")}</small>`;
  return markup`<p class="verdict">${verdictBadge(verdict)}${
    hasSignals && markup`<button id="layer-signals" class="plain" data-excerpt="${layer.layer}">Signals</button>`
  }<time>${timeOf(time)}</time></p><p>${layer.part !== undefined && markup`<b>${layer.part}${layer.body !== undefined && `, body ${layer.body}`}${layer.height !== undefined && `, ${layer.height} mm up`}:</b> `}${reason}</p>
    <dl>
      <div><dt>Planned</dt><dd>${planned ?? "–"}${span(allowed)}</dd></div>
      <div><dt>Seen${unit && `, ${unit}`}</dt><dd>${value === null ? (label ?? "–") : shortNumber(value)}${span(interval)}</dd></div>
      <div><dt>Windows</dt><dd>${layer.windows}<small>${percent(judgedSeconds / laserSeconds || 0, 0)} of laser time</small></dd></div>
    </dl>${windowStrip(layer, windows)}`;
}

/** One layer: the latest, or the one that the operator has picked. */
export class LayerDetail {
  picked: number | null = null;
  private windows: { entry: number; rows: WindowRow[] } = { entry: 0, rows: [] };
  private readonly field = find<HTMLInputElement>("#layer");

  constructor(
    private readonly history: BuildHistory,
    private readonly facts: BuildFacts,
    /** Is told of each change, and whether the operator has just made it. */
    private readonly onChange: (isPicked: boolean) => void,
  ) {
    onPress("step", (step) => this.pick(Math.max(0, (this.selected ?? 0) + Number(step))));
    this.field.addEventListener("input", () => this.field.value && this.pick(this.field.valueAsNumber));
    find("#follow").addEventListener("click", () => this.pick(null));
  }

  get selected(): number | null {
    return this.picked ?? this.history.latest?.layer ?? null;
  }

  pick(layer: number | null, mayScroll = true): void {
    this.picked = layer;
    // Or else a new fault in another part would take the reader there.
    this.history.picked = layer === null ? this.history.picked : this.history.part;
    this.field.value = String(this.selected ?? "");
    this.update(true);
    if (mayScroll) find("#layer-card").scrollIntoView({ block: "nearest" });
  }

  update(isPicked = false): void {
    const { selected, field, history } = this;
    if (document.activeElement !== field) field.value = String(selected ?? "");
    find("#follow").setAttribute("aria-pressed", String(this.picked === null));
    const layer = history.layers.get(selected ?? -1);
    if (layer && layer.entry !== this.windows.entry) this.fetchWindows(layer.entry);
    const none = selected === null ? "No layer has been judged yet." : `Layer ${selected} has no verdict.`;
    const shown = layer && detail(layer, this.windows.rows, history.hasSignals(layer.layer), this.facts.unit);
    show("#detail", shown ?? markup`<p class="empty">${none}</p>`);
    this.onChange(isPicked);
  }

  private async fetchWindows(entry: number): Promise<void> {
    const windows = { entry, rows: [] as WindowRow[] };
    this.windows = windows;
    windows.rows = await ask<WindowRow[]>(`api/windows/${entry}`).catch(() => []);
    this.update();
  }
}
