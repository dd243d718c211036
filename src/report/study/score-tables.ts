import { formatNumber, percent, withUnit } from "../../base/wording.js";
import { classScores } from "../../model/metrics.js";
import { gradeName } from "../kit/figure.js";
import { type Content, markup } from "../kit/markup.js";
import { paragraph, percentRange } from "../kit/page.js";
import { table } from "../kit/table.js";
import type { BuildScore, DataSummary } from "./results.js";

const shown = (share: number | null): string => (share === null ? "–" : percent(share));

export function gradesTable({ grades, unit }: DataSummary, confusion: number[][]): Content {
  const { perClass, macroF1 } = classScores(
    confusion,
    grades.map((grade) => gradeName(grade, unit)),
  );
  return [
    table(perClass, [
      { heading: "Grade", cell: ({ label }) => label },
      { heading: "Windows", numeric: true, cell: ({ windows }) => formatNumber(windows) },
      { heading: "Recall", note: "of its windows, found", numeric: true, cell: ({ recall }) => shown(recall) },
      { heading: "Precision", note: "of those so labelled, right", numeric: true, cell: (row) => shown(row.precision) },
      { heading: "F1", numeric: true, cell: ({ f1 }) => shown(f1) },
    ]),
    paragraph(`The mean F1 of the grades is ${shown(macroF1)}.`),
  ];
}

export function buildsTable({ unit }: DataSummary, builds: readonly BuildScore[]): Content {
  return table(builds, [
    { heading: "Build", cell: ({ build }) => build },
    { heading: "Windows", numeric: true, cell: ({ windows }) => formatNumber(windows) },
    { heading: "Accuracy", numeric: true, cell: ({ accuracy }) => markup`<b>${percent(accuracy)}</b>` },
    { heading: "95 % interval", numeric: true, cell: ({ interval }) => percentRange(interval) },
    { heading: "Unfamiliar", numeric: true, cell: ({ unfamiliar }) => percent(unfamiliar) },
    builds.some(({ valueError }) => valueError !== null) && {
      heading: withUnit("Value error", unit),
      numeric: true,
      cell: ({ valueError }) => valueError?.toPrecision(3),
    },
  ]);
}
