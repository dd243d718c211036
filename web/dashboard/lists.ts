import { type Markup, markup } from "../../src/report/kit/markup.js";
import { zoneOf } from "../../src/verdict/bodies.js";
import { find, show, timeOf } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { Pager } from "../shared/pager.js";
import type { AlarmEvent, BuildHistory, LogEvent } from "./history.js";

const ROWS_A_PAGE = 10;
const DEEDS = {
  pause: "paused at",
  resume: "resumed at",
  "set-layer": "set",
  end: "ended the build at",
  acknowledge: "",
};

function alarmRow(alarm: AlarmEvent, history: BuildHistory): Markup {
  const [{ entry, time, kind, layer, message, windows }, part] = [alarm, zoneOf(alarm)];
  const answers = history.acknowledgements.get(entry) ?? [];
  const isOpen = answers.length === 0;
  const site = markup`data-site="${JSON.stringify({ part, layer })}"`;
  const where = layer !== null && markup`, <button id="alarm-${entry}" class="plain" ${site}>layer ${layer}</button>`;
  return markup`<li class="alarm ${isOpen && "open"}">${icon(isOpen ? "alarm" : "pass")}
    <div><h3><span>${kind}${where}</span><time>${timeOf(time)}</time></h3><p>${message}</p>
    ${answers.map(({ operator, time, note }) => markup`<p class="answer">Acknowledged by ${operator}, ${timeOf(time)}${note && markup`: <q>${note}</q>`}</p>`)}
    <p class="buttons"><button id="acknowledge-${entry}" class="${!isOpen && "plain"}" data-acknowledge="${entry}">${isOpen ? "Acknowledge" : "Add a note"}</button>${
      layer !== null &&
      history.hasSignals(layer) &&
      markup`<button id="signals-${entry}" class="${!isOpen && "plain"}" data-excerpt="${layer} ${windows ?? ""}" ${site}>Signals</button>`
    }</p></div></li>`;
}

function logText(event: LogEvent): Markup {
  if (event.event === "caveat") return markup`<b>Caveat.</b> ${event.message}`;
  if (event.event === "resumed") return markup`The monitor was restarted.`;
  if (event.event === "finish") return markup`<b>Verdict: ${event.verdict}.</b> ${event.reason}`;
  return markup`<b>${event.operator}</b> ${DEEDS[event.action]} layer ${event.layer}${event.note && markup`: <q>${event.note}</q>`}`;
}

function list(rows: Markup[], whenEmpty: string): Markup {
  return rows.length > 0 ? markup`${rows}` : markup`<li class="empty">${whenEmpty}</li>`;
}

/** The alarms, open ones first, and the log. Both begin with the newest. */
export class Lists {
  private readonly alarms = new Pager("alarms", ROWS_A_PAGE, () => this.update());
  private readonly log = new Pager("log", ROWS_A_PAGE, () => this.update());

  constructor(private readonly history: BuildHistory) {}

  update(): void {
    const { history } = this;
    const open = history.openAlarms;
    const closed = history.alarms.filter(({ entry }) => history.acknowledgements.has(entry));
    const alarms = this.alarms.of([...closed, ...open].reverse()).map((alarm) => alarmRow(alarm, history));
    show("#alarms", list(alarms, "No alarms."));
    find("#acknowledge-all").hidden = open.length === 0;
    show("#acknowledge-all", markup`Acknowledge ${open.length > 1 ? `all ${open.length}` : "the alarm"}`);
    const log = this.log
      .of(history.log.toReversed())
      .map((event) => markup`<li><time>${timeOf(event.time)}</time><p>${logText(event)}</p></li>`);
    show("#log", list(log, "Nothing yet."));
  }
}
