import type { Excerpt } from "../../src/monitor/events.js";
import { markup } from "../../src/report/kit/markup.js";
import type { WindowRow } from "../../src/verdict/layer-tally.js";
import { find, onPress, show } from "../shared/dom.js";
import { ask } from "../shared/follow.js";
import type { BuildHistory } from "./history.js";
import { SignalCharts } from "./signals.js";

/** Shows a layer's recorded signals in a dialog. `data-excerpt` holds the layer, and how many of its windows to pass. */
export function wireExcerpts(history: BuildHistory): void {
  let shown = { layer: 0, excerpt: null as Excerpt | null };

  async function load(layer: number, at: number): Promise<void> {
    const wanted = { layer, excerpt: null as Excerpt | null };
    shown = wanted;
    show("#excerpt-title", markup`Signals of layer ${layer}`);
    show("#excerpt", markup`<p class="empty signals">Reading…</p>`);
    const answer = await ask<Excerpt>(`api/signals/${layer}?at=${at}`).catch((error: Error) => error);
    if (shown !== wanted) return;
    if (answer instanceof Error) return show("#excerpt", markup`<p class="complaint">${answer.message}</p>`);
    wanted.excerpt = answer;
    show("#excerpt-title", markup`Signals of layer ${layer} <small class="empty">${answer.file}</small>`);
    new SignalCharts("#excerpt").update(answer.trace, answer.offsetMilliseconds);
  }

  onPress("excerpt", async (value) => {
    const [layer, passed] = value.split(" ").map(Number);
    find<HTMLDialogElement>("#excerpt-dialog").showModal();
    const windows = await ask<WindowRow[]>(`api/windows/${history.layers.get(layer)?.entry}`).catch(() => []);
    load(layer, windows[Math.min(passed, windows.length) - 1]?.start ?? 0);
  });
  onPress("shift", (direction) => {
    const { layer, excerpt } = shown;
    if (excerpt) load(layer, Math.max(0, excerpt.at + Number(direction) * excerpt.length));
  });
}
