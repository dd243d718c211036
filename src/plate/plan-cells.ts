import { likelyMeant, spellingKey, type TableRow } from "../base/read-table.js";
import { listOf } from "../base/wording.js";
import type { Grade } from "./grade.js";
import { QUANTITIES } from "./parameters.js";
import type { PlanRow } from "./plan.js";

export const PLAN_COLUMNS = {
  required: ["from", "to", "composition"],
  optional: ["tolerance", "part", "body", "to composition", "unit", ...QUANTITIES],
} as const;
export type Column = (typeof PLAN_COLUMNS)[keyof typeof PLAN_COLUMNS][number];
export type Row = TableRow<Column>;
export const KEYWORDS = ["transition", "skip"] as const;

/** The grade that a row names by its label or its value, or a number that lies between grades. */
export function gradeAmong(grades: readonly Grade[], row: Row, column: Column): Grade {
  const typed = row.text(column);
  const number = row.numberIfAny(column);
  const byLabel = grades.find(({ label }) => spellingKey(label) === spellingKey(typed));
  const byValue = grades.find(({ label, value }) => number !== null && (value ?? Number(label)) === number);
  if (byLabel && byValue && byLabel !== byValue) {
    throw row.error(
      `"${typed}" is the label of the grade with value ${byLabel.value}, and the value of the grade "${byValue.label}".\n` +
        `Write ${byLabel.value} for the first, or ${byValue.label} for the second.`,
    );
  }
  const grade = byLabel ?? byValue;
  if (grade) return grade;
  if (number !== null && grades[0].value !== null) return { label: String(number), value: number };

  const labels = grades.map(({ label }) => label);
  const meant = likelyMeant(typed, [...labels, ...KEYWORDS]);
  throw row.error(
    `the model does not know the composition "${typed}".${meant ? ` Did you mean "${meant}"?` : ""}\n` +
      `It knows ${listOf(labels)}. A plan may also say ${grades[0].value === null ? "" : "a number, "}transition or skip.`,
  );
}

/** Without a model, the first spelling of a composition stands for all. */
export function gradeAsTyped(spellings: Map<string, string>, row: Row, column: Column): Grade {
  const value = row.numberIfAny(column);
  if (value !== null) return { label: String(value), value };
  const typed = row.text(column);
  const meant = likelyMeant(typed, ["transition"]);
  if (meant) throw row.error(`the composition is "${typed}". Did you mean "${meant}"?`);
  const label = spellings.get(spellingKey(typed)) ?? typed;
  spellings.set(spellingKey(typed), label);
  return { label, value: null };
}

/** "10", "±10", or "+5/-10" either way round. */
export function toleranceOf(row: Row, hasValue: boolean): Pick<PlanRow, "tolerance" | "uneven"> {
  const text = row.text("tolerance").normalize("NFKC").replace(/[−–]/g, "-");
  if (/^(-|n\/?a|)$/i.test(text)) return { tolerance: null };
  const sides = /^'?([+-])\s*([\d.,]*\d)[\s%]*[/;,]?\s*([+-])\s*([\d.,]*\d)[\s%]*$/.exec(text);
  if (sides && sides[1] !== sides[3]) {
    const amounts = [sides[2], sides[4]].map((digits) => Number(digits.replace(",", ".")));
    const [below, above] = sides[1] === "-" ? amounts : amounts.reverse();
    if (below + above > 0)
      return { tolerance: Math.min(below, above), ...(below !== above && { uneven: [below, above] }) };
  }
  if (/^'?\+\s*[\d.,][^+-]*$/.test(text))
    throw row.error(
      `the tolerance is "${text.slice(0, 40)}", which gives only its upper side.\nWrite it like ±12, or like +12/-0.`,
    );
  const tolerance = row.numberIfAny("tolerance");
  if (tolerance === null)
    throw row.error(`the tolerance is "${text.slice(0, 40)}", where one like 10 or +5/-10 is needed.`);
  if (hasValue ? tolerance <= 0 : tolerance < 0)
    throw row.error(`the tolerance is ${tolerance}, but it must be above 0.`);
  return { tolerance };
}
