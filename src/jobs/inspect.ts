import { existsSync } from "node:fs";
import { join } from "node:path";
import { namingFile } from "../base/errors.js";
import { isDataset } from "../dataset/store.js";
import { type DatasetInspection, inspectDataset } from "../inspect/dataset.js";
import { inspectModel, type ModelInspection } from "../inspect/model.js";
import type { InspectOptions } from "../inspect/options.js";
import type { RecordInspection } from "../inspect/record.js";
import { inspectRecording, type RecordingInspection } from "../inspect/recording.js";
import { inspectScan, type ScanInspection } from "../inspect/scan.js";
import { isModelFile } from "../model/file/model-file.js";
import { isScanFile } from "../plate/scan/formats.js";

/** `kind` tells what the file turned out to be. */
export type Inspection = RecordingInspection | DatasetInspection | ModelInspection | RecordInspection | ScanInspection;

/** Shows what a file holds. */
export async function inspect(path: string, options: InspectOptions = {}): Promise<Inspection> {
  if (isDataset(path)) return inspectDataset(path);
  if (isScanFile(path)) return inspectScan(path, options.signal);
  const record = [join(path, "record.sqlite"), path].find((file) => file.endsWith(".sqlite") && existsSync(file));
  if (record) return (await import("../inspect/record.js")).inspectRecord(record);
  if (/\.safetensors$/i.test(path) || (await namingFile(path, () => isModelFile(path)))) return inspectModel(path);
  return inspectRecording(path, options);
}
