import type { Command } from "commander";
import { count } from "../../base/wording.js";
import { csvLine } from "../../base/write-csv.js";
import type { PredictOptions, WindowPrediction } from "../../jobs/predict.js";
import { threadsOption } from "../options.js";
import { command, LinePrinter, say, suggestNext, terminalJob } from "../terminal.js";

const COLUMNS = ["file", "start", "label", "confidence", "value", "unfamiliar", "fault", "sensor", "length"];

function csvRow({ file, start, label, confidence, value, unfamiliar, fault, length }: WindowPrediction): string {
  const rounded = (number: number | null): number | null => number && Number(number.toPrecision(6));
  return csvLine([
    file,
    start,
    label,
    rounded(confidence),
    rounded(value),
    unfamiliar,
    fault?.kind,
    fault?.sensor,
    length,
  ]);
}

/** Node 20 optimises lukewarm code too, which takes a core from the kernels for a fifth of a short run. */
async function optimiseHotCodeOnly(): Promise<void> {
  if (process.versions.node.startsWith("20."))
    (await import("node:v8")).setFlagsFromString("--interrupt-budget=2000000");
}

export const predictCommand: Command = command(
  "predict",
  "Score recordings: one row a window, as CSV or, with --json, as JSON lines",
  "predict cube.safetensors build-7/layer_0012.wav > windows.csv",
)
  .argument("<model>", "the file that train wrote")
  .argument("<file...>", "recordings from the model's rig, or folders of them")
  .addOption(threadsOption())
  .action(async (model: string, files: string[], { json, ...options }: PredictOptions & { json?: boolean }) => {
    await optimiseHotCodeOnly();
    const { predict } = await import("../../jobs/predict.js");
    const printer = new LinePrinter();
    const seen = { windows: 0, unfamiliar: 0, setAside: 0 };
    try {
      for await (const window of predict(model, files, { ...options, ...terminalJob() })) {
        if (seen.windows++ === 0 && !json) printer.add(csvLine(COLUMNS));
        seen.unfamiliar += Number(window.unfamiliar);
        seen.setAside += Number(window.label === null);
        printer.add(json ? `${JSON.stringify(window)}\n` : csvRow(window));
        if (printer.isFull && !(await printer.flush())) return;
      }
    } finally {
      await printer.flush();
    }
    if (json) return;
    const setAside = seen.setAside > 0 ? `, of which ${seen.setAside} flat or not finite and so without a label` : "";
    say(`${count(seen.windows, "window")}; ${seen.unfamiliar} unfamiliar${setAside}.`);
    suggestNext("qualify", model, "BUILD", "--plan", "plan.csv", "--out", "BUILD.record");
  });
