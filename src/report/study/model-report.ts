import { basename, join } from "node:path";
import { writeAtomically } from "../../base/output.js";
import { sum } from "../../base/statistics.js";
import { count, duration, formatNumber, hertz, listOf, percent, withUnit } from "../../base/wording.js";
import { whyWide } from "../../model/metrics.js";
import { gradeColours } from "../kit/colours.js";
import { type Figure, figureMarkup } from "../kit/figure.js";
import { type Content, type Markup, markup } from "../kit/markup.js";
import { facts, notice, page, paragraph, percentRange, section, tiles } from "../kit/page.js";
import { table } from "../kit/table.js";
import { bandRelianceFigure, comparisonFigure, reliabilityFigure, sensorsAloneFigure } from "./accuracy-figures.js";
import { contrastFigures } from "./contrast-figures.js";
import { latentFigures } from "./latent-figures.js";
import { layerErrorsFigure } from "./layer-errors-figure.js";
import { leaderText } from "./leader.js";
import { confusionFigure, foldsFigure, importanceFigure, learningFigure } from "./model-figures.js";
import { paperIndex, withPaperPlace } from "./paper-places.js";
import type { DataSummary, Evaluation, ModelResults, Signals, Study } from "./results.js";
import { buildsTable, gradesTable } from "./score-tables.js";
import { signalFigures } from "./signal-figures.js";
import { caveats, methods, paperRemark, summaryTable } from "./summary.js";
import { sensorTitle } from "./trace-figures.js";

interface Report {
  /** Self-contained: it holds every figure. */
  html: string;
  figures: Figure[];
}

export const REPORT_FILE = "report.html";
const FIGURES_FOLDER = "figures";
const MANY_UNFAMILIAR = 0.05;

function modelFigures({ grades, unit, simulated }: DataSummary, model: ModelResults): Figure[] {
  const { name, score, history, embeddings, trees, calibration, reliance, contrasts, layers } = model;
  const context = { model: name, grades, unit, simulated, optimistic: score.optimistic };
  return [
    confusionFigure(context, model.confusion),
    ...(layers?.length ? [layerErrorsFigure(context, layers)] : []),
    ...(reliance?.sensorsAlone.length ? [sensorsAloneFigure(context, reliance)] : []),
    ...(reliance?.bands.length ? [bandRelianceFigure(context, reliance)] : []),
    ...(contrasts?.length ? contrastFigures(context, contrasts) : []),
    ...(calibration ? [reliabilityFigure(context, calibration)] : []),
    ...(history.length > 0 ? [learningFigure(context, history)] : []),
    ...(embeddings ? latentFigures(context, embeddings) : []),
    ...(trees?.foldAccuracies.length ? [foldsFigure(context, trees)] : []),
    ...(trees ? [importanceFigure(context, trees)] : []),
  ];
}

function linkedFigure(figure: Figure): Markup {
  const file = `${FIGURES_FOLDER}/${figure.name}`;
  const links = markup`<a href="${file}.svg">SVG</a> · <a href="${file}.csv">CSV</a>`;
  return figureMarkup(figure, markup`<span class="screen-only">${figure.hint} ${links}</span>`);
}

function dataSection({ rig, grades, unit, windows }: DataSummary): Markup {
  const colours = gradeColours(grades);
  const rows = grades.map((grade, index) => ({ ...grade, colour: colours[index], windows: windows[index] }));
  return section(
    "Data",
    facts([
      [
        "Sensors",
        listOf(
          rig.sensors.map(({ name }) => sensorTitle(name)),
          Infinity,
        ),
      ],
      ["Sampling rate", hertz(rig.rate)],
      [
        "Windows",
        `${formatNumber(sum(windows))}, of up to ${count(rig.window, "sample")} (${duration(rig.window / rig.rate)})`,
      ],
    ]),
    table(rows, [
      {
        heading: "Grade",
        cell: ({ label, colour }) => markup`<span class="swatch" style="background:${colour}"></span>${label}`,
      },
      grades.some(({ value }) => value !== null) && {
        heading: withUnit("Value", unit),
        numeric: true,
        cell: ({ value }) => value,
      },
      { heading: "Windows", numeric: true, cell: (row) => formatNumber(row.windows) },
      { heading: "Share", numeric: true, cell: (row) => percent(row.windows / sum(windows)) },
    ]),
  );
}

function signalsSection({ sampled }: Signals, figures: Figure[]): Content {
  const note = sampled && paragraph(`Energies and RMS are of ${count(sampled, "window")}, drawn evenly by grade.`);
  return figures.length > 0 && section("Signals", note, figures.map(linkedFigure));
}

/** The comparison of several models on one data set. */
export function studyReport(study: Study): Report {
  const { data, models } = study;
  const comparison = comparisonFigure(study);
  const signals = signalFigures(data, study.signals).map(withPaperPlace);
  const figures = models.map((model) => modelFigures(data, model).map(withPaperPlace));
  const all = [comparison, ...signals, ...figures.flat()];
  const body = [
    caveats(data, models),
    section(
      "Summary",
      models.length > 1 && paragraph(markup`<b>${leaderText(models)}</b>`),
      summaryTable(models),
      methods(models),
      paperRemark(study),
      study.notes?.map((note) => paragraph(note)),
      linkedFigure(comparison),
    ),
    paperIndex(all),
    dataSection(data),
    signalsSection(study.signals, signals),
    models.map(({ name, description, score }, index) => {
      const result = `${percent(score.accuracy)} (95 % interval ${percentRange(score.interval)}${score.optimistic ? ", optimistic" : ""})`;
      const content = section(
        `Model ${name}`,
        paragraph(`${description}. Accuracy: ${result}. `, whyWide(score)),
        figures[index].map(linkedFigure),
      );
      return markup`<div id="model-${name}">${content}</div>`;
    }),
  ];
  return {
    html: page({ kind: "Study", subject: data.name, body, script: "turn" }),
    figures: all,
  };
}

/** One model, scored on one data set. */
export function evaluationReport(evaluation: Evaluation): Report {
  const { data, signals, model, file, sha256, unfamiliar, valueError, builds = [] } = evaluation;
  const { score, calibration } = model;
  const ofModel = modelFigures(data, model);
  const ofSignals = signalFigures(data, signals);
  const body = [
    caveats(data, [model]),
    unfamiliar > MANY_UNFAMILIAR &&
      notice(
        "Unfamiliar signals.",
        `${percent(unfamiliar)} of the windows are unlike those that the model was trained on. They are scored here, but would not count towards a pass.`,
      ),
    tiles([
      [
        score.optimistic ? "Accuracy, optimistic" : "Accuracy",
        percent(score.accuracy),
        `95 % interval: ${percentRange(score.interval)}`,
      ],
      ["Windows scored", formatNumber(score.windows), `of ${count(data.grades.length, "grade")}`],
      ["Unfamiliar", percent(unfamiliar), "of the windows"],
      valueError !== null && [
        "Value error",
        formatNumber(Number(valueError.toPrecision(3))),
        withUnit("mean, of a window", data.unit),
      ],
      calibration !== undefined && ["Calibration error", calibration.error.toFixed(3), "0 is perfect"],
    ]),
    paragraph(score.method, " ", whyWide(score)),
    section("By grade", gradesTable(data, model.confusion)),
    builds.length > 0 && section("By build", buildsTable(data, builds)),
    section(
      `Model ${model.name}`,
      paragraph(`${model.description}.`),
      facts([
        ["File", file],
        ["SHA-256", markup`<code>${sha256}</code>`],
      ]),
      ofModel.map(linkedFigure),
    ),
    dataSection(data),
    signalsSection(signals, ofSignals),
  ];
  return {
    html: page({ kind: "Evaluation", subject: `${basename(file)} on ${data.name}`, body, script: "turn" }),
    figures: [...ofModel, ...ofSignals],
  };
}

/** Writes `report.html` into `folder`, and each figure as SVG and CSV where the report links to it. */
export function writeReport(folder: string, { html, figures }: Report): void {
  for (const { name, svg, csv } of figures) {
    writeAtomically(join(folder, FIGURES_FOLDER, `${name}.svg`), svg);
    writeAtomically(join(folder, FIGURES_FOLDER, `${name}.csv`), csv);
  }
  writeAtomically(join(folder, REPORT_FILE), html);
}
