import { count } from "../../src/base/wording.js";
import { type Printer, urgency, vouchedFor } from "../../src/fleet/printer.js";
import type { FleetNews } from "../../src/fleet/routes.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";
import { isWithin } from "../../src/verdict/review.js";
import { byName, find, show, timeOf } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { buildLook, MOMENTS, momentTone } from "../shared/looks.js";
import { arrange, patch } from "../shared/patch.js";
import { findingItems } from "./findings.js";

const MOST_SHOWN = 3;

/** To a reader on another computer, a monitor's loopback address is that of some other dashboard, or of none. */
function dashboardOf({ url }: Printer): string | undefined {
  const isLoopback = ({ hostname }: { hostname: string }): boolean => /^(127\.|localhost$|\[::1\])/.test(hostname);
  return url && isLoopback(new URL(url)) && !isLoopback(location) ? undefined : url;
}

/** The worst findings, and then the newest open alarms that none of them explains. */
function faultItems(printer: Printer): Markup[] {
  const findings = printer.findings?.slice(0, MOST_SHOWN) ?? [];
  const more = (printer.findingCount ?? 0) - findings.length;
  const alarms = printer.alarms.filter(
    ({ layer, part }) =>
      !findings.some((own) => layer !== null && isWithin(layer, [own.layers]) && (part ?? own.part) === own.part),
  );
  return [
    ...findingItems(findings, printer.report, dashboardOf(printer)),
    ...(more > 0 ? [markup`<li class="empty">and ${count(more, "more finding")}</li>`] : []),
    ...alarms
      .slice(-MOST_SHOWN)
      .reverse()
      .map(
        ({ layer, kind, message }) => markup`<li><b>${layer === null ? kind : `Layer ${layer}`}</b> ${message}</li>`,
      ),
  ];
}

function tile(printer: Printer): Markup {
  const { machine, state, verdict, layer, lastLayer, unacknowledged, report, heardAt, meta } = printer;
  const [build, moment] = [buildLook(state, printer), MOMENTS[state]];
  const facts = Object.entries(meta ?? {}).filter(([, value]) => value !== machine);
  const dashboard = dashboardOf(printer);
  const link = state === "ended" ? (report ?? dashboard) : (dashboard ?? report);
  const faults = faultItems(printer);
  const open = count(unacknowledged, "open alarm");
  const changes = printer.sensorChanges?.flatMap(({ hasChanged, message }) => (hasChanged ? message : [])) ?? [];
  return markup`<div class="standing ${build.tone}">
      <h2>${link ? markup`<a class="machine" href="${link}">${machine}</a>` : machine}</h2>
      ${layer !== undefined && !verdict && markup`<p class="layer">Layer <b>${layer}${printer.isLayerCertain === false && "?"}</b>${lastLayer !== undefined && ` of ${lastLayer}`}</p>`}
      <p class="words">${icon(build.icon)}${build.words}</p>
    </div>
    <p class="moment ${momentTone(build, moment)}">${icon(moment.icon)}<b>${moment.words}</b>${unacknowledged > 0 && markup`<span class="alarms">${dashboard ? markup`<a class="open-alarms" href="${dashboard}">${open}</a>` : open}</span>`}</p>
    <ul>${faults.length > 0 ? faults : markup`<li>${build.tone === "good" || moment.tone === "good" ? printer.reason : printer.message}</li>`}
      ${[...(printer.troubles ?? []), ...changes].map((trouble) => markup`<li class="inconclusive">${trouble}</li>`)}</ul>
    <footer><span>${facts.map(([key, value]) => `${key} ${value}`).join(" · ")}</span><time>${heardAt ? `last message ${timeOf(heardAt)}` : "no message"}</time></footer>`;
}

/** A tile for each printer. Each is changed in place, so that its links can be used meanwhile. */
export class PrinterTiles {
  private readonly tiles = new Map<string, { printer: Printer; element: HTMLElement }>();

  update(news: FleetNews | null, isStale: boolean): void {
    const { tiles } = this;
    for (const printer of news?.printers ?? []) {
      const element =
        tiles.get(printer.machine)?.element ?? Object.assign(document.createElement("li"), { className: "tile" });
      tiles.set(printer.machine, { printer, element });
    }
    const machines = new Set(news?.machines ?? tiles.keys());
    for (const machine of tiles.keys()) if (!machines.has(machine)) tiles.delete(machine);

    const shown = [...tiles.values()].map(({ printer, element }) => ({
      printer: isStale ? vouchedFor(printer, false) : printer,
      element,
    }));
    shown.sort((a, b) => urgency(b.printer) - urgency(a.printer) || byName(a.printer.machine, b.printer.machine));
    for (const { printer, element } of shown) patch(element, tile(printer));
    arrange(
      find("#tiles"),
      shown.map(({ element }) => element),
    );
    this.tally(shown.map(({ printer }) => printer));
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
    const none = "No monitor has sent a status yet. If one is running, the broker's access list may hide it.";
    show("#tally", markup`${printers.length === 0 ? none : [count(printers.length, "printer"), ...parts].join(" · ")}`);
    document.title = [...parts, "Fleet", "alloyscope"].join(" · ");
  }
}
