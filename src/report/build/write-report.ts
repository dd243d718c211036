import { basename } from "node:path";
import { groupBy } from "../../base/lists.js";
import { rewriteFiles } from "../../base/output.js";
import { type Agreement, agreementOf } from "../../record/agreement.js";
import { type DecidedPart, type Decision, type Disposition, signOff } from "../../record/disposition.js";
import { placeOf, type RecordPlace } from "../../record/locate.js";
import type { BodySummary, BuildSummary, PartSummary, Qualification } from "../../verdict/qualification.js";
import type { LayerResult } from "../../verdict/verdict.js";
import { sceneOf } from "../plate/plate-section.js";
import { pointsVtk } from "../plate/points-vtk.js";
import { layersCsvPieces } from "./layers-csv.js";
import { dispositionText } from "./statements.js";

/** `disposition` is left out where a layer needs none. On a plate, only the layers of parts have one. */
export type ReviewedLayer = LayerResult & { disposition?: Decision };

export interface PartResult extends PartSummary {
  /** Of a part with bodies, the worst of theirs. */
  layers: ReviewedLayer[];
  bodies?: (BodySummary & { layers: ReviewedLayer[] })[];
  disposition: Disposition;
}

/** The verdict on a build, and where its files are. */
export interface BuildResult extends BuildSummary {
  /** In the order of their numbers, without those that the plan skips. */
  layers: ReviewedLayer[];
  parts?: PartResult[];
  /** What reviews have made of the verdict, which they never change. */
  disposition: Disposition;
  /** The same in sentences. */
  dispositionReason: string;
  /** Of the composition, where the model has one. */
  unit: string | null;
  /** How the readings compare with measurements of the finished part, if there are any. */
  measured: Agreement | null;
  /** The last hash of the record's chain. Kept apart from the record, it proves that the record is unchanged. */
  digest: string;
  files: { record: string; report: string; layers: string; points?: string };
}

const asPlace = (where: string | RecordPlace): RecordPlace => (typeof where === "string" ? placeOf(where) : where);

function layersOf(layers: readonly Pick<DecidedPart["layers"][number], "result" | "decision">[]): ReviewedLayer[] {
  return layers.flatMap(({ result, decision }) => {
    if (!result || result.verdict === "skipped") return [];
    const { entry: _, time: __, ...layer } = result;
    return decision ? { ...layer, disposition: decision } : layer;
  });
}

const GRAVITY: (Decision | null)[] = [null, "accepted", "concession", "open", "rejected"];

function partResult({ part, build, layers, bodies, disposition }: DecidedPart): PartResult {
  const { bodies: _, ...summary } = build.summary as PartSummary;
  const whole = { ...summary, part: part as string, disposition };
  if (!bodies) return { ...whole, layers: layersOf(layers) };
  const byLayer = groupBy(layers, ({ layer }) => layer);
  const decisionOn = (layer: number): Decision | null =>
    GRAVITY.findLast((wanted) => byLayer.get(layer)?.some(({ decision }) => decision === wanted)) ?? null;
  return {
    ...whole,
    layers: layersOf(build.layers.map((result) => ({ result, decision: decisionOn(result.layer) }))),
    bodies: bodies.map((own) => ({ ...own.build.summary, body: own.body, layers: layersOf(own.layers) })),
  };
}

/** `where` is the record's folder, or its files. */
export function resultOf(where: string | RecordPlace, build: Qualification): BuildResult {
  const { folder: _, points, ...always } = asPlace(where);
  const files = sceneOf(build) ? { ...always, points } : always;
  const { disposition, parts } = signOff(build);
  const { parts: __, ...summary } = build.summary;
  const isPlate = parts[0].part !== null;
  return {
    ...summary,
    layers: layersOf(isPlate ? build.layers.map((result) => ({ result, decision: null })) : parts[0].layers),
    ...(isPlate && { parts: parts.map(partResult) }),
    disposition,
    dispositionReason: dispositionText(build, parts, disposition),
    unit: build.model.unit ?? null,
    measured: agreementOf(parts),
    digest: build.digest,
    files,
  };
}

/** Writes report.html, layers.csv and, of a plate, points.vtk. */
export async function writeReport(
  where: string | RecordPlace,
  build: Qualification,
  onWarning?: (message: string) => void,
): Promise<void> {
  const { folder, report, layers, points } = asPlace(where);
  const { qualificationHtml } = await import("./qualification-report.js");
  const [html, vtk] = [qualificationHtml(build), pointsVtk(build)];
  rewriteFiles(
    folder,
    {
      [basename(report)]: () => [html],
      [basename(layers)]: () => layersCsvPieces(build),
      ...(vtk && { [basename(points)]: () => [vtk] }),
    },
    onWarning,
  );
}
