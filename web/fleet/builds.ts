import { groupBy } from "../../src/base/lists.js";
import { listOf, withUnit } from "../../src/base/wording.js";
import type { ListedBuild } from "../../src/fleet/archive.js";
import type { PartResult } from "../../src/fleet/past-build.js";
import { type Content, type Markup, markup } from "../../src/report/kit/markup.js";
import { isGraver } from "../../src/verdict/standing.js";
import { find, shortNumber, showChoices } from "../shared/dom.js";
import { verdictBadge } from "../shared/icons.js";
import { Pager } from "../shared/pager.js";
import { patch } from "../shared/patch.js";
import { choose, chosen } from "./address.js";
import { type Filters, matchingParts } from "./filter.js";
import { findingItems } from "./findings.js";

const ROWS_A_PAGE = 25;
const NAMES_A_LINE = 3;
const FINDINGS_A_ROW = 3;
const COLUMNS = ["Printed", "Machine", "Lot", "Parts", "Whole build", "Offset"];

function dateOf(time: string | undefined): Content {
  return time && new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

/** A line for the parts that share a verdict and a disposition, the worst first. */
function partLines({ parts = [], partResults }: ListedBuild, matching: PartResult[]): Content {
  if (!partResults || partResults.length === 1) return listOf(parts, NAMES_A_LINE);
  const gravest = matching.toSorted((a, b) => +isGraver(b.verdict, a.verdict) - +isGraver(a.verdict, b.verdict));
  const lines = [...groupBy(gravest, ({ verdict, disposition }) => `${verdict}, ${disposition}`)].map(
    ([result, same]) => {
      const names = same.map(({ part }) => `${part}`);
      const [{ verdict, disposition }] = same;
      return markup`<li>${listOf(names, NAMES_A_LINE)}: <b class="${disposition === "rejected" ? "fail" : verdict}">${result}</b></li>`;
    },
  );
  return markup`<ul>${lines}</ul>`;
}

/** What is wrong with these parts. Each finding opens in one of them. */
function findingLines({ id, findings = [], findingCount = 0 }: ListedBuild, matching: PartResult[]): Content {
  const names = new Set(matching.map(({ part }) => part));
  const own = findings.flatMap((finding) => {
    const site = finding.sites.find(({ part }) => part === undefined || names.has(part));
    return site ? { ...site, message: finding.message } : [];
  });
  const hasMore = own.length > FINDINGS_A_ROW || findingCount > findings.length;
  const lines = findingItems(own.slice(0, FINDINGS_A_ROW), `builds/${id}`);
  return own.length > 0 && markup`<ul>${lines}${hasMore && markup`<li class="empty">The report has more.</li>`}</ul>`;
}

function row(build: ListedBuild, matching: PartResult[], unit: string | undefined): Markup {
  const { id, record, problem, printed, machine, lot, verdict, reason, disposition, offset } = build;
  const name = record.split(/[/\\]/).at(-2);
  if (problem)
    return markup`<tr><th>${name}</th><td colspan="${COLUMNS.length}" class="fail">${problem} No filter hides it, as it could be any build.</td></tr>`;
  const cells = [
    dateOf(printed),
    machine,
    lot,
    [partLines(build, matching), findingLines(build, matching)].flatMap((lines) => lines || []),
    verdict
      ? markup`<span title="${reason}">${verdictBadge(verdict)}</span> ${disposition}`
      : markup`${build.partResults && verdictBadge("fail")} not ended`,
    offset !== undefined && `${offset > 0 ? "+" : ""}${shortNumber(offset)} ${(!unit && build.unit) || ""}`,
  ];
  return markup`<tr id="build-${id}"><th><a href="builds/${id}" title="${record}">${name}</a></th>${cells.map((cell, index) => markup`<td data-column="${COLUMNS[index]}">${cell}</td>`)}</tr>`;
}

/** The records, with their filters. */
export class BuildTable {
  private builds: ListedBuild[] = [];
  private readonly pager = new Pager("builds", ROWS_A_PAGE, () => this.turn(this.pager.page));
  private readonly form = find<HTMLFormElement>("#filters");

  constructor() {
    this.showMachines();
    for (const field of this.form.querySelectorAll<HTMLInputElement>("[name]")) field.value = chosen(field.name);
    this.form.addEventListener("submit", (event) => event.preventDefault());
    this.form.addEventListener("input", () => this.turn(0));
  }

  update(builds: ListedBuild[]): void {
    this.builds = builds;
    this.showMachines();
    this.draw();
  }

  private get filters(): Filters {
    return Object.fromEntries(new FormData(this.form)) as Filters;
  }

  /** The chosen one stays on the menu even while none of its records has been read. */
  private showMachines(): void {
    const machines = [chosen("machine"), ...this.builds.map(({ machine }) => machine)];
    showChoices(
      "[name=machine]",
      machines.flatMap((machine) => machine || []),
      "All machines",
    );
  }

  private turn(page: number): void {
    choose({ ...this.filters, page: page > 0 ? `${page + 1}` : "" });
    this.draw();
  }

  private draw(): void {
    const { filters, pager } = this;
    const found = this.builds.flatMap((build) => {
      const parts = matchingParts(build, filters);
      return parts ? { build, parts } : [];
    });
    const units = new Set(found.flatMap(({ build }) => (build.offset === undefined ? [] : [build.unit])));
    const unit = units.size === 1 ? [...units][0] : undefined;
    pager.page = (Number.parseInt(chosen("page"), 10) || 1) - 1;
    const rows = pager.of(found).map(({ build, parts }) => row(build, parts, unit));
    const heads = ["Record", ...COLUMNS.with(-1, withUnit("Offset", unit))].map((name) => markup`<th>${name}</th>`);
    const none =
      this.builds.length > 0
        ? "No build matches. A part or a lot is found by whole words."
        : "No record has been found in the fleet's folders.";
    patch(
      find("#builds"),
      rows.length > 0
        ? markup`<table><thead><tr>${heads}</tr></thead><tbody>${rows}</tbody></table>`
        : markup`<p class="empty">${none}</p>`,
    );
  }
}
