import { count, formatNumber } from "../../base/wording.js";
import { agreementOf } from "../../record/agreement.js";
import { holdsBack, type SignOff, signOff } from "../../record/disposition.js";
import { zoneOf } from "../../verdict/bodies.js";
import { type Finding, worstFirst } from "../../verdict/findings.js";
import type { Qualification } from "../../verdict/qualification.js";
import { figureMarkup } from "../kit/figure.js";
import { type Content, type Markup, markup } from "../kit/markup.js";
import { facts, notice, page, paragraph, section, tiles } from "../kit/page.js";
import { plateSection, sceneOf } from "../plate/plate-section.js";
import { findingList, findingsOf } from "./build-findings.js";
import { eventTable, inputTable, powderChangeTable, sensorTable } from "./build-tables.js";
import { status, type TextTable, tableMarkup } from "./cells.js";
import { type Chart, packCharts } from "./chart.js";
import { compositionFigure } from "./composition-figure.js";
import { chartsOf } from "./layer-rows.js";
import { exceptionTable, planTable } from "./layer-tables.js";
import { mapFigure } from "./map-figure.js";
import { bodyTable, caveatTable, partTable, reviewTable } from "./sign-off-tables.js";
import {
  agreementText,
  changeTexts,
  contradictionText,
  dispositionState,
  dispositionText,
  interfaceTexts,
  limitText,
  modelFacts,
  rangeText,
  referenceText,
  resultsIn,
  SCOPE,
  shareOf,
  titleOf,
} from "./statements.js";
import { STATES, timeOf } from "./words.js";

const MOST_ROWS = 500;
const MOST_DRIFTS = 10;

/** The table of all layers holds whatever is cut off here. */
function boundedTable({ columns, rows }: TextTable): Markup {
  const more = rows.length - MOST_ROWS;
  return markup`${tableMarkup({ columns, rows: rows.slice(0, MOST_ROWS) })}${
    more > 0 && markup`<p class="aside">And ${count(more, "more row")}: see the certificate, or layers.csv.</p>`
  }`;
}

function opening(build: Qualification, { disposition, parts }: SignOff, findings: readonly Finding[]): Content {
  const { verdict, reason, counts, plannedLayers, shareJudged, caveats, drifts } = build.summary;
  const word = `${STATES[verdict].word}${build.finished === null && verdict !== "fail" ? " so far" : ""}`;
  const skipped = counts.skipped > 0 ? `; ${formatNumber(counts.skipped)} skipped` : "";
  const contradiction = contradictionText(agreementOf(parts));
  const meta = Object.entries(build.meta).map(([key, value]) => markup`<div><dt>${key}</dt><dd>${value}</dd></div>`);
  const [ranges, compared] = [rangeText, referenceText].map((textOf) => textOf(resultsIn(parts)));
  const state = dispositionState(parts, disposition);
  return [
    markup`<div class="outcome"><div class="verdict ${verdict}"><h2>${status({ tone: verdict, word })}</h2>${findingList(findings, parts.length)}${paragraph(reason)}</div>
<div class="disposition ${state.tone}"><small>Disposition</small><h2>${status(state)}</h2>${paragraph(dispositionText(build, parts, disposition))}</div></div>`,
    meta.length > 0 && markup`<dl class="meta">${meta}</dl>`,
    build.finished === null && notice("The build has not ended.", "This report covers the layers recorded so far."),
    contradiction && notice("Measured off plan.", contradiction),
    drifts.slice(0, MOST_DRIFTS).map(({ message }) => notice("Drift.", message)),
    drifts.length > MOST_DRIFTS && notice("Drift.", `And ${drifts.length - MOST_DRIFTS} more, in the record.`),
    tiles([
      ["Layers passed", formatNumber(counts.pass), `of ${formatNumber(plannedLayers)} planned${skipped}`],
      ["Layers failed", formatNumber(counts.fail)],
      ["Layers inconclusive", formatNumber(counts.inconclusive)],
      ["Share judged", shareOf(shareJudged), "of the recorded laser time"],
    ]),
    build.layers.length > 0 && paragraph(markup`<b>Detection limit.</b> `, limitText(build)),
    ranges && paragraph(markup`<b>Passed as a range of layers.</b> `, ranges),
    compared && paragraph(markup`<b>Not measured.</b> `, compared),
    changeTexts(build.summary).map((text) => notice("Changed sensor.", text)),
    parts.some((part) => part.caveats.length + part.strays.length > 0) && tableMarkup(caveatTable(parts)),
    caveats.filter((caveat) => !holdsBack(caveat)).map(({ message }) => notice("", message)),
    markup`<p class="aside">${parts[0].part === null && "The verdict covers the whole build plate, not single parts on it. "}${SCOPE}</p>`,
  ];
}

function layerSections(build: Qualification, { parts }: SignOff, charts: Chart[], shown: Chart): Content {
  const { summary, model } = build;
  const exceptions = exceptionTable(charts);
  const reviews = reviewTable(parts);
  const agreement = agreementOf(parts);
  return [
    plateSection(build, sceneOf(build)),
    markup`<div id="explorer" class="screen-only"></div>`,
    figureMarkup(compositionFigure(shown)),
    parts[0].part !== null && section("Parts", tableMarkup(partTable(parts))),
    parts.some(({ bodies }) => bodies) &&
      section(
        "Bodies",
        tableMarkup(bodyTable(parts)),
        interfaceTexts(parts).map((text) => paragraph(text)),
      ),
    agreement && section("Measurements of the finished part", paragraph(agreementText(agreement, model.unit))),
    section(
      "Layers at fault",
      exceptions.rows.length > 0 ? boundedTable(exceptions) : paragraph("No layer failed or was inconclusive."),
    ),
    reviews.rows.length > 0 && section("Reviews", boundedTable(reviews)),
    markup`<div class="screen-only">${section("All layers", markup`<div id="layer-list">Allow scripts, or see layers.csv.</div>`)}</div>`,
    summary.powderChanges.length > 0 && section("Changes of powder", powderChangeTable(parts)),
    shown.layers.some(({ tracks }) => tracks) && section("Tracks", figureMarkup(mapFigure(shown))),
    section("Sensor health", sensorTable(summary)),
  ];
}

function recordSection({ digest, mode, software, started, finished, inputs }: Qualification): Markup {
  return section(
    "Record",
    facts([
      [
        "Digest",
        markup`<code>${digest}</code><small>The last hash of the record's chain. Any change to the record changes it.</small>`,
      ],
      ["Judged by", `alloyscope ${software} (${mode})`],
      ["Started", timeOf(started)],
      ["Finished", finished === null ? "Not yet" : timeOf(finished)],
    ]),
    inputs.length > 0 && inputTable(inputs),
  );
}

/** The report to file with a build, as one self-contained page. One record always gives the same page. */
export function qualificationHtml(build: Qualification): string {
  const decided = signOff(build);
  const charts = chartsOf(decided.parts);
  const findings = findingsOf(decided.parts);
  const [worst] = worstFirst(findings);
  const shown = Math.max(
    charts.findIndex(({ part }) => worst && part === zoneOf(worst)),
    0,
  );
  const hasLayers = build.layers.length > 0;
  const alarms = build.events.filter(({ kind }) => kind === "alarm");
  const actions = build.events.filter(({ kind }) => kind !== "alarm");
  const body = [
    opening(build, decided, findings),
    hasLayers
      ? layerSections(build, decided, charts, charts[shown])
      : section("Layers", paragraph("No layer has been recorded.")),
    section("Plan", paragraph(`From ${build.planFile}.`), boundedTable(planTable(charts, decided.parts))),
    alarms.length > 0 && section("Alarms", eventTable(alarms)),
    actions.length > 0 && section("Operator's log", eventTable(actions)),
    section("Model", facts(modelFacts(build))),
    recordSection(build),
  ];
  const explorer = hasLayers && {
    script: "explorer",
    data: { ...packCharts(charts), shown, findings, plate: sceneOf(build) },
  };
  return page({ kind: "Qualification report", subject: titleOf(build), body, ...explorer });
}
