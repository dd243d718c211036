import { type Cell, csvLine } from "../../base/write-csv.js";
import { type DecidedLayer, signOff } from "../../record/disposition.js";
import type { Qualification, Stamped } from "../../verdict/qualification.js";
import type { LayerResult } from "../../verdict/verdict.js";

const rounded = (value: number | null | undefined): Cell =>
  typeof value === "number" ? Number(value.toPrecision(6)) : null;

const COLUMNS: Record<string, (layer: Stamped<LayerResult>) => Cell> = {
  layer: ({ layer }) => layer,
  planned: ({ planned }) => planned,
  label: ({ label }) => label,
  value: ({ value }) => rounded(value),
  low: ({ interval }) => rounded(interval?.[0]),
  high: ({ interval }) => rounded(interval?.[1]),
  windows: ({ windows }) => windows,
  verdict: ({ verdict }) => verdict,
  reason: ({ reason }) => reason,
  cause: ({ cause }) => cause,
  allowed_low: ({ allowed }) => rounded(allowed?.[0]),
  allowed_high: ({ allowed }) => rounded(allowed?.[1]),
  unfamiliar: ({ unfamiliar }) => unfamiliar,
  tracks: ({ tracks }) => tracks,
  laser_seconds: ({ laserSeconds }) => rounded(laserSeconds),
  judged_seconds: ({ judgedSeconds }) => rounded(judgedSeconds),
  time: ({ time }) => time,
};

const RANGE_COLUMNS = ["pooled_from", "pooled_to", "pooled_value", "pooled_low", "pooled_high"];
const rangeCells = ({ pooled }: LayerResult): Cell[] =>
  [pooled?.from, pooled?.to, pooled?.value, pooled?.interval?.[0], pooled?.interval?.[1]].map(rounded);

/** Every release writes these, first and in this order. */
export const RELEASED_COLUMNS: string[] = Object.keys(COLUMNS);

/** One row for each verdict; on a plate, part by part. A large plate's are too many to copy into one text. */
export function* layersCsvPieces(build: Qualification): Iterable<string> {
  const cells = Object.values(COLUMNS);
  const lineOf = ({ result, decision, review }: DecidedLayer, part: string | null): string =>
    result
      ? csvLine([
          ...cells.map((cellOf) => cellOf(result)),
          part,
          result.height,
          build.model.unit,
          decision,
          review?.by,
          ...rangeCells(result),
          result.body,
        ])
      : "";
  yield csvLine([
    ...RELEASED_COLUMNS,
    "part",
    "height_mm",
    "unit",
    "disposition",
    "reviewed_by",
    ...RANGE_COLUMNS,
    "body",
  ]);
  for (const { part, layers } of signOff(build).parts) yield layers.map((layer) => lineOf(layer, part)).join("");
}

export function layersCsv(build: Qualification): string {
  return [...layersCsvPieces(build)].join("");
}
