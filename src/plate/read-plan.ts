import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { readTable, spellingKey } from "../base/read-table.js";
import { PlanNames, type PlateNames } from "./bodies/plan-bodies.js";
import type { Grade } from "./grade.js";
import { type HeightOf, layersOfRow, millimetresOfUnit } from "./heights.js";
import { PARAMETER_HEADERS, parametersInRow } from "./parameters.js";
import { layerRange, neighboursOf, type Plan, type PlanRow } from "./plan.js";
import { type Column, gradeAmong, gradeAsTyped, KEYWORDS, PLAN_COLUMNS, type Row, toleranceOf } from "./plan-cells.js";
import { namedParts, overlay, type PlatePlan, planOfPart } from "./plate-plan.js";
import { requireUnit } from "./units.js";

export interface PlanOptions extends PlateNames {
  /** The grades of the model that will judge. Without them any composition is taken, and no tolerance is needed. */
  grades?: readonly Grade[];
  /** The unit of those grades. */
  unit?: string;
  /** For rows that give none. If all give one, the tighter holds. */
  tolerance?: number;
  /** Needed for a plan in mm. */
  heightOf?: HeightOf;
  onWarning?: (message: string) => void;
}

type GradeOf = (row: Row, column: Column) => Grade;

/** One row of the plan, or several where a ramp crosses layers of different thickness, or none if it holds no layer. */
function readRow(row: Row, gradeOf: GradeOf, heightOf: HeightOf | undefined): PlanRow[] {
  const keyword = KEYWORDS.find((word) => word === spellingKey(row.text("composition")));
  const { label, value } = keyword ? { label: keyword, value: null } : gradeOf(row, "composition");
  const hasEnd = !/^(-|n\/?a|)$/i.test(row.text("to composition"));
  const end = hasEnd && !keyword ? gradeOf(row, "to composition") : { label, value };
  if ((hasEnd && keyword) || (end.label !== label && (value === null || end.value === null)))
    throw row.error('a ramp needs a number at each end.\nLeave "to composition" empty for one composition.');
  const tolerance = keyword === "skip" ? { tolerance: null } : toleranceOf(row, value !== null);
  const parameters = parametersInRow(row);
  return layersOfRow(row, heightOf).map(({ from, to, shares }) => {
    const plain: PlanRow = {
      row: row.row,
      from,
      to,
      kind: keyword ?? "composition",
      composition: label,
      value,
      ...tolerance,
      ...(Object.keys(parameters).length > 0 && { parameters }),
    };
    if (value === null || end.value === null || end.value === value) return plain;
    const [first, last] = shares.map((share) => value + share * ((end.value as number) - value));
    return { ...plain, composition: `${label} to ${end.label}`, value: first, toValue: last };
  });
}

function partClause(plan: Plan): string {
  const part = plan.find((row) => row.part !== undefined)?.part;
  return part === undefined ? "" : ` of part ${part}`;
}

function checkSequence(path: string, plan: Plan, mayHaveGaps: boolean): void {
  for (let index = 1; index < plan.length; index++) {
    const [below, above] = [plan[index - 1], plan[index]];
    const rows = `${path}, rows ${below.row} and ${above.row}`;
    if (above.from <= below.to) {
      throw new InputError(
        `${rows} overlap: both cover ${layerRange(above.from, Math.min(above.to, below.to))}.\n` +
          "Both ends of a range count, so give each layer to one row. Two materials in one layer need a column body.",
      );
    }
    if (above.from > below.to + 1 && !mayHaveGaps) {
      throw new InputError(
        `${rows} leave a gap: no row covers ${layerRange(below.to + 1, above.from - 1)}${partClause(plan)}.\n` +
          "Add a row, with the composition skip if these layers are not to be judged.",
      );
    }
  }
}

function settleTolerances(path: string, plan: Plan, { tolerance, onWarning }: PlanOptions): void {
  const blank = plan.filter((row) => row.value !== null && row.tolerance === null);
  const stated = plan.filter((row) => row.tolerance !== null);
  if (tolerance === undefined) {
    if (blank.length === 0) return;
    throw new InputError(
      `${path}, row ${blank[0].row}: there is no tolerance. It is your specification, so it has no default.\n` +
        "Fill in a tolerance column, or give --tolerance.",
    );
  }
  if (blank.length === 0 && stated.some((row) => row.tolerance !== tolerance))
    onWarning?.(`Both ${path} and --tolerance give a tolerance. The tighter one holds.`);
  for (const row of blank.length > 0 ? blank : stated) {
    row.tolerance = Math.min(row.tolerance ?? Infinity, tolerance);
    if (row.uneven) row.uneven = [Math.min(row.uneven[0], tolerance), Math.min(row.uneven[1], tolerance)];
  }
}

/** A judge needs something on both sides of a transition. */
function checkTransitions(path: string, plan: Plan): void {
  const lonely = plan.find((row) => row.kind === "transition" && !neighboursOf(plan, row));
  if (!lonely) return;
  throw new InputError(
    `${path}, row ${lonely.row}: a transition${partClause(plan)} needs a composition directly below and above it.\n` +
      "Write skip if these layers are not to be judged.",
  );
}

/** Reads and checks a plan, with its heights turned into layers. */
export function readPlan(path: string, options: PlanOptions = {}): PlatePlan {
  const { grades, tolerance, heightOf, onWarning } = options;
  if (tolerance !== undefined && !(tolerance > 0 && Number.isFinite(tolerance)))
    throw new InputError(`--tolerance is ${tolerance}, but it must be a number above 0.`);
  const spellings = new Map<string, string>();
  const gradeOf: GradeOf = (row, column) =>
    grades ? gradeAmong(grades, row, column) : gradeAsTyped(spellings, row, column);
  const table: Row[] = readTable(path, { kind: "plan", ...PLAN_COLUMNS, headers: PARAMETER_HEADERS, onWarning });
  const amounts = ["composition", "to composition", "tolerance"] as const;
  if (grades && grades[0].value !== null) requireUnit(path, table, amounts, options.unit);
  if (millimetresOfUnit(table[0]) !== null && !heightOf)
    throw new InputError(`${path} gives heights, but that of a layer is not known.\nGive --layer-height, or --scan.`);

  const [names, yielding] = [new PlanNames(table, options), new Set<number>()];
  const rows = table.flatMap((row) => {
    const { names: parts, yields } = names.subjectsOf(row);
    if (yields) yielding.add(row.row);
    const read = readRow(row, gradeOf, heightOf);
    if (read.length === 0) onWarning?.(`${path}, row ${row.row} holds the middle of no layer, so it is left out.`);
    return parts.length === 0 ? read : parts.flatMap((part) => read.map((planned) => ({ ...planned, part })));
  });
  if (rows.every(({ kind }) => kind !== "composition"))
    throw new InputError(`${path} gives no layer a composition, so there is nothing to do.`);
  if (grades && grades[0].value !== null) settleTolerances(path, rows, options);
  else if (grades && (tolerance !== undefined || rows.some((row) => row.tolerance !== null))) {
    onWarning?.("The model's grades have no numbers, so no tolerance applies: a layer must match its label.");
    for (const row of rows) row.tolerance = null;
  }

  const byPart = groupBy(
    rows.toSorted((a, b) => a.from - b.from),
    ({ part }) => part,
  );
  const own = [...byPart].flatMap(([part, all]) => {
    const [itsOwn, ofItsPart] = [false, true].map((yields) => all.filter(({ row }) => yielding.has(row) === yields));
    for (const some of [itsOwn, ofItsPart]) checkSequence(path, some, part !== undefined);
    return part === undefined ? [] : { part, rows: overlay(itsOwn, ofItsPart) };
  });
  const [common, { bodies }] = [byPart.get(undefined) ?? [], names];
  const plate = { common, own, ...(bodies && { bodies }) };
  for (const plan of [common, ...namedParts(plate).map((part) => planOfPart(plate, part))]) {
    checkSequence(path, plan, false);
    if (grades) checkTransitions(path, plan);
  }
  return plate;
}
