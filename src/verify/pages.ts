import { existsSync, readFileSync, statSync } from "node:fs";
import Papa from "papaparse";
import { VERSION } from "../base/package.js";
import { listOf } from "../base/wording.js";
import { isSameSignOff, signOff } from "../record/disposition.js";
import type { History } from "../record/history.js";
import type { RecordPlace } from "../record/locate.js";
import { layersCsv, RELEASED_COLUMNS } from "../report/build/layers-csv.js";
import { qualificationHtml } from "../report/build/qualification-report.js";
import { generator } from "../report/kit/page.js";
import { pointsVtk } from "../report/plate/points-vtk.js";
import type { Qualification } from "../verdict/qualification.js";
import { type Check, checksOf } from "./check.js";

const MOST_BYTES = 2 ** 28;
const REWRITE = "Run report to write it again.";

function readPage(path: string): string {
  const found = statSync(path);
  return found.isFile() && found.size <= MOST_BYTES ? readFileSync(path, "utf8") : "";
}

/** What first differs, with a little of what goes before it. */
function difference(found: string, expected: string): string {
  let at = 0;
  while (found[at] === expected[at]) at++;
  const excerpt = (text: string): string => JSON.stringify(text.slice(Math.max(at - 25, 0), at + 35));
  return `It has ${excerpt(found)}, where the record gives ${excerpt(expected)}.`;
}

/** The record as it was when the page was written, by the digest that the page prints. */
function shownBy(page: string, history: History): { entry: number; build: Qualification } | undefined {
  const entry = history.entryOf(/<dt>Digest<\/dt><dd><code>([\da-f]{64})</.exec(page)?.[1] ?? "none");
  const isWhole = entry >= 1 && (history.build.mode === "monitor" || entry >= history.finishedAt);
  return isWhole ? { entry, build: history.asOf(entry) } : undefined;
}

/** A page that was true once misleads if the decisions on the build have changed since it ended. */
function outOfDate(path: string, history: History, { entry, build }: NonNullable<ReturnType<typeof shownBy>>): Check {
  const stands = build.finished === null || isSameSignOff(signOff(build).parts, signOff(history.build).parts);
  const finding = `is true of entry ${entry}, but out of date. ${history.addedSince(entry)} ${REWRITE}`;
  return checksOf(path)(stands ? "not-checked" : "doubtful", finding);
}

function checkReport(path: string, page: string, history: History, shown: ReturnType<typeof shownBy>): Check {
  const check = checksOf(path);
  if (!shown) return check("changed", "does not give a digest of this record, so it is not its report.");
  const release = /<meta name="generator" content="([^"]{1,60})">/.exec(page)?.[1];
  if (release !== generator()) {
    const { verdict } = shown.build.summary;
    if (
      /<div class="verdict (\w+)"><h2>.*?<\/svg>(\w+)/.exec(page)?.slice(1).join().toLowerCase() !==
      `${verdict},${verdict}`
    )
      return check("changed", `does not show the record's verdict, which is "${verdict}".`);
    return check(
      "doubtful",
      `says that another release wrote it, so only its digest and verdict were compared. ${REWRITE}`,
    );
  }
  const expected = qualificationHtml(shown.build);
  if (page !== expected) return check("changed", `is not what the record gives. ${difference(page, expected)}`);
  if (shown.entry === history.entries) return check("intact", "is what the record gives, byte for byte.");
  return outOfDate(path, history, shown);
}

/** Cell by cell, since another release may write fewer or more columns. Gives what is wrong, if anything is. */
function tableFault([header = [], ...rows]: string[][], build: Qualification): string | undefined {
  const [known, ...expected] = Papa.parse<string[]>(layersCsv(build), { delimiter: ",", skipEmptyLines: true }).data;
  const lacking = RELEASED_COLUMNS.filter((name) => !header.includes(name));
  if (lacking.length > 0) return `It has no column ${listOf(lacking, 3)}.`;
  for (const [index, row] of expected.slice(0, rows.length).entries()) {
    const column = header.findIndex((name, at) => known.includes(name) && rows[index][at] !== row[known.indexOf(name)]);
    if (column < 0) continue;
    const [found, wanted] = [rows[index][column] ?? "", row[known.indexOf(header[column])]].map((cell) =>
      cell.slice(0, 60),
    );
    return `In row ${index + 2}, layer ${row[0]}, ${header[column]} is "${found}", where the record gives "${wanted}".`;
  }
  return rows.length === expected.length
    ? undefined
    : `It has ${rows.length} layers, and the record ${expected.length}.`;
}

function checkTable(path: string, history: History, shown: ReturnType<typeof shownBy>): Check {
  const check = checksOf(path);
  const text = readPage(path);
  const expected = layersCsv(history.build);
  if (text === expected) return check("intact", "is what the record gives, byte for byte.");
  const table = Papa.parse<string[]>(text, { delimiter: ",", skipEmptyLines: true }).data;
  const fault = tableFault(table, history.build);
  if (fault && (!shown || tableFault(table, shown.build)))
    return check("changed", `is not what the record gives. ${fault}`);
  if (fault && shown) return outOfDate(path, history, shown);
  const known = expected.slice(0, expected.indexOf("\n")).split(",");
  const strangers = table[0].filter((name) => !known.includes(name));
  if (strangers.length === 0) return check("intact", "gives what the record gives, in every cell.");
  return check(
    "doubtful",
    `agrees with the record, but has columns that this release does not write: ${listOf(strangers, 5)}.`,
  );
}

function checkPoints(path: string, history: History, shown: ReturnType<typeof shownBy>): Check {
  const [check, text] = [checksOf(path), readPage(path)];
  if (text === pointsVtk(history.build)) return check("intact", "is what the record gives, byte for byte.");
  if (shown && text === pointsVtk(shown.build)) return outOfDate(path, history, shown);
  if (text.slice(0, 300).includes(`alloyscope ${VERSION}:`)) return check("changed", "is not what the record gives.");
  return check("doubtful", `does not say that this release wrote it. ${REWRITE}`);
}

/** Draws the report and the table of layers again from the record, and compares. */
export function checkPages({ report, layers, points }: RecordPlace, history: History): Check[] {
  const page = existsSync(report) ? readPage(report) : undefined;
  const shown = page === undefined ? undefined : shownBy(page, history);
  return [
    page === undefined ? checksOf(report)("not-checked", "is not there.") : checkReport(report, page, history, shown),
    existsSync(layers) ? checkTable(layers, history, shown) : checksOf(layers)("not-checked", "is not there."),
    ...(existsSync(points) ? [checkPoints(points, history, shown)] : []),
  ];
}
