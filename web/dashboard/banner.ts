import { count, duration, formatNumber, listOf } from "../../src/base/wording.js";
import { type BuildFacts, isUnwatched, type SensorHealth, type Status } from "../../src/monitor/events.js";
import { allowanceOf } from "../../src/plate/plan.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";
import { find, show, timeOf } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { buildLook, MOMENTS, momentTone } from "../shared/looks.js";

const SENSOR_ICONS = { good: "pass", faulty: "fail", unknown: "skipped" } as const;
const VERDICTS = ["pass", "inconclusive", "fail"] as const;

function sensorChip({ name, state, fault }: SensorHealth): Markup {
  const words = fault
    ? fault.replace("-trigger", "").replace("unknown", "unfamiliar")
    : state === "good"
      ? "ok"
      : "no data";
  return markup`<li class="badge ${SENSOR_ICONS[state]}">${icon(SENSOR_ICONS[state])}<b>${name}</b> ${words}</li>`;
}

function position(status: Status, { plan }: BuildFacts): Markup {
  const { layer, lastLayer, isLayerCertain, verdict, counts, plannedLayers } = status;
  if (verdict)
    return markup`<small>Passed</small> <b>${formatNumber(counts.pass)}</b> <small>of ${count(plannedLayers, "planned layer")}</small>`;
  const allowance = allowanceOf(plan, layer);
  const planned = allowance?.wanted && ` · plan ${allowance.wanted}`;
  return markup`<small>Layer</small> <b>${layer}${!isLayerCertain && "?"}</b> <small>${allowance ? markup`of ${lastLayer}${planned}` : "not in the plan"}</small>`;
}

/** Shows the build's standing, and under it the moment. `staleFor` is the seconds since that was received, if too many. */
export function showStatus(status: Status, facts: BuildFacts, staleFor: number | null): void {
  const { state, counts, time, unacknowledged } = status;
  // The verdict of an ended build holds for good. Anything else may have changed meanwhile.
  const isStale = staleFor !== null && state !== "ended";
  const isOffline = isStale && state !== "stopped";
  const now = isOffline ? "offline" : state;
  const isUnknown =
    !status.verdict && (status.standing === "can-pass" || status.isCaveatOnly) && isUnwatched(now, status.sensors);
  const [build, moment] = [buildLook(now, isUnknown ? { isRejected: status.isRejected } : status), MOMENTS[now]];
  const rejection =
    status.isRejected &&
    `A review has rejected ${listOf(
      facts.rejected.map((part) => part ?? "this build"),
      3,
    )}. `;
  const reason = isUnknown ? "No layer was held back so far, but none is being scored now." : status.reason;
  const message = isOffline
    ? `Nothing has come from the monitor since ${timeOf(time)}, when it said “${MOMENTS[state].words}”. This page is out of date.`
    : state !== "ended"
      ? status.message
      : `${unacknowledged > 0 ? `${count(unacknowledged, "alarm is", "alarms are")} still open. ` : ""}The report is in ${facts.out}.`;

  document.title = `${build.words} · ${moment.words} · ${facts.machine} · alloyscope`;
  document.body.classList.toggle("is-stale", isStale);
  find("#standing").className = build.tone;
  find("#moment").className = momentTone(build, moment);
  show("#headline", markup`${icon(build.icon)}<div><h2>${build.words}</h2><p>${rejection}${reason}</p></div>`);
  show("#moment", markup`<h3>${icon(moment.icon)}${moment.words}</h3><p>${message}</p>`);
  show("#position", position(status, facts));
  show("#notice", markup`${status.troubles.join(" ")}`);
  const gone = state === "ended" ? "The monitor has closed" : `Stale for ${duration(Math.round(staleFor ?? 0))}`;
  show(
    "#link",
    staleFor === null ? markup`<span class="dot"></span>Live · ${facts.source} · ${timeOf(time)}` : markup`${gone}`,
  );
  show(
    "#counts",
    markup`${VERDICTS.map((each) => markup`<li class="${counts[each] > 0 ? each : "skipped"}">${icon(each)}<b>${formatNumber(counts[each])}</b> ${each}</li>`)}${status.waiting > 0 && markup`<li class="skipped">${icon("skipped")}<b>${formatNumber(status.waiting)}</b> waiting</li>`}`,
  );
  show(
    "#changes",
    markup`${status.sensorChanges.flatMap(({ hasChanged, message }) => (hasChanged ? message : [])).join(" ")}`,
  );
  show("#sensors", markup`${status.sensors.map(sensorChip)}`);

  find("#pause").dataset.action = status.isPaused ? "resume" : "pause";
  show("#pause", markup`${status.isPaused ? "Resume" : "Pause"}`);
  const isGone = staleFor !== null || state === "stopped";
  for (const button of document.querySelectorAll<HTMLButtonElement>("[data-action], [data-acknowledge]"))
    button.disabled = isGone || (state === "ended" && button.dataset.action !== undefined);
}
