import { listOf } from "../base/wording.js";
import type { CalibratedSet } from "../model/model.js";
import type { Grade } from "../plate/grade.js";
import { setInWords } from "../plate/parameters.js";
import { table } from "./terminal.js";

/** A set measures between its grades, so a reference needs one on either side of its own. */
function couponsFor(set: CalibratedSet, labels: readonly string[]): string {
  const own = labels.indexOf(set.grades[0]);
  const beside = [labels[own - 1], labels[own + 1]].filter((label) => label !== undefined);
  return `  ${beside.length > 0 ? listOf(beside) : `a grade on either side of ${set.grades[0]}`} at ${setInWords(set)}`;
}

/** The table of grades by laser parameter sets, and the coupons that would turn each reference into a measurement. */
export function setsInWords(sets: readonly CalibratedSet[], grades: readonly Grade[]): string[] {
  if (sets.length === 0) return [];
  const labels = grades.map(({ label }) => label);
  const rows = sets.map((set) => [
    setInWords(set),
    ...labels.map((label) => (set.grades.includes(label) ? "yes" : "-")),
    set.grades.length > 1 ? "measures" : "reference",
  ]);
  const references = sets.filter((set) => set.grades.length === 1);
  const advice = [
    "A reference only tells whether a layer is like it. To measure composition there, also print coupons of:",
    ...references.map((set) => couponsFor(set, labels)),
  ];
  return [
    table([["laser parameters \\ grade", ...labels, "use"], ...rows]),
    ...(references.length > 0 ? [advice.join("\n")] : []),
  ];
}
