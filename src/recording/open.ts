import { basename, extname } from "node:path";
import { decodeText, isUtf16 } from "../base/text.js";
import { readBinary } from "./binary.js";
import { recordingOf } from "./contents.js";
import { readNpy } from "./npy.js";
import type { OpenOptions, Recording } from "./recording.js";
import { SourceFile } from "./source-file.js";
import type { FileContents } from "./stored.js";
import { readWav, WAV_SIGNATURE } from "./wav.js";

interface Format {
  extensions: string[];
  /** Matches the first bytes, as Latin-1. It outranks the extension. */
  signature?: RegExp;
  read(file: SourceFile): FileContents | Promise<FileContents>;
}

async function readText(file: SourceFile): Promise<FileContents> {
  return (await import("./text/csv.js")).readCsv(file);
}

const TEXT_EXTENSIONS = [".csv", ".tsv", ".txt", ".tab", ".asc"];
// All but the simplest readers are loaded on demand, so that no file pays for another format's library.
const FORMATS: Format[] = [
  { extensions: [".wav", ".wave", ".rf64", ".bwf", ".w64"], signature: WAV_SIGNATURE, read: readWav },
  { extensions: [".npy"], signature: /^\x93NUMPY/, read: readNpy },
  { extensions: [".npz"], read: async (file) => (await import("./npz.js")).readNpz(file) },
  { extensions: [".tdms"], signature: /^TDSm/, read: async (file) => (await import("./tdms/tdms.js")).readTdms(file) },
  {
    extensions: [],
    signature: /^MATLAB.{506}\x89HDF/s,
    read: async (file) => (await import("./hdf5/hdf5.js")).readHdf5(file, "mat"),
  },
  {
    extensions: [".mat"],
    signature: /^MATLAB 5/,
    read: async (file) => (await import("./matlab/mat.js")).readMat(file),
  },
  {
    extensions: [".h5", ".hdf5", ".hdf", ".he5", ".nc"],
    signature: /^\x89HDF\r\n/,
    read: async (file) => (await import("./hdf5/hdf5.js")).readHdf5(file, "hdf5"),
  },
  {
    extensions: [".parquet", ".pq"],
    signature: /^PAR1/,
    read: async (file) => (await import("./parquet/parquet.js")).readParquet(file),
  },
  {
    extensions: [".lvm"],
    signature: /^.{0,3}LabVIEW Measurement/,
    read: async (file) => (await import("./text/lvm.js")).readLvm(file),
  },
  { extensions: TEXT_EXTENSIONS, read: readText },
];
const HEADERLESS_EXTENSIONS = [".bin", ".raw", ".dat", ".pcm", ".f32", ".f64", ".i16"];
const EXTENSIONS = new Set([...FORMATS.flatMap(({ extensions }) => extensions), ...HEADERLESS_EXTENSIONS]);
/** Hidden files, the lock files of office programs, and the notes that people keep beside their data. */
const BYSTANDER = /^(\.|~\$|(readme|notes?|licen[cs]e|log)\.txt$)/i;

/** Whether a file in a folder listing is named like a recording. */
export function isRecordingName(name: string): boolean {
  return EXTENSIONS.has(extname(name).toLowerCase()) && !BYSTANDER.test(basename(name));
}

/** What the reader of its format finds in a file. */
export async function contentsOf(file: SourceFile, { binary }: OpenOptions): Promise<FileContents> {
  const extension = extname(file.path).toLowerCase();
  const mayBeRaw = binary && !TEXT_EXTENSIONS.includes(extension) && extension !== ".lvm";
  if (isUtf16(file.bytes(0, 4)) && !mayBeRaw) file.rewrite("UTF-16 text", decodeText);
  const opening = file.bytes(0, 1024).toString("latin1");
  const format =
    FORMATS.find(({ signature }) => signature?.test(opening)) ??
    FORMATS.find(({ extensions }) => extensions.includes(extension));
  if (extension === ".nc" && opening.startsWith("CDF"))
    throw file.refusal("is classic netCDF.\nSave it as netCDF-4, which is HDF5.");
  if (format) return format.read(file);
  if (binary) return readBinary(file, binary);
  if (/^[\t\n\r -~\x80-\xff]*\d[\t ,;"]*[\r\n][\t\n\r -~\x80-\xff]*$/.test(opening)) return readText(file);
  throw file.refusal(
    "has no header that alloyscope knows.\n" +
      "If it is raw samples, give their layout in a rig, such as `binary: { type: float64, channels: 3 }`, with --rig.",
  );
}

/** Opens a recording in any format that alloyscope reads. The caller closes it. */
export async function openRecording(path: string, options: OpenOptions = {}): Promise<Recording> {
  const file = new SourceFile(
    path,
    options.hashes?.find((hash) => hash.path === path),
  );
  let contents: FileContents | undefined;
  try {
    contents = await contentsOf(file, options);
    return await recordingOf(file, contents, options);
  } catch (error) {
    file.close();
    await contents?.close?.();
    throw error;
  }
}
