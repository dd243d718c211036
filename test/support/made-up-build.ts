import { range } from "../../src/base/lists.js";
import { Random } from "../../src/base/random.js";
import type { Grade } from "../../src/dataset/dataset.js";
import type { Plan } from "../../src/plate/plan.js";
import type { MapCell, Qualification } from "../../src/verdict/qualification.js";
import type { LayerResult } from "../../src/verdict/verdict.js";
import { copperGrades } from "./made-up-results.js";

const TIME = "2027-03-04T09:15:00.000Z";

interface Story {
  height?: number;
  /** Fewer than `height` for a build that is still running. */
  recorded?: number;
  tracks?: number;
  grades?: Grade[];
  /** Layers that are a grade behind the plan. */
  wrong?: number[];
  /** Layers in which the microphone was dead. */
  deaf?: number[];
}

/** Equal shares of each grade, with a transition layer after each change. */
function planOf(height: number, grades: Grade[]): Plan {
  const share = Math.ceil(height / grades.length);
  const rows = grades.slice(0, Math.ceil(height / share)).flatMap(({ label, value }, index) => {
    const [from, to] = [index * share + 1, Math.min((index + 1) * share, height)];
    const row = {
      from,
      to,
      kind: "composition" as const,
      composition: label,
      value,
      tolerance: value === null ? null : 10,
    };
    if (index === 0 || from === to) return [row];
    return [
      { ...row, to: from, kind: "transition" as const, composition: "transition", value: null },
      { ...row, from: from + 1 },
    ];
  });
  return rows.map((row, index) => ({ ...row, row: index + 2 }));
}

export function madeUpBuild({
  height = 100,
  recorded = height,
  tracks = 55,
  grades = copperGrades,
  wrong = [],
  deaf = [],
}: Story = {}): Qualification {
  const random = new Random(height);
  const plan = planOf(height, grades);
  const layers = range(recorded).map((index): LayerResult => {
    const layer = index + 1;
    const row = plan.find(({ to }) => layer <= to);
    const due = Math.floor(index / Math.ceil(height / grades.length));
    const seen = grades[wrong.includes(layer) ? Math.abs(due - 1) : due];
    const blend = row.kind === "transition" ? 20 : 0;
    const value = seen.value === null ? null : seen.value - blend / 2 + random.normal(0, 1.3);
    const judged: LayerResult = {
      ...{ layer, planned: row.composition, label: seen.label, value, windows: tracks, unfamiliar: 0, tracks },
      ...{
        laserSeconds: 0.9,
        judgedSeconds: 0.7,
        faults: [],
        verdict: "pass",
        cause: "on-plan",
        reason: "As planned.",
      },
      allowed: value === null ? null : [grades[due].value - blend - 10, grades[due].value + 10],
      interval: value === null ? null : [value - 3.4, value + 3.4],
    };
    if (wrong.includes(layer))
      return {
        ...judged,
        verdict: "fail",
        cause: "off-plan",
        reason: `It reads as ${seen.label}, but the plan calls for ${row.composition}.`,
      };
    if (!deaf.includes(layer)) return judged;
    const reason = `The acoustic sensor gave no signal in ${tracks} of ${tracks} windows. Check its cable and its amplifier.`;
    return {
      ...judged,
      label: null,
      value: null,
      interval: null,
      verdict: "inconclusive",
      cause: "sensor-fault",
      reason,
    };
  });
  const cellOf = ({ verdict, label, value }: LayerResult): MapCell => {
    const onPlan = random.uniform() < (verdict === "pass" ? 0.96 : 0.05);
    return { state: verdict === "inconclusive" ? "unfamiliar" : onPlan ? "on-plan" : "off-plan", label, value };
  };
  const counts = {
    pass: recorded - wrong.length - deaf.length,
    fail: wrong.length,
    inconclusive: deaf.length,
    skipped: 0,
  };
  return {
    ...{ mode: "monitor", software: "0.1.0", planFile: "plan.csv", plan, digest: "9f2c41d7".repeat(8), started: TIME },
    finished: recorded < height ? null : TIME,
    meta: { part: "Heat sink HS-204", machine: "LPBF 2", "powder lot": "CuCrZr 26-114" },
    model: {
      ...{
        file: "cube.safetensors",
        sha256: "5be07a13".repeat(8),
        recipe: "fusion",
        seed: 1,
        grades,
        meta: { power: "200 W" },
      },
      ...{ trainWindows: 27_130, epochs: 40, shortestWindow: 500, knowsUnfamiliar: true },
      rig: {
        rate: 400_000,
        window: 5000,
        sensors: ["optical", "acoustic"].map((name, channel) => ({ name, channel })),
      },
      data: { fingerprint: "", sourceHashes: [], builds: 1, simulated: true },
      heldOut: {
        accuracy: 0.953,
        interval: [0.932, 0.969],
        windows: 5400,
        split: "layers",
        method: "Scored on whole layers that training never saw.",
      },
    },
    summary: {
      verdict: counts.fail > 0 ? "fail" : counts.pass < height ? "inconclusive" : "pass",
      reason: `Of ${height} planned layers, ${counts.pass} passed and ${counts.fail} failed.`,
      ...{ counts, plannedLayers: height, shareJudged: 0.7312 },
      drifts: [],
      powderChanges: plan.flatMap(({ kind, from }, index) => {
        const late = wrong.filter((layer) => layer > from && layer < from + 10).length;
        if (kind !== "transition" || from > recorded) return [];
        return [
          {
            before: plan[index - 1].composition,
            after: plan[index + 1].composition,
            planned: [from, from + 1],
            seenAt: from + 1 + late,
            late,
            message: "",
          },
        ];
      }),
      sensors: [
        { sensor: "optical", faults: [], layers: [] },
        {
          sensor: "acoustic",
          faults: deaf.length > 0 ? [{ kind: "dead", count: deaf.length * tracks }] : [],
          layers: deaf,
        },
      ],
      caveats: [
        { kind: "simulated", message: "The model was trained on simulated data.", blocksPass: false },
        { kind: "single-build", message: "The model was never checked on a second build.", blocksPass: false },
      ],
    },
    layers: layers.map((layer, index) => ({ ...layer, entry: index + 2, time: TIME })),
    map: layers.map((layer) => ({ layer: layer.layer, cells: range(Math.min(tracks, 100)).map(() => cellOf(layer)) })),
    reviews: [],
    measured: [],
    inputs: layers.map(({ layer }) => ({
      file: `build-7/layer_${String(layer).padStart(4, "0")}.wav`,
      sha256: "c3a90e6b".repeat(8),
    })),
    events: wrong.slice(0, 1).flatMap((layer) => [
      {
        kind: "alarm",
        alarm: { kind: "composition", layer, message: "The first 12 windows are off the plan." },
        entry: layer,
        time: TIME,
      },
      {
        kind: "operator",
        action: "acknowledge",
        operator: "day shift",
        note: "Hopper checked.",
        layer,
        alarm: layer,
        entry: layer + 1,
        time: TIME,
      },
    ]),
  };
}
