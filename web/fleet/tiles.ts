import { count } from "../../src/base/wording.js";
import type { Printer } from "../../src/fleet/printers.js";
import type { FleetNews } from "../../src/fleet/routes.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";
import { byName, find, show, timeOf } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { buildLook, MOMENTS, momentTone } from "../shared/looks.js";

const ALARMS_SHOWN = 3;

/** Those who need a person come first. */
function urgency({ state, standing, isCaveatOnly, unacknowledged }: Printer): number {
  if (state === "ended") return unacknowledged > 0 ? 3 : 0;
  const isUnwatched = ["offline", "stopped", "silent", "uncertain"].includes(state);
  return unacknowledged > 0
    ? 6
    : standing === "failed"
      ? 5
      : isUnwatched
        ? 4
        : standing === "can-pass" || isCaveatOnly
          ? 2
          : 3;
}

function tile(printer: Printer): Markup {
  const { machine, state, verdict, layer, lastLayer, unacknowledged, alarms, url, heardAt, meta } = printer;
  const [build, moment] = [buildLook(state, printer), MOMENTS[state]];
  const facts = Object.entries(meta ?? {}).filter(([, value]) => value !== machine);
  const rows = alarms.slice(-ALARMS_SHOWN).reverse();
  const hidden = unacknowledged - rows.length;
  return markup`<div class="standing ${build.tone}">
      <h2>${url ? markup`<a class="machine" href="${url}">${machine}</a>` : machine}</h2>
      ${layer !== undefined && !verdict && markup`<p class="layer">Layer <b>${layer}${printer.isLayerCertain === false && "?"}</b>${lastLayer !== undefined && ` of ${lastLayer}`}</p>`}
      <p class="words">${icon(build.icon)}${build.words}</p>
    </div>
    <p class="moment ${momentTone(build, moment)}">${icon(moment.icon)}<b>${moment.words}</b>${unacknowledged > 0 && markup`<span class="alarms">${count(unacknowledged, "open alarm")}</span>`}</p>
    <ul>${rows.map((alarm) => markup`<li><b>${alarm.layer === null ? alarm.kind : `Layer ${alarm.layer}`}</b> ${alarm.message}</li>`)}
      ${rows.length > 0 && hidden > 0 && markup`<li class="empty">and ${hidden} more</li>`}
      ${rows.length === 0 && markup`<li>${build.tone === "good" || moment.tone === "good" ? printer.reason : printer.message}</li>`}
      ${printer.troubles?.map((trouble) => markup`<li class="inconclusive">${trouble}</li>`)}</ul>
    <footer><span>${facts.map(([key, value]) => `${key} ${value}`).join(" · ")}</span><time>${heardAt ? `heard ${timeOf(heardAt)}` : "not heard"}</time></footer>`;
}

/** A tile for each printer. One that has not changed is left alone, so that its link can be clicked. */
export class PrinterTiles {
  private readonly tiles = new Map<string, { printer: Printer; element: HTMLElement }>();
  private made = 0;

  update(news: FleetNews | null, isStale: boolean): void {
    const { tiles } = this;
    for (const printer of news?.printers ?? []) {
      const element = tiles.get(printer.machine)?.element ?? this.newTile();
      tiles.set(printer.machine, { printer, element });
    }
    const machines = new Set(news?.machines ?? tiles.keys());
    for (const [machine, { element }] of tiles) if (!machines.has(machine) && tiles.delete(machine)) element.remove();

    const shown = [...tiles.values()].map(({ printer, element }) => ({
      printer: isStale && printer.state !== "ended" ? { ...printer, state: "offline" as const } : printer,
      element,
    }));
    shown.sort((a, b) => urgency(b.printer) - urgency(a.printer) || byName(a.printer.machine, b.printer.machine));
    const list = find("#tiles");
    for (const [index, { printer, element }] of shown.entries()) {
      if (list.children[index] !== element) list.insertBefore(element, list.children[index]);
      show(`#${element.id}`, tile(printer));
    }
    this.tally(shown.map(({ printer }) => printer));
  }

  private newTile(): HTMLElement {
    const element = Object.assign(document.createElement("li"), { id: `tile-${this.made++}`, className: "tile" });
    return find("#tiles").appendChild(element);
  }

  private tally(printers: Printer[]): void {
    const tell = (words: string, applies: (printer: Printer) => boolean): string | [] => {
      const amount = printers.filter(applies).length;
      return amount > 0 ? `${amount} ${words}` : [];
    };
    const parts = [
      tell("with open alarms", ({ unacknowledged }) => unacknowledged > 0),
      tell("failed", ({ standing }) => standing === "failed"),
      tell("to review", ({ standing, isCaveatOnly }) => standing === "needs-review" && !isCaveatOnly),
      tell("with only a caveat", ({ isCaveatOnly }) => isCaveatOnly === true),
      tell("not monitored", ({ state }) => state === "offline" || state === "stopped"),
    ].flat();
    const none = "No monitor has spoken yet. If one is running, the broker's access list may hide it.";
    show("#tally", markup`${printers.length === 0 ? none : [count(printers.length, "printer"), ...parts].join(" · ")}`);
    document.title = [...parts, "Fleet", "alloyscope"].join(" · ");
  }
}
