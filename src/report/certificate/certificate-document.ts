import type { Column, Content, TDocumentDefinitions } from "pdfmake/interfaces.js";
import { VERSION } from "../../base/package.js";
import { count, formatNumber } from "../../base/wording.js";
import { isParameterKey, setInWords } from "../../plate/parameters.js";
import { agreementOf } from "../../record/agreement.js";
import { type DecidedPart, dispositionOf, holdsBack } from "../../record/disposition.js";
import { layerList, plannedLayers as layersToPass } from "../../verdict/build-summary.js";
import type { Qualification } from "../../verdict/qualification.js";
import type { LayerResult } from "../../verdict/verdict.js";
import { compositionFigure } from "../build/composition-figure.js";
import { chartsOf } from "../build/layer-rows.js";
import { exceptionTable, planTable } from "../build/layer-tables.js";
import { bodyTable, caveatTable, logTable, partTable, reviewTable } from "../build/sign-off-tables.js";
import {
  agreementText,
  changeTexts,
  contradictionText,
  dispositionState,
  dispositionText,
  type Fact,
  interfaceTexts,
  limitText,
  metaKey,
  modelFacts,
  rangeText,
  referenceText,
  resultsIn,
  SCOPE,
  shareOf,
  skippedText,
  titleOf,
} from "../build/statements.js";
import { STATES, type State, timeOf } from "../build/words.js";
import { MUTED } from "../kit/colours.js";
import { decisionRule, termsOf } from "./explanations.js";
import { digestMark } from "./inner-seal.js";
import { factList, heading, MARGIN, pdfTable, RULE, renderPdf, TEXT_WIDTH, TONES } from "./pdf.js";

/** On a larger plate, only so many parts are drawn, those at fault first. Each has a certificate of its own. */
const MOST_CHARTS = 6;
const IDENTITY: [name: string, keys: string[]][] = [
  ["Machine", ["machine", "printer"]],
  ["Powder lot", ["powderlot", "lot", "powder"]],
];

export interface Certified {
  /** The whole record. */
  build: Qualification;
  /** That, or one part of it as a build. */
  subject: Qualification;
  parts: DecidedPart[];
  issued: Date;
  /** The fingerprint of the key that signs it. */
  signer?: string;
}

function banner(...boxes: [name: string, state: State, text: string][]): Content {
  const cells = boxes.map(([name, { word, tone = "inconclusive" }, text]) => ({
    fillColor: TONES[tone].tint,
    margin: [6, 5, 6, 6] as [number, number, number, number],
    stack: [{ text: name, color: MUTED }, { text: word, bold: true, fontSize: 17, color: TONES[tone].ink }, text],
  }));
  const layout = { hLineWidth: () => 0, vLineWidth: (line: number) => (line === 1 ? 6 : 0), vLineColor: "white" };
  const width = TEXT_WIDTH / 2 - 11;
  return { table: { widths: [width, width], body: [cells] }, layout, margin: [0, 8, 0, 8] };
}

function layersText({ summary: { counts, plannedLayers, shareJudged }, layers, plan }: Qualification): string {
  const scored = new Set(
    layers.flatMap(({ layer, laserSeconds, verdict }) => (laserSeconds > 0 || verdict === "skipped" ? layer : [])),
  );
  const unscored = layersToPass(plan).filter((layer) => !scored.has(layer));
  const numbersOf = (isMeant: (result: LayerResult) => boolean): number[] =>
    layers.filter(isMeant).map(({ layer }) => layer);
  const unplanned = numbersOf(({ cause }) => cause === "unplanned");
  const inconclusive = Math.max(counts.inconclusive - unplanned.length, 0);
  return [
    `Of ${formatNumber(plannedLayers)} planned, ${formatNumber(counts.pass)} passed, ${formatNumber(counts.fail)} failed and ${count(inconclusive, "was", "were")} inconclusive.`,
    unscored.length > 0 && `${count(unscored.length, "has", "have")} no usable recording: ${layerList(unscored)}.`,
    `In ${unscored.length > 0 ? "the others" : "these"}, ${shareOf(shareJudged)} of the recorded laser time was judged.`,
    unplanned.length > 0 && `The plan does not cover ${layerList(unplanned)}, which got no verdict on its composition.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function eventsText({ mode, events }: Qualification): string {
  if (mode === "qualify") return "None, as the recordings were judged after the build.";
  const [alarms, restarts] = ["alarm", "resumed"].map((wanted) => events.filter(({ kind }) => kind === wanted).length);
  return `The monitor raised ${count(alarms, "alarm")} and was restarted ${count(restarts, "time")}.${events.length > 0 ? " See its log below." : ""}`;
}

function identity({ build, subject, parts, issued }: Certified): Fact[] {
  const keys = IDENTITY.map(([, names]) => metaKey(build, ...names));
  const named = IDENTITY.map(([name], index): Fact => [name, build.meta[keys[index] ?? ""] ?? "Not recorded"]);
  // What the layers were judged at outranks what was typed.
  const sets = [...new Set(resultsIn(parts).flatMap(({ parameterSets = [] }) => parameterSets.map(setInWords)))];
  const others = Object.entries(build.meta).filter(([key]) => !keys.includes(key) && !(sets[0] && isParameterKey(key)));
  const [ranges, compared] = [rangeText, referenceText].map((textOf) => textOf(resultsIn(parts)));
  const plate = `${parts[0].part}, one part of a plate whose verdict is "${build.summary.verdict}"`;
  return [
    ["Covers", subject === build ? "The whole build plate" : plate],
    ...named,
    ...(sets[0] ? [["Laser parameters", sets.join("; ")] as Fact] : []),
    ...others.map(([key, value]): Fact => [key[0].toUpperCase() + key.slice(1), value]),
    ["Judged", `${timeOf(build.finished ?? build.started)}, by alloyscope ${build.software} (${build.mode})`],
    ["Issued", timeOf(issued.toISOString())],
    ["Layers", layersText(subject)],
    ["Alarms, restarts", eventsText(subject)],
    ["Detection limit", limitText(subject)],
    ...(ranges ? [["As a range", ranges] as Fact] : []),
    ...(compared ? [["Not measured", compared] as Fact] : []),
  ];
}

function signatureBlock({ signer }: Certified, state: State): Content {
  const line = (label: string): Column => ({
    stack: [
      { canvas: [{ type: "line", x1: 0, y1: 34, x2: 115, y2: 34, lineWidth: 0.6 }] },
      { text: label, color: MUTED, margin: [0, 3, 0, 0] },
    ],
  });
  const seal = signer
    ? `This file carries a digital signature by the Ed25519 key ${signer}.`
    : "This file has no digital signature.";
  return {
    unbreakable: true,
    stack: [
      { ...(heading("Sign-off") as object), headlineLevel: 0 } as Content,
      `I have read this certificate. Its disposition is "${state.word}".`,
      { columns: ["Name", "Role", "Date", "Signature"].map(line) },
      {
        text: `${seal} Check it with: alloyscope verify FILE.pdf${signer ? " --public-key KEY.pem" : ""}. Only the build's record can show whether it was withdrawn later.`,
        color: MUTED,
        margin: [0, 10, 0, 0],
      },
    ],
  };
}

/** What is certified, in the order in which an auditor asks for it. */
function certificateDocument(certified: Certified): TDocumentDefinitions {
  const { build, subject, parts, issued } = certified;
  const { verdict, reason, caveats, drifts, powderChanges } = subject.summary;
  const disposition = dispositionOf(subject, parts);
  const state = dispositionState(parts, disposition);
  const title = subject === build ? titleOf(build) : `${titleOf(build)}: part ${parts[0].part}`;

  const charts = chartsOf(parts);
  const drawn = charts
    .filter(({ layers }) => layers.length > 0)
    .sort(
      (one, other) =>
        Number(other.layers.some(({ decision }) => decision)) - Number(one.layers.some(({ decision }) => decision)),
    )
    .slice(0, MOST_CHARTS);
  const exceptions = [caveatTable(parts), exceptionTable(charts)].filter(({ rows }) => rows.length > 0);
  const reviews = reviewTable(parts);
  const agreement = agreementOf(parts);
  const results = resultsIn(parts);
  const hasReadings = results.some(({ value }) => value !== null);
  const isOnlyCompared = !hasReadings && results.some(({ cause }) => cause === "matches-reference");
  const warnings = [
    isOnlyCompared &&
      "No composition was measured. The layers were only compared with good builds, which does not show that they are within a tolerance.",
    hasReadings &&
      !build.model.unit &&
      "The calibration gave no unit, so the compositions here are in whatever unit its labels had.",
    build.model.data.simulated &&
      "The model was trained on simulated data. This certificate says nothing of a real part.",
    contradictionText(agreement),
    skippedText(parts),
  ];
  const remarks = [
    ...(agreement ? [agreementText(agreement, build.model.unit)] : []),
    ...[...drifts, ...powderChanges.filter(({ late }) => late !== 0)].map(({ message }) => message),
    ...changeTexts(build.summary),
    ...caveats.filter((caveat) => !holdsBack(caveat)).map(({ message }) => message),
    SCOPE,
  ];
  const content: Content[] = [
    {
      text: `Certificate of ${isOnlyCompared ? "comparison with a reference" : "composition"}`,
      color: MUTED,
      fontSize: 11,
    },
    { text: title, bold: true, fontSize: 19 },
    banner(
      [
        parts.length > 1 ? "Disposition of the worst part" : "Disposition",
        state,
        dispositionText(build, parts, disposition),
      ],
      ["Verdict of the signals", STATES[verdict], reason],
    ),
    ...warnings.flatMap((text): Content[] =>
      text ? [{ text, bold: true, color: TONES.inconclusive.ink, margin: [0, 0, 0, 6] }] : [],
    ),
    factList(identity(certified)),
    ...(parts.length > 1 ? [heading("Parts"), pdfTable(partTable(parts))] : []),
    ...(parts.some(({ bodies }) => bodies)
      ? [
          heading("Bodies"),
          pdfTable(bodyTable(parts)),
          ...interfaceTexts(parts).map((text): Content => ({ text, margin: [0, 4, 0, 0] })),
        ]
      : []),
    ...drawn.map((chart): Content => {
      const { svg, caption } = compositionFigure(chart);
      const stack: Content[] = [
        // Two fit on a page.
        { svg, width: 0.93 * TEXT_WIDTH },
        { text: caption, color: MUTED, fontSize: 7.5 },
      ];
      return { unbreakable: true, margin: [0, 10, 0, 0], stack };
    }),
    drawn.length < charts.length
      ? `${count(charts.length - drawn.length, "more chart is", "more charts are")} in the report, and in each part's own certificate.`
      : "",
    heading("Planned against measured"),
    pdfTable(planTable(charts, parts)),
    heading("Exceptions"),
    ...(exceptions.length > 0 ? exceptions.map(pdfTable) : ["None."]),
    ...(reviews.rows.length > 0 ? [heading("Reviews"), pdfTable(reviews)] : []),
    ...(subject.events.length > 0 ? [heading("The monitor's log"), pdfTable(logTable(subject.events))] : []),
    heading("Decision rule"),
    { ul: decisionRule(build, hasReadings) },
    heading("Remarks and limits"),
    { ul: remarks },
    heading("Model and calibration"),
    factList([...modelFacts(build), ["Plan", build.planFile]]),
    heading("Terms"),
    factList(termsOf(build)),
    signatureBlock(certified, state),
  ];
  const small = { fontSize: 7.5, color: MUTED };
  return {
    content,
    info: { title, creator: `alloyscope ${VERSION}`, keywords: digestMark(build.digest), creationDate: issued },
    header: {
      ...small,
      margin: [MARGIN, 28, MARGIN, 0],
      columns: [
        { text: title.slice(0, 160), width: TEXT_WIDTH - 130 },
        { text: state.word, bold: true, alignment: "right" },
      ],
    },
    footer: (page, pages) => ({
      ...small,
      margin: [MARGIN, 12, MARGIN, 0],
      stack: [
        { canvas: [{ type: "line", x1: 0, y1: 0, x2: TEXT_WIDTH, y2: 0, lineWidth: 0.5, lineColor: RULE }] },
        {
          margin: [0, 4, 0, 0],
          columns: [
            { text: `Digest ${build.digest}`, width: "auto" },
            { text: `Page ${page} of ${pages}`, alignment: "right" },
          ],
        },
      ],
    }),
  };
}

export function certificatePdf(certified: Certified, font?: string): Promise<Buffer> {
  return renderPdf(certificateDocument(certified), font);
}
