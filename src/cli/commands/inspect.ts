import type { Command } from "commander";
import type { InspectOptions } from "../../jobs/inspect.js";
import { command, terminalJob } from "../terminal.js";

export const inspectCommand: Command = command(
  "inspect",
  "Show what a recording, data set, model or record holds",
  "inspect layer_0012.wav",
  "inspect build.bin --rig rig.yaml",
)
  .argument("<file>", "a recording in WAV, NPY, NPZ, CSV, LVM, TDMS, HDF5, MAT, Parquet or headerless binary")
  .option("--rig <rig>", '"paper", or a file: the layout of headerless binary, or a trigger to try')
  .option("--rate <rate>", "samples a second, such as 20000 or 400kHz, where the file does not say")
  .action(async (file: string, { json = false, ...options }: InspectOptions & { json?: boolean }) => {
    const [{ inspect }, { showRecording }] = await Promise.all([
      import("../../jobs/inspect.js"),
      import("../show-recording.js"),
    ]);
    showRecording(await inspect(file, { ...options, ...terminalJob() }), json);
  });
