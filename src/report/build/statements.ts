import { groupBy } from "../../base/lists.js";
import { spellingKey } from "../../base/read-table.js";
import { sum } from "../../base/statistics.js";
import { count, formatNumber, hertz, listOf, percent } from "../../base/wording.js";
import { NO_PART } from "../../plate/plate-plan.js";
import type { Agreement } from "../../record/agreement.js";
import { type DecidedPart, type Decision, type Disposition, hasConcession } from "../../record/disposition.js";
import { zoneOf } from "../../verdict/bodies.js";
import { layerList } from "../../verdict/build-summary.js";
import type { BuildSummary, DetectionLimit, PartSummary, Qualification } from "../../verdict/qualification.js";
import { spanOf } from "../../verdict/shown-value.js";
import type { LayerResult } from "../../verdict/verdict.js";
import { percentRange } from "../kit/page.js";
import { STATES, type State } from "./words.js";

export type Fact = [name: string, value: string];

const MOST_PARTS = 8;

export const SCOPE =
  "The verdict rests on process signals, and is no substitute for material testing. It says nothing of pores, cracks, bonding or strength. A change of the process or the sensors that looks just like another composition cannot be seen.";

/** The key of `--meta` that has the first of these names, however the user spelled it. */
export function metaKey({ meta }: Qualification, ...names: string[]): string | undefined {
  const keys = Object.keys(meta).filter((key) => meta[key] !== "");
  return names.flatMap((name) => keys.filter((key) => spellingKey(key).replace(/[-_]/g, "") === name))[0];
}

export function titleOf(build: Qualification): string {
  return build.meta[metaKey(build, "part", "build") ?? ""] ?? `Build judged on ${build.started.slice(0, 10)}`;
}

/** Rounds down, so that only the whole reads as 100 %. */
export function shareOf(share: number): string {
  return percent(Math.floor(1000 * share + 1e-6) / 1000);
}

export function limitMessage({ message }: DetectionLimit, unit: string | null | undefined): string {
  return message.replace(/(?= off the plan)/, () => (unit ? ` ${unit}` : ""));
}

/** The least fault that a pass rules out. */
export function limitText({ summary: { detectionLimit, counts }, model: { unit }, finished }: Qualification): string {
  if (finished === null) return "It is worked out when the build ends.";
  if (detectionLimit === undefined) return "The release that judged this build stated none.";
  if (detectionLimit === null) return "None, as no layer's composition was measured.";
  const message = limitMessage(detectionLimit, unit);
  const isPartial = counts.pass > 0 && counts.fail + counts.inconclusive > 0;
  return isPartial ? `${message} This holds for the layers that passed.` : message;
}

function placesOf(layers: readonly LayerResult[]): string {
  const places = [...groupBy(layers, zoneOf)].map(
    ([part, own]) => `${layerList(own.map(({ layer }) => layer))}${part === undefined ? "" : ` of ${part}`}`,
  );
  return listOf(places, MOST_PARTS);
}

/** Which of these layers passed only together with their neighbours. Empty if none did. */
export function rangeText(layers: readonly LayerResult[]): string {
  const pooled = layers.filter(({ verdict, pooled }) => verdict === "pass" && pooled);
  if (pooled.length === 0) return "";
  const widest = pooled.reduce((most, { pooled }) => Math.max(most, pooled ? pooled.to - pooled.from + 1 : 0), 0);
  return (
    `The pass of ${placesOf(pooled)} holds only for the mean of a range of up to ${count(widest, "layer")}. ` +
    `By itself, ${pooled.length === 1 ? "it" : "each"} had too uncertain a reading to pass.`
  );
}

/** What was only compared with a reference. Empty if nothing was. */
export function referenceText(layers: readonly LayerResult[]): string {
  const passed = layers.filter(({ verdict }) => verdict === "pass");
  const unmeasured = sum(
    passed.map(({ laserSeconds, measuredSeconds = laserSeconds }) => laserSeconds - measuredSeconds),
  );
  if (unmeasured === 0) return "";
  const share = percent(unmeasured / sum(passed.map(({ laserSeconds }) => laserSeconds)));
  const whole = placesOf(passed.filter(({ cause }) => cause === "matches-reference"));
  return (
    `Of the laser time in layers that passed, ${share} was only compared with a reference${whole && `, which is all of ${whole}`}. ` +
    "Its composition was not measured, and the detection limit does not hold for it."
  );
}

/** The layers that the plan leaves unjudged. Empty if there are none. */
export function skippedText(parts: readonly DecidedPart[]): string {
  const skipped = resultsIn(parts).filter(({ planned }) => planned === "skip");
  return skipped.length === 0 ? "" : `The plan skips ${placesOf(skipped)}. Nothing is known of the composition there.`;
}

/** Where the bodies of these parts meet. */
export function interfaceTexts(parts: readonly DecidedPart[]): string[] {
  return parts.flatMap(({ build }) => (build.summary as PartSummary).interfaces?.map(({ message }) => message) ?? []);
}

/** The verdicts of these parts. */
export function resultsIn(parts: readonly DecidedPart[]): LayerResult[] {
  return parts.flatMap(({ layers }) => layers.flatMap(({ result }) => result ?? []));
}

/** What was estimated of the sensors that have changed. */
export function changeTexts({ sensorChanges = [] }: Pick<BuildSummary, "sensorChanges">): string[] {
  return sensorChanges.filter(({ hasChanged }) => hasChanged).map(({ message }) => message);
}

export function dispositionState(parts: readonly DecidedPart[], disposition: Disposition): State {
  const { word, tone } = STATES[disposition];
  if (disposition === "open") return { word: `${word}, not released`, tone };
  return { word: disposition === "released" && hasConcession(parts) ? `${word} by concession` : word, tone };
}

/** Why these parts have this disposition. */
export function dispositionText(build: Qualification, parts: readonly DecidedPart[], disposition: Disposition): string {
  const having = (wanted: Decision): string => {
    const those = <Item extends { decision: Decision | null }>(of: (part: DecidedPart) => Item[]): Item[] =>
      parts.flatMap((part) => of(part).filter(({ decision }) => decision === wanted));
    const decided = parts.map(({ layers }) =>
      layers.flatMap(({ layer, decision }) => (decision === wanted ? layer : [])),
    );
    // A layer counts once, as it does in the verdict, however many parts and bodies have it.
    const [layers, among] = [new Set(decided.flat()).size, decided.filter((own) => own.length > 0).length];
    // Where the laser time in no part is among the parts, its layers are counted already.
    const strays = parts.some(({ part }) => part === NO_PART) ? [] : those((part) => part.strays);
    const kinds = [...new Set(those((part) => part.caveats).map(({ kind }) => `"${kind}"`))];
    const subjects = [
      layers > 0 && `${count(layers, "layer")}${parts.length > 1 ? `, in ${count(among, "part")}` : ""}`,
      strays.length > 0 && `laser time in ${layerList(strays.map(({ layer }) => layer))} that belongs to no part`,
      kinds.length > 0 && `the ${kinds.length > 1 ? "caveats" : "caveat"} ${listOf(kinds)}`,
    ];
    return subjects.filter(Boolean).join(", and ");
  };
  const sentences = [
    build.finished === null && "A build that has not ended cannot be released.",
    having("rejected") && `Rejected on review: ${having("rejected")}.`,
    having("open") && `Awaiting review: ${having("open")}.`,
    having("accepted") && `Accepted on review: ${having("accepted")}.`,
    having("concession") && `Accepted on evidence, as a concession: ${having("concession")}.`,
  ];
  const isReviewed = build.reviews.some((review) => parts.some(({ part }) => (review.part ?? part) === part));
  const passed = isReviewed
    ? "Every planned layer passed, and no rejection stands."
    : "Every planned layer passed, so no review is needed.";
  const plain = disposition === "released" ? passed : "No review can release it.";
  return sentences.filter(Boolean).join(" ") || plain;
}

export function agreementText(
  { points, compared, bias, coverage, uncertainty, leftOut }: Agreement,
  unit = "",
): string {
  const beyond =
    leftOut > 0 ? `${count(leftOut, "row")} of the measurements lay beyond the layers, and got no comparison.` : "";
  if (bias === null) return `No measurement lies in a layer with a reading. ${beyond}`.trim();
  const side = `${`${Number(Math.abs(bias).toPrecision(2))} ${unit}`.trim()} ${bias < 0 ? "below" : "above"}`;
  return [
    `On average the readings lie ${side} ${count(compared, "measurement")} of the finished part (bias).`,
    coverage !== null && `${percent(coverage, 0)} of these lie within their layer's 95 % interval (coverage).`,
    uncertainty === null
      ? "No uncertainty was given for the measurements."
      : `The measurements are uncertain by up to ${`± ${formatNumber(uncertainty)} ${unit}`.trim()}, which the coverage allows for.`,
    compared < points && `For ${formatNumber(points - compared)} more, the layer has no reading.`,
    beyond,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Empty unless the finished part is off plan where no verdict said so. */
export function contradictionText(agreement: Agreement | null): string {
  const found = agreement?.contradictions ?? [];
  const places = new Set(found.map(({ part, layer }) => `${layer}${part === null ? "" : ` of ${part}`}`));
  const layers = new Set(found.map(({ layer }) => layer)).size;
  if (layers === 0) return "";
  return `The finished part was measured outside the tolerance in ${count(layers, "layer")} that did not fail: ${listOf([...places])}.`;
}

function accuracyOf({ model: { heldOut, data } }: Qualification): string {
  if (!heldOut) return "Not measured: nothing was held out of training.";
  const { accuracy, interval, windows, split, method } = heldOut;
  const labels = `${data.simulated ? ", simulated" : ""}${split === "random" ? ", optimistic" : ""}`;
  return `${percent(accuracy)}${labels} (95 % interval ${percentRange(interval)}) on ${count(windows, "window")}. ${method}`;
}

/** The model, and what it was calibrated on. */
export function modelFacts(build: Qualification): Fact[] {
  const { file, sha256, recipe, seed, grades, unit, rig, data, trainWindows, meta, adaptation } = build.model;
  const builds = count(data.builds, data.simulated ? "simulated build" : "build");
  const labels = grades.map(({ label }) => label);
  const values = unit ? ` (${spanOf(grades.map(({ value }) => value as number))} ${unit})` : "";
  const sensors = listOf(rig.sensors.map(({ name }) => name));
  return [
    ["Model", file],
    ["SHA-256", sha256],
    [
      "Calibration",
      `Trained by the recipe "${recipe}", with seed ${seed}, on ${count(trainWindows, "window")} of ${builds}`,
    ],
    ...(adaptation ? [["Adapted from", adaptation.parent] as Fact] : []),
    ...Object.entries(meta).map(([key, value]): Fact => [`Calibrated with ${key}`, value]),
    ["Grades", listOf(labels, 40) + values],
    ["Held-out accuracy", accuracyOf(build)],
    ["Rig", `${sensors} at ${hertz(rig.rate)}, in windows of ${count(rig.window, "sample")}`],
  ];
}
