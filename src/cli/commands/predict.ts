import type { Command } from "commander";
import { count } from "../../base/wording.js";
import { csvLine } from "../../base/write-csv.js";
import type { PredictOptions, WindowPrediction } from "../../jobs/predict.js";
import type { Model } from "../../model/model.js";
import { threadsOption, withSwapOptions } from "../options.js";
import { command, LinePrinter, say, suggestNext, terminalJob } from "../terminal.js";

const COLUMNS = [
  "file",
  "start",
  "label",
  "confidence",
  "value",
  "unfamiliar",
  "fault",
  "sensor",
  "length",
  "track",
  "time",
  "unit",
  "novelty",
];

function csvRow(row: WindowPrediction, { grades, unit }: Model): string {
  const { file, start, label, confidence, value, unfamiliar, fault, length, track, time, probabilities } = row;
  const rounded = (number: number | null): number | null => number && Number(number.toPrecision(6));
  const reading = [label, rounded(confidence), rounded(value), unfamiliar, fault?.kind, fault?.sensor];
  return csvLine([
    file,
    start,
    ...reading,
    length,
    track,
    time,
    unit,
    rounded(row.novelty),
    ...grades.map((_, grade) => rounded(probabilities[grade] ?? null)),
  ]);
}

/** Node 20 optimises lukewarm code too, which takes a core from the kernels for a fifth of a short run. */
async function optimiseHotCodeOnly(): Promise<void> {
  if (process.versions.node.startsWith("20."))
    (await import("node:v8")).setFlagsFromString("--interrupt-budget=2000000");
}

export const predictCommand: Command = command(
  "predict",
  "Score recordings or cut windows: one row a window, track or file, as CSV or, with --json, as JSON lines",
  "predict cube.safetensors build-7/layer_0012.wav > windows.csv",
  "predict lines.safetensors lines/ --by file",
  "predict cut.safetensors cut.npz --by track",
)
  .argument("<model>", "the file that train wrote")
  .argument(
    "<file...>",
    "recordings from the model's rig, folders or a manifest of them, cut windows, the paper's files, or a data set",
  )
  .option("--by <unit>", "what gets a row: window (the default), track or file")
  .addOption(threadsOption())
  .action(async (path: string, files: string[], { json, ...options }: PredictOptions & { json?: boolean }) => {
    await optimiseHotCodeOnly();
    const { predict } = await import("../../jobs/predict.js");
    const model = await (await import("../../model/file/model-file.js")).loadModel(path);
    const header = [...COLUMNS, ...model.grades.map(({ label }) => `p_${label}`)];
    const printer = new LinePrinter();
    const seen = { windows: 0, unfamiliar: 0, setAside: 0 };
    try {
      for await (const window of predict(model, files, { ...options, ...terminalJob() })) {
        if (seen.windows++ === 0 && !json) printer.add(csvLine(header));
        seen.unfamiliar += Number(window.unfamiliar);
        seen.setAside += Number(window.label === null);
        printer.add(json ? `${JSON.stringify(window)}\n` : csvRow(window, model));
        if (printer.isFull && !(await printer.flush())) return;
      }
    } finally {
      await printer.flush();
    }
    if (json) return;
    const setAside =
      seen.setAside > 0 ? `, of which ${seen.setAside} empty, flat or not finite and so without a label` : "";
    say(`${count(seen.windows, options.by ?? "window")}; ${seen.unfamiliar} unfamiliar${setAside}.`);
    suggestNext("qualify", path, "BUILD", "--plan", "plan.csv", "--out", "BUILD.record");
  });

withSwapOptions(predictCommand);
