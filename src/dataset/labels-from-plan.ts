import { statSync } from "node:fs";
import { InputError } from "../base/errors.js";
import { groupBy, range } from "../base/lists.js";
import { readTable } from "../base/read-table.js";
import { count, listOf } from "../base/wording.js";
import { locatorOf, type Plate } from "../plate/open-plate.js";
import { clipPlan, type Plan, type PlanRow, planRowOf } from "../plate/plan.js";
import { outlineOf, planOfPart } from "../plate/plate-plan.js";
import { unitOfLabels } from "../plate/units.js";
import type { Wiring } from "../signal/rig.js";
import { type BuildFiles, findBuildFiles, type LayerNumbering } from "./layer-files.js";
import { gradesOf, type Listing, type SetAside, type TrackLabel } from "./listing.js";
import { type GradeIn, PartLabeller } from "./part-labeller.js";

/** Why a row gives no label, if it gives none. */
function refusalOf(row: PlanRow | undefined): string | undefined {
  if (!row) return "the plan does not cover it";
  if (row.kind !== "composition") return row.kind === "skip" ? "the plan skips it" : "the plan calls it a transition";
  return row.toValue === undefined ? undefined : "it lies on a ramp of the plan";
}

/** The label of each of these layers, or null where no part has a composition. On a plate, it holds only the layer. */
function labelLayers(
  path: string,
  plate: Plate,
  layers: readonly number[],
): Omit<Listing, "recordings"> & { labels: (TrackLabel | null)[] } {
  const known = plate.parts?.parts ?? [];
  const plans = new Map<string, Plan>(known.map(({ part }) => [part, planOfPart(plate.plans, part)]));
  const rowOf = (part: string, layer: number): PlanRow | undefined =>
    planRowOf(plans.get(part) ?? plate.plans.common, layer);
  const partsIn = (layer: number): string[] => [...(plate.scan?.lengthsIn(layer) ?? plans).keys()];
  const rows = layers.map((layer) => (known.length > 0 ? partsIn(layer) : [""]).map((part) => rowOf(part, layer)));
  const usable = rows.map((inLayer) => inLayer.flatMap((row) => (row && !refusalOf(row) ? row.composition : [])));
  const compositions = [...new Set(usable.flat())];
  if (compositions.length === 0)
    throw new InputError(`${path} gives a composition to none of the recorded layers.\nCheck --first-layer.`);
  const { grades, indices } = gradesOf(
    path,
    compositions.map((label) => ({ label, value: null })),
  );
  const gradeOf = new Map(compositions.map((composition, index) => [composition, indices[index]]));

  const labels = usable.map(([first], index) =>
    first === undefined
      ? null
      : {
          grade: gradeOf.get(first) as number,
          build: null,
          layer: layers[index],
          group: null,
          parameters: rows[index][0]?.parameters,
        },
  );
  const unlabelled = rows.filter((_, index) => !labels[index]);
  const setAside = [...groupBy(unlabelled, ([row]) => refusalOf(row) as string)].map(
    ([reason, { length }]): SetAside => ({ what: "layer", count: length, reason }),
  );
  const unit = unitOfLabels(path, readTable(path, { kind: "plan", required: ["composition"] }), ["composition"]);
  const gradeIn = (part: string, layer: number): ReturnType<GradeIn> => {
    const row = rowOf(part, layer);
    const grade =
      refusalOf(row) ?? gradeOf.get(row?.composition ?? "") ?? "the scan path has nothing of its part there";
    return typeof grade === "string" ? grade : { grade, parameters: row?.parameters };
  };
  // Islands have no rows of their own, so their layers' labels hold for them.
  const byPart: Listing["byPart"] = (rig) =>
    new PartLabeller(locatorOf(plate, rig), gradeIn, rig.rate, plate.plans.own.length > 0);
  return { grades, unit, labels, setAside, ...(known.length > 0 && { byPart }) };
}

/** Folders that hold the same layers are builds of one plan. Otherwise all sources together are one build. */
function buildsIn(
  sources: readonly string[],
  numbering: LayerNumbering,
  rig: Wiring,
): { name: string | null; build: BuildFiles }[] {
  const areFolders = sources.length > 1 && sources.every((source) => statSync(source).isDirectory());
  const builds = areFolders ? sources.map((name) => ({ name, build: findBuildFiles([name], numbering, rig) })) : [];
  const layers = builds.flatMap(({ build }) => (build.kind === "layers" ? build.files.map(({ layer }) => layer) : NaN));
  return new Set(layers).size < layers.length
    ? builds
    : [{ name: null, build: findBuildFiles(sources, numbering, rig) }];
}

/** Lists the layer files or the one long recording of each build, with the labels that the plan at `path` gives. */
export function listPlannedBuilds(
  sources: readonly string[],
  path: string,
  plate: Plate,
  numbering: LayerNumbering,
  rig: Wiring,
): Listing {
  const plan = clipPlan(outlineOf(plate.plans), 0, plate.scan?.lastLayer ?? Infinity);
  const first = numbering.firstLayer ?? plan[0]?.from ?? 1;
  const builds = buildsIn(sources, numbering, rig).map(({ name, build }) => {
    const all = (): number[] => range(Math.max((plan.at(-1)?.to ?? 0) - first + 1, 0)).map((index) => first + index);
    return { name, build, layers: build.kind === "layers" ? build.files.map(({ layer }) => layer) : all() };
  });
  const { labels, ...rest } = labelLayers(
    path,
    plate,
    builds.flatMap(({ layers }) => layers),
  );
  const recordings = builds.flatMap(({ name, build, layers }): Listing["recordings"] => {
    const own = labels.splice(0, layers.length).map((label) => label && { ...label, build: name });
    if (build.kind === "continuous") return [{ file: build.file, firstLayer: first, layers: own }];
    const recorded = new Set(layers);
    const missing = plan
      .flatMap(({ kind, from, to }) =>
        kind === "composition" ? range(to - from + 1).map((index) => from + index) : [],
      )
      .filter((layer) => !recorded.has(layer));
    if (missing.length > 0)
      numbering.onWarning?.(
        `${path} plans ${count(missing.length, "layer")} with no recording${name ? ` in ${name}` : ""}: ${listOf(missing)}.`,
      );
    return build.files.flatMap(({ file }, index) => (own[index] ? { file, labels: [{ label: own[index] }] } : []));
  });
  return { ...rest, recordings };
}
