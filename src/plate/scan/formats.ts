import { createReadStream, statSync } from "node:fs";
import { extname } from "node:path";
import { InputError, namingFile } from "../../base/errors.js";
import { readCliFile } from "./cli.js";
import { readIlt } from "./ilt.js";
import type { ScanListener } from "./listener.js";
import { readOvf } from "./ovf.js";

/** By their endings. */
const NOT_READ: Record<string, string> = {
  ".3mf": "a 3MF file, with or without a toolpath",
  ".slc": "an SLC slice file",
  ".sli": "an EOS slice file",
  ".openjz": "an EOS job",
  ".slm": "an SLM job",
  ".mtt": "a Renishaw job",
  ".stl": "an STL model, with no vectors",
  ".gcode": "G-code",
};
const TABLES = /\.(csv|tsv|xlsx?)$/i;

/** Whether a file's name says that it is a scan path, even one that is not read. */
export function isScanFile(path: string): boolean {
  return /\.(cli|ilt|ovf)$/i.test(path) || extname(path).toLowerCase() in NOT_READ;
}

/** Streams a scan file to `listener`. */
export function readScanFile(path: string, listener: ScanListener, signal?: AbortSignal): Promise<void> {
  return namingFile(path, async () => {
    const ending = extname(path).toLowerCase();
    const other = statSync(path).isFile() ? (TABLES.test(path) ? "a table of points" : NOT_READ[ending]) : "no file";
    if (other)
      throw new InputError(
        `${path} is ${other}, and is not read as a scan path.\n` +
          "Export the hatched slices as Common Layer Interface (.cli or .ilt) or as OpenVectorFormat (.ovf).",
      );
    if (ending === ".ovf") return readOvf(path, listener, signal);
    if (ending === ".ilt" || ending === ".zip") return readIlt(path, listener, signal);
    return readCliFile(path, createReadStream(path, { highWaterMark: 2 ** 20 }), listener, signal);
  });
}
