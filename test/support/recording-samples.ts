import { readdirSync } from "node:fs";
import { fixture, fixtureBytes, lvmFile, NAMES, pack, RATE, ROWS, wavFile } from "./recordings.js";
import { daqmxFile, tdmsFile } from "./tdms.js";

export const BINARY_LAYOUT = { type: "float64", channels: 3 } as const;
const UNREADABLE = ["lzf.h5", "sparse.h5"];

/** One signal in every format, by file name. */
export const SAMPLES: Record<string, Buffer> = {
  ...Object.fromEntries(
    readdirSync(fixture(""))
      .filter((name) => !UNREADABLE.includes(name))
      .map((name) => [name, fixtureBytes(name)]),
  ),
  "uint8.wav": wavFile({ type: "uint8" }),
  "int24-rifx.wav": wavFile({ type: "int24", container: "RIFX" }),
  "int32-extensible.wav": wavFile({ type: "int32", extensible: true }),
  "float64-rf64.wav": wavFile({ type: "float64", container: "RF64" }),
  "planar.tdms": tdmsFile(),
  "interleaved-big-endian.tdms": tdmsFile({ interleaved: true, bigEndian: true }),
  "daqmx.tdms": daqmxFile(),
  "tabs.lvm": Buffer.from(lvmFile()),
  "commas-with-a-time-each.lvm": Buffer.from(lvmFile({ separator: ",", times: "Multi" })),
  "segments-without-times.lvm": Buffer.from(lvmFile({ decimal: ",", times: "No", segmentRows: 50 })),
  "timed.csv": Buffer.from(
    `time,${NAMES}\n${ROWS.map((row, index) => `${[index / RATE, ...row].map((value) => value.toFixed(7))}\n`).join("")}`,
  ),
  "advantech.bin": pack("float64", ROWS.flat()),
};
