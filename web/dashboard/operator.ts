import { batches } from "../../src/base/lists.js";
import { count } from "../../src/base/wording.js";
import type { Action } from "../../src/monitor/actions.js";
import type { BuildFacts, Status } from "../../src/monitor/events.js";
import { markup } from "../../src/report/kit/markup.js";
import { find, onPress, show } from "../shared/dom.js";
import { ask, Refusal } from "../shared/follow.js";
import type { AlarmEvent, BuildHistory } from "./history.js";

const NAME_KEY = "alloyscope-operator";
const ALARMS_A_REQUEST = 200;
/** The page waits so long for an answer, and the monitor refuses an action that reaches it any later. */
const PATIENCE_SECONDS = 6;
const QUESTIONS: Record<Action["action"], [title: string, explanation: string]> = {
  pause: [
    "Pause",
    "For a change of powder. Silence raises no alarm until you resume. The machine is not paused by this.",
  ],
  resume: ["Resume", "Silence raises an alarm again."],
  "set-layer": ["Set layer", "Read it from the machine: the layer that is being printed, or else the next one."],
  end: ["End build", "No more layers will be judged. If a planned layer has no verdict, the build cannot pass."],
  acknowledge: ["Acknowledge", "Your name and note go into the record. No verdict changes."],
};

/** Why a number that is far from the monitor's own count may be a slip. A break in the stream costs a layer or so. */
function slipWarning(wanted: number, { layer }: Status): string {
  if (!(Math.abs(wanted - layer) > 1)) return "";
  const outcome =
    wanted < layer
      ? `From layer ${wanted} on, layers would be judged again, and the worse verdict of each would stay for good.`
      : `Layers ${layer} to ${wanted - 1} would get no verdict, so the build could not pass.`;
  return `The monitor has counted to layer ${layer}. ${outcome}`;
}

/** Asks for the operator's name and note before each action. */
export function wireActions(history: BuildHistory, { plan }: BuildFacts, latest: () => Status): void {
  const [dialog, form] = [find<HTMLDialogElement>("#action-dialog"), find<HTMLFormElement>("#action-dialog form")];
  const [layer, operator, note, sure] = ["layer", "operator", "note", "sure"].map((name) =>
    find<HTMLInputElement>(`[name=${name}]`),
  );
  const buttons = ["#cancel", "#confirm"].map((id) => find<HTMLButtonElement>(id));
  [layer.min, layer.max] = [String(plan[0].from), String(latest().lastLayer)];
  let asked: { action: Action["action"]; alarms: AlarmEvent[] };
  let isSending = false;

  function warnOfSlip(): void {
    const warning = slipWarning(layer.valueAsNumber, latest());
    show("#slip-text", markup`${warning}`);
    find("#slip").hidden = sure.disabled = warning === "";
    sure.checked = false;
  }

  function open(action: Action["action"], alarms: AlarmEvent[] = []): void {
    asked = { action, alarms };
    const [title, explanation] = QUESTIONS[action];
    const subject = alarms.length === 1 ? alarms[0].message : alarms.length > 1 && count(alarms.length, "alarm");
    show(
      "#question",
      markup`<h2>${title}</h2>${subject && markup`<blockquote>${subject}</blockquote>`}<p>${explanation}</p>`,
    );
    show("#confirm", markup`${title}`);
    show("#complaint", markup``);
    find("#layer-field").hidden = layer.disabled = action !== "set-layer";
    // No guess is offered. The count is set because it cannot be trusted, and a guess would be accepted unread.
    [layer.value, operator.value, note.value] = ["", localStorage.getItem(NAME_KEY) ?? "", ""];
    warnOfSlip();
    dialog.showModal();
    if (layer.disabled && operator.value) note.focus();
  }

  async function send(details: object): Promise<void> {
    const expires = new Date(Date.parse(latest().time) + 1000 * PATIENCE_SECONDS).toISOString();
    const action = { action: asked.action, operator: operator.value, note: note.value || undefined, expires };
    const body = JSON.stringify({ ...action, ...details });
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    await ask("api/actions", request, PATIENCE_SECONDS);
  }

  async function confirm(): Promise<void> {
    localStorage.setItem(NAME_KEY, operator.value.trim());
    if (asked.action !== "acknowledge") return send({ layer: layer.disabled ? undefined : layer.valueAsNumber });
    for (const some of batches(asked.alarms, ALARMS_A_REQUEST)) await send({ alarm: some.map(({ entry }) => entry) });
  }

  /** What is on its way can be neither sent again nor called back. */
  function setSending(value: boolean): void {
    isSending = value;
    for (const button of buttons) button.disabled = value;
  }

  onPress("action", (action) => open(action as Action["action"]));
  onPress("acknowledge", (which) =>
    open("acknowledge", which === "all" ? history.openAlarms : history.alarms.filter(({ entry }) => entry === +which)),
  );
  layer.addEventListener("input", warnOfSlip);
  find("#cancel").addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => isSending && event.preventDefault());
  dialog.addEventListener("cancel", (event) => isSending && event.preventDefault());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSending || !dialog.open) return;
    setSending(true);
    try {
      await confirm();
      dialog.close();
    } catch (error) {
      const unanswered =
        "The monitor did not answer. Check the log to see whether this was done. If not, try again: it will not be done later.";
      show("#complaint", markup`${error instanceof Refusal ? error.message : unanswered}`);
    }
    setSending(false);
  });
}
