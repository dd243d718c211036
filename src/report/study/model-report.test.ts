import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../../test/support/environment.js";
import { madeUpEvaluation, madeUpStudy } from "../../../test/support/made-up-results.js";
import { range } from "../../base/lists.js";
import { accuracyOf, whyWide } from "../../model/metrics.js";
import { gradeColours } from "../kit/colours.js";
import { evaluationReport, studyReport, writeReport } from "./model-report.js";

const named = (report, name) => report.figures.find((figure) => figure.name === name);
const numbers = (report, name) =>
  Papa.parse(named(report, name).csv.trim(), { header: true, dynamicTyping: true }).data;
const summaryOf = ({ html }) =>
  [...parseHTML(html).document.querySelector("table").querySelectorAll("tr")].map((row) =>
    [...row.children].map((cell) => cell.textContent),
  );

describe("a study", () => {
  const study = madeUpStudy();
  const report = studyReport(study);
  const folder = scratchFolder();

  test("leads with held-out accuracy, and sets the seeds and the paper beside it", () => {
    const [heading, first, second] = summaryOf(report);
    expect(heading.slice(1, 3)).toEqual(["Held-out accuracy", "95 % interval"]);
    expect(first.slice(1)).toEqual(["81.2 %", "79.1 to 82.8 %", "81.0 ± 1.0 %", "5,000", "84.5 %"]);
    expect(second.at(-1)).toBe("–");
  });

  test("writes every figure where the page links to it", () => {
    writeReport(folder, report);
    const { document } = parseHTML(readFileSync(join(folder, "report.html"), "utf8"));
    const links = [...document.querySelectorAll("figcaption a")].map((link) => link.getAttribute("href"));
    expect(links).toHaveLength(2 * 19);
    expect(
      readdirSync(join(folder, "figures"))
        .map((name) => `figures/${name}`)
        .sort(),
    ).toEqual(links.sort());
  });

  test("gives the numbers of its figures", () => {
    expect(numbers(report, "cnn-2-confusion")[1]["20%-Cu"]).toBe(study.models[0].confusion[1][0]);
    const band = numbers(report, "sensor-2-acoustic-bands").find((row) => row.grade === "60%-Cu" && row.low_hz === 4e4);
    expect(band.mean_energy).toBeCloseTo(study.signals.sensors[1].bands.mean[2][4], 8);
    expect(numbers(report, "recording").filter((row) => row.window === 2)).toHaveLength(5000);
    expect(numbers(report, "sensor-1-optical-rms")[0].median).toBeCloseTo(0.4, 1);
  });

  test("gives each grade one colour in all figures", () => {
    for (const name of [
      "sensor-1-optical-windows",
      "sensor-1-optical-bands",
      "sensor-2-acoustic-rms",
      "fusion-latent",
      "fusion-tsne",
    ]) {
      for (const colour of gradeColours(study.data.grades)) expect(named(report, name).svg).toContain(colour);
    }
  });

  test("marks simulated data on every figure, and only the trees' folds as optimistic", () => {
    expect(report.figures.filter(({ svg }) => !svg.includes(">Simulated data"))).toEqual([]);
    expect(report.figures.filter(({ svg }) => svg.includes("Optimistic<")).map(({ name }) => name)).toEqual([
      "fusion-folds",
    ]);
  });
});

test("after a random split, every accuracy is called optimistic and none held-out", () => {
  const study = madeUpStudy({ sensors: [] });
  study.data.simulated = false;
  study.signals = { sensors: [] };
  for (const { score } of study.models) score.optimistic = true;
  const report = studyReport(study);
  expect(summaryOf(report).map((row) => row[1])).toEqual(["Accuracy", "81.2 %optimistic", "95.3 %optimistic"]);
  expect(report.figures.filter(({ svg }) => !svg.includes(">Optimistic<"))).toEqual([]);
  expect(report.html).not.toContain("Simulated");
});

test("a study names its best model, says which leads are beyond chance, and which models only guess", () => {
  const study = madeUpStudy({ sensors: [] });
  const [weak, best] = study.models;
  Object.assign(weak, { gap: { behind: 0.141, beyondChance: true }, training: { epochs: 300, batch: 256, seed: 4 } });
  best.gap = { isBest: true, behind: 0, beyondChance: false };
  weak.score.interval[0] = 0.1;
  const report = studyReport(study);
  expect(report.html).toContain("fusion is the most accurate. Its lead over cnn-2 is beyond chance.");
  expect(report.html).toMatch(/of cnn-2 \(81.2 %\) cannot be told from guessing/);
  expect(report.html).toContain("300 epochs, batch 256, seed 4");
  expect(named(report, "accuracy").svg).toContain(">Guessing<");
});

test("an evaluation gives the model's file, the unfamiliar share, and the errors of each layer with their unit", () => {
  const evaluation = madeUpEvaluation();
  evaluation.data.unit = "wt % Cu";
  const report = evaluationReport(evaluation);
  const { textContent } = parseHTML(report.html).document.querySelector("main");
  expect(textContent).toMatch(
    /Unfamiliar37.5 %.*Value error2.31mean, of a window \(wt % Cu\).*cube.safetensorsSHA-2565be07a13/s,
  );
  expect(numbers(report, "fusion-layers")[7]).toMatchObject({ layer: 8, wrong: 0.8, "value_error (wt % Cu)": -14 });
});

test("an evaluation gives recall and F1, keeps builds apart, and says why a perfect score has a wide interval", () => {
  const evaluation = madeUpEvaluation();
  const { model } = evaluation;
  const perfect = range(1440).map((window) => ({ grade: 0, group: window % 24, probabilities: [1, 0] }));
  Object.assign(model.score, accuracyOf(perfect));
  model.confusion = range(5).map((grade) => range(5).map((taken) => (taken === grade ? 6 : taken === 0 ? 2 : 0)));
  evaluation.builds = ["A", "B"].map((build) => ({ ...model.score, build, unfamiliar: 0, valueError: null }));
  model.layers = model.layers.map((layer, at) => ({ ...layer, build: "AB"[at % 2] }));
  const report = evaluationReport(evaluation);
  expect(summaryOf(report)[2].slice(1)).toEqual(["8", "75.0 %", "100.0 %", "85.7 %"]);
  expect(report.html).toMatch(/86.2 to 100.0 %.*1,440 windows come from 24 layers.*By build/s);
  expect(named(report, "fusion-layers").svg).toMatch(/Build A.*Build B/s);
  expect(whyWide(accuracyOf(perfect.map((window, group) => ({ ...window, group }))))).toBeUndefined();
});

test("the t-SNE of many windows shows a sample that keeps a rare grade whole", () => {
  const { data, models } = madeUpStudy({ embedded: 3000 });
  models[1].embeddings.grade = range(3000).map((window) => (window < 7 ? 4 : window % 2));
  const shown = numbers(evaluationReport(madeUpEvaluation({ data, models })), "fusion-tsne");
  expect(new Set(shown.map((row) => row.window)).size).toBe(1500);
  expect(shown.filter((row) => row.grade === "100%-Cu")).toHaveLength(7);
});

test("a dead sensor, an absent grade and a diverged training leave no NaN in a figure", () => {
  const study = madeUpStudy({
    grades: ["a", "b"].map((label) => ({ label, value: null })),
    sensors: ["é", "è"],
    embedded: 9,
  });
  const [dead] = study.signals.sensors;
  dead.examples = [new Float32Array(5000), []];
  dead.rms = [[0, 0, NaN], []];
  dead.bands.mean = dead.bands.deviation = [new Float32Array(15), new Float32Array(15).fill(NaN)];
  const model = study.models[1];
  model.confusion[1] = [0, 0];
  model.history = [{ loss: NaN, accuracy: null, validationLoss: null, validationAccuracy: null }];
  model.embeddings.values.fill(0).fill(NaN, 0, 1);
  model.trees.importance = new Float32Array(16);
  const { figures } = studyReport(study);
  expect(figures.filter(({ svg, csv }) => /NaN|Infinity|undefined/.test(svg + csv)).map(({ name }) => name)).toEqual(
    [],
  );
  expect(new Set(figures.map(({ name }) => name)).size).toBe(19);
});
