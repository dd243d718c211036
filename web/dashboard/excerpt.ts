import { argmax, clamp, mean } from "../../src/base/statistics.js";
import type { BuildFacts, Excerpt } from "../../src/monitor/events.js";
import { markup } from "../../src/report/kit/markup.js";
import type { WindowRow } from "../../src/verdict/layer-tally.js";
import { find, onPress, show } from "../shared/dom.js";
import { ask } from "../shared/follow.js";
import type { BuildHistory, LayerEvent } from "./history.js";
import { SignalCharts } from "./signals.js";

/** The middle one of the faulty windows, or else where a few in a row read furthest from the plan. */
function worstWindow(windows: readonly WindowRow[], { allowed, verdict, cause }: LayerEvent): WindowRow {
  const faulty = windows.filter(({ fault }) => fault);
  if (faulty.length > 0 && (cause === "sensor-fault" || cause === "unfamiliar")) return faulty[faulty.length >> 1];
  if (!allowed || verdict === "pass") return windows[windows.length >> 1];
  const errors = windows.map(({ value, length }) => (value === null ? 0 : (value - mean(allowed)) * length));
  return windows[argmax(errors.map((_, at) => Math.abs(mean(errors.slice(Math.max(at - 2, 0), at + 3)))))];
}

/** The sample on which to centre, so that the excerpt shows this window and as little as can be of other parts. */
function centreOn({ start, length }: WindowRow, windows: readonly WindowRow[], shown: number): number {
  const last = windows[windows.length - 1];
  const [from, to] = [windows[0].start, last.start + last.length];
  const half = Math.min(shown, to - from) / 2;
  return Math.round(clamp(start + length / 2, from + half, to - half));
}

/** Shows a layer's recorded signals in a dialog. `data-excerpt` holds the layer and, of an alarm, the windows until then. */
export function wireExcerpts(history: BuildHistory, { excerptLength }: BuildFacts): void {
  let shown = { layer: 0, excerpt: null as Excerpt | null };

  async function load(layer: number, at: number): Promise<void> {
    const wanted = { layer, excerpt: null as Excerpt | null };
    shown = wanted;
    const title = markup`Signals of layer ${layer}${history.part !== undefined && `, at ${history.part}`}`;
    show("#excerpt-title", title);
    show("#excerpt", markup`<p class="empty signals">Reading…</p>`);
    const answer = await ask<Excerpt>(`api/signals/${layer}?at=${at}`).catch((error: Error) => error);
    if (shown !== wanted) return;
    if (answer instanceof Error) return show("#excerpt", markup`<p class="complaint">${answer.message}</p>`);
    wanted.excerpt = answer;
    show("#excerpt-title", markup`${title} <small class="empty">${answer.file}</small>`);
    new SignalCharts("#excerpt").update(answer.trace, answer.offsetMilliseconds);
  }

  onPress("excerpt", async (value) => {
    const [layer, passed] = value.split(" ").map(Number);
    find<HTMLDialogElement>("#excerpt-dialog").showModal();
    const result = history.layers.get(layer);
    const windows = await ask<WindowRow[]>(`api/windows/${result?.entry}`).catch(() => []);
    if (!result || windows.length === 0) return load(layer, 0);
    const window = windows[Math.min(passed, windows.length) - 1] ?? worstWindow(windows, result);
    return load(layer, centreOn(window, windows, excerptLength));
  });
  onPress("shift", (direction) => {
    const { layer, excerpt } = shown;
    if (excerpt) load(layer, Math.max(0, excerpt.at + Number(direction) * excerpt.length));
  });
}
