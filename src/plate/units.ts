import { InputError } from "../base/errors.js";
import { spellingKey, type TableRow } from "../base/read-table.js";

/** A per cent of weight, of atoms and of volume are three compositions. */
const BASES = { "wt %": /wt|weight|mass|gew|w\/w/, "at %": /\bat\b|atom|mol/, "vol %": /vol|v\/v/ };
const IN_CELL = /(wt|at|vol)\.?[\s-]*%\s*$/i;
const RELATIVE = /\brel|\bof\b/i;

function basisOf(unit = ""): string | undefined {
  return Object.entries(BASES).find(([, pattern]) => pattern.test(unit.normalize("NFKC").toLowerCase()))?.[0];
}

/** "%" agrees with "wt % Cu", and "at %" does not. Where training named no unit, only the usual one is taken on trust. */
function agree(stated: string, trained: string | undefined): boolean {
  if (trained === undefined) return (basisOf(stated) ?? "wt %") === "wt %";
  const [ours, theirs] = [stated, trained].map((unit) => spellingKey(unit).replace(/[.-]/g, ""));
  return basisOf(trained) === undefined && basisOf(stated) !== undefined
    ? basisOf(stated) === "wt %" && ours.includes(theirs)
    : ours.includes(theirs) || theirs.includes(ours);
}

/** Every unit that these columns name, in their header, in a cell or in the column `unit`, each with its first place. */
function unitsIn<Column extends string>(
  rows: readonly TableRow<Column | "unit">[],
  columns: readonly Column[],
): { unit: string; column: Column; row?: TableRow<Column | "unit"> }[] {
  return columns.flatMap((column) => {
    const header = rows[0].units[column]?.replace(/±|\+\/?-|\babs\w*\.?|\bpoints?\b|\bpp\b/gi, "").trim();
    const cells = new Map<string | undefined, TableRow<Column | "unit">>();
    for (const row of rows.toReversed()) {
      cells.set(basisOf(IN_CELL.exec(row.text(column).normalize("NFKC"))?.[1]), row);
      cells.set(basisOf(row.text("unit")) ?? RELATIVE.exec(row.text("unit"))?.input, row);
    }
    return [
      ...(header ? [{ unit: header, column }] : []),
      ...[...cells].flatMap(([unit, row]) => (unit ? { unit, column, row } : [])),
    ];
  });
}

/** Refuses compositions, tolerances and uncertainties that are not in the `trained` unit, wherever theirs is named. */
export function requireUnit<Column extends string>(
  path: string,
  rows: readonly TableRow<Column | "unit">[],
  columns: readonly Column[],
  trained: string | undefined,
  whose = "the model",
): void {
  for (const { unit, column, row } of unitsIn(rows, columns)) {
    const found = `${path}${row ? `, row ${row.row},` : ""} gives ${column} in ${unit}`;
    if (RELATIVE.test(unit))
      throw new InputError(`${found}, which is relative.\nGive it in the unit of the composition: 10 % of 40 is 4.`);
    if (!agree(unit, trained))
      throw new InputError(
        trained === undefined
          ? `${found}, and ${whose} names no unit.\nIf that is its unit too, prepare its data set with --unit, or leave the unit out here.`
          : `${found}, but ${whose} has ${trained}.\nConvert it, or correct the unit.`,
      );
  }
}

/** The unit of a table of labels. All that it names must be that one. */
export function unitOfLabels<Column extends string>(
  path: string,
  rows: readonly TableRow<Column | "unit">[],
  columns: readonly Column[],
): string | undefined {
  const all = unitsIn(rows, columns).map(({ unit }) => unit);
  const unit = all.find(basisOf) ?? all[0];
  requireUnit(path, rows, columns, unit, "the rest of it");
  return unit;
}

/** The column `uncertainty`: expanded, at 95 %. */
export function uncertaintyIn(row: Pick<TableRow<"uncertainty">, "number" | "error">): { uncertainty?: number } {
  const uncertainty = row.number("uncertainty");
  if (uncertainty !== null && uncertainty < 0) throw row.error(`uncertainty is ${uncertainty}, but cannot be below 0.`);
  return uncertainty === null ? {} : { uncertainty };
}
