import type { BuildFacts } from "../../src/monitor/events.js";
import { Markup } from "../../src/report/kit/markup.js";
import { find, onPress, show, showChoices } from "../shared/dom.js";
import { ask } from "../shared/follow.js";
import type { BuildHistory } from "./history.js";

/** The plate from above and from the side. The monitor draws it, as it draws the report. */
export class PlateCard {
  private readonly slider = find<HTMLInputElement>("#plate-layer");
  private readonly menu = find<HTMLSelectElement>("#part");
  private wanted = "";
  private isAsking = false;

  constructor(
    private readonly history: BuildHistory,
    { plan }: BuildFacts,
    onLayer: (layer: number) => void,
    onPart: (part: string) => void,
  ) {
    this.slider.min = String(plan[0].from);
    this.slider.addEventListener("input", () => onLayer(this.slider.valueAsNumber));
    this.menu.addEventListener("change", () => onPart(this.menu.value));
    onPress("part", onPart);
  }

  update(layer: number | null): void {
    const { history, slider } = this;
    showChoices("#part", history.parts);
    this.menu.value = history.part ?? "";
    slider.max = String(history.highest);
    slider.value = String(layer ?? 0);
    const query = { layer: String(layer ?? 0), part: history.part ?? "", after: String(history.lastEntry) };
    const address = `api/plate?${new URLSearchParams(query)}`;
    if (address === this.wanted) return;
    this.wanted = address;
    if (!this.isAsking) this.draw();
  }

  /** One question at a time, however fast the slider moves. */
  private async draw(): Promise<void> {
    this.isAsking = true;
    for (let asked = ""; asked !== this.wanted; ) {
      asked = this.wanted;
      const answer = await ask<{ views: string }>(asked).catch(() => null);
      if (answer) show("#plate-views", new Markup(answer.views));
    }
    this.isAsking = false;
  }
}
