import type { Dataset, Group, Metadata } from "h5wasm/node";
import { range } from "../../base/lists.js";
import type { FrameField } from "../encoding.js";
import { LIMITS } from "../limits.js";
import { NamedArrays } from "../named-arrays.js";
import type { Samples } from "../recording.js";
import type { SourceFile } from "../source-file.js";
import type { FileContents } from "../stored.js";
import { arrayAxes } from "../strided.js";
import { openSession, type Session } from "./library.js";
import { precisionOf } from "./precision.js";
import { CLASSES, datasetGroup, encodingOf, type Slab, storedValues } from "./slabs.js";
import { converterOf, type Meaning, withMeaning } from "./values.js";

const N_BIT_FILTER = 5;
/** No filter, deflate, shuffle, Fletcher-32, szip, n-bit and scale-offset. */
const LAST_BUILT_IN_FILTER = 6;
const NAME_ATTRIBUTES = /^(channels?([ _]?names)?|columns|column[ _]?names|labels|names)$/i;
const NUMERIC_MATLAB_CLASS = /^(double|single|u?int\d+|logical)$/;

/** What netCDF leaves in samples that were never written, unless a variable has its own `_FillValue`. Bytes have none. */
const DEFAULT_FILLS: Record<string, number> = {
  ...{ int16: -32767, uint16: 65535, int32: -2147483647, uint32: 4294967295, int64: -(2 ** 63), uint64: 2 ** 64 },
  ...{ float32: 15 * 2 ** 119, float64: 15 * 2 ** 119 },
};

type HdfAttributes = Map<string, unknown>;

interface HdfWalk extends Session {
  arrays: NamedArrays;
  isMatlab: boolean;
}

/** The attributes that hold a few numbers or words. A list of one stands for its item. */
function attributesOf(entity: Group | Dataset): HdfAttributes {
  const attributes: HdfAttributes = new Map();
  for (const [name, attribute] of Object.entries(entity.attrs)) {
    const { type, size, total_size } = attribute.metadata;
    const isPlain =
      type === CLASSES.string || type === CLASSES.integer || (type === CLASSES.float && (size === 4 || size === 8));
    if (!isPlain || total_size > LIMITS.channels) continue;
    const value = attribute.json_value;
    attributes.set(name, Array.isArray(value) && value.length === 1 ? value[0] : value);
  }
  return attributes;
}

/** The numeric fields of a table's rows. A field that is an array gives one for each of its items. */
function fieldsOf(members: NonNullable<Metadata["compound_type"]>["members"]): (FrameField & { name: string })[] {
  const isMixed = members.some(({ littleEndian }) => littleEndian);
  return members.flatMap((member) => {
    const item = member.array_type ?? member;
    const encoding = encodingOf(item);
    const items = member.size / item.size;
    if (!encoding || items > LIMITS.channels) return [];
    return range(items).map((index) => ({
      ...encoding,
      bigEndian: isMixed && !item.littleEndian,
      offset: member.offset + index * item.size,
      name: items > 1 ? `${member.name}[${index}]` : member.name,
    }));
  });
}

/** How a data set's values become channels, or what it is if they cannot. */
function slabOf(name: string, metadata: Metadata, attributes: HdfAttributes, isMatlab: boolean): Slab | string {
  const shape = metadata.shape ?? [0];
  const members = metadata.compound_type?.members;
  const encoding = encodingOf(metadata);
  if (members?.every((member) => /^(r|i|real|imag)$/.test(member.name))) return "complex numbers";
  if (members && shape.length === 1) {
    const fields = fieldsOf(members);
    const names = fields.map((field) => `${name}/${field.name}`);
    return fields.length > 0 ? { names, fields, frames: shape[0], timeAxis: 0 } : "a table without numbers";
  }
  if (!encoding) return metadata.type === CLASSES.string ? "text" : "no real numbers";
  // MATLAB stores its axes in reverse.
  const axes = arrayAxes(name, isMatlab ? shape.toReversed() : shape);
  if (typeof axes === "string") return axes;
  const stored = (axis: number): number => (isMatlab ? shape.length - 1 - axis : axis);
  const given = [...attributes].find(
    ([key, value]) => NAME_ATTRIBUTES.test(key) && Array.isArray(value) && value.length === axes.names.length,
  );
  return {
    names: (given?.[1] as unknown[] | undefined)?.map((own) => `${name}/${own}`) ?? axes.names,
    fields: axes.names.map(() => ({ ...encoding, offset: 0 })),
    frames: axes.frames,
    timeAxis: stored(axes.timeAxis),
    channelAxis: axes.channelAxis === undefined ? undefined : stored(axes.channelAxis),
  };
}

/** What netCDF's attributes and its type say of a data set's numbers, or why they cannot be read. */
function meaningOf(session: Session, dataset: Dataset, attributes: HdfAttributes): Meaning | string {
  const { filters, metadata } = dataset;
  const plugIn = filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
  if (plugIn) return `packed with the plug-in ${plugIn.name || plugIn.id}, which h5repack -f GZIP=1 replaces`;
  // The library gives zeros for a source that it cannot find.
  if (metadata.virtual_sources?.length) return "a virtual data set";
  const bits = metadata.type === CLASSES.integer ? precisionOf(session, dataset) : undefined;
  const [, isFullWidth = 1] = filters.find(({ id }) => id === N_BIT_FILTER)?.cd_values ?? [];
  if (bits ? metadata.size > 4 : !isFullWidth) return "packed to n bits, and no plain integers of up to 32";
  const isNetCdf = "_NCProperties" in session.root.attrs || [...attributes.keys()].some((key) => /^_Netcdf4/.test(key));
  const fill = attributes.get("_FillValue") ?? (isNetCdf ? DEFAULT_FILLS[encodingOf(metadata)?.type ?? ""] : undefined);
  return {
    gain: attributes.get("scale_factor"),
    offset: attributes.get("add_offset"),
    absent: [fill, attributes.get("missing_value")].flatMap((marks) => marks ?? []).map(Number),
    bits: bits && { ...bits, signed: metadata.signed },
  };
}

/** Offers a data set whole, as numbers or texts. MATLAB stores its axes in reverse, and its text as numbers. */
async function addWhole(
  reading: HdfWalk,
  name: string,
  dataset: Dataset,
  meaning: Meaning,
  isText: boolean,
): Promise<void> {
  const { arrays, isMatlab, file } = reading;
  const { metadata } = dataset;
  const shape = isMatlab ? (metadata.shape ?? [0]).toReversed() : (metadata.shape ?? [0]);
  const encoding = encodingOf(metadata);
  async function texts(): Promise<string[]> {
    if (metadata.total_size * metadata.size > LIMITS.headerBytes)
      throw file.overLimit("bytes in one array of text", LIMITS.headerBytes);
    const stored: unknown[] = [dataset.json_value].flat();
    if (!isText) return stored.map(String);
    return range(shape[0]).map((row) =>
      stored
        .flatMap((code, at) => (at % shape[0] === row ? String.fromCharCode(Number(code)) : []))
        .join("")
        .trim(),
    );
  }
  if (isText || metadata.type === CLASSES.string)
    return arrays.addWhole({ name, shape: isText ? [shape[0]] : shape, texts });
  if (!encoding) return;
  const convert = converterOf(meaning);
  const values = async function* (start: number, count: number): AsyncGenerator<Samples> {
    for await (const stored of storedValues(reading, dataset, encoding, start, count))
      yield convert?.(stored, 0) ?? stored;
  };
  await arrays.addWhole({ name, shape, columnMajor: isMatlab, values });
}

async function addDataset(reading: HdfWalk, name: string, dataset: Dataset, attributes: HdfAttributes): Promise<void> {
  const { arrays, library, isMatlab, file } = reading;
  const { metadata } = dataset;
  const matlabClass = String(attributes.get("MATLAB_class") ?? "double");
  if (attributes.has("MATLAB_empty")) return arrays.addOther(name, "an empty array");
  // netCDF gives each dimension a data set that holds nothing.
  if (String(attributes.get("NAME")).startsWith("This is a netCDF dimension but not")) return;
  if (matlabClass === "cell" && metadata.total_size <= LIMITS.entries) {
    for (const [index, reference] of [dataset.value].flat().entries()) {
      const part = reference instanceof library.Reference ? dataset.dereference(reference) : undefined;
      if (part instanceof library.Dataset) await addEntity(reading, `${name}{${index + 1}}`, part);
    }
    return;
  }
  const isNumeric = NUMERIC_MATLAB_CLASS.test(matlabClass);
  const slab = isNumeric ? slabOf(name, metadata, attributes, isMatlab) : `a MATLAB ${matlabClass}`;
  const meaning = meaningOf(reading, dataset, attributes);
  if (typeof meaning === "string") {
    if (typeof slab !== "string") file.warn(`has "${name}", which is left out: it is ${meaning}.`);
    return arrays.addOther(name, meaning);
  }
  if (isNumeric || matlabClass === "char") await addWhole(reading, name, dataset, meaning, !isNumeric);
  if (typeof slab === "string") return arrays.addOther(name, slab);
  const group = withMeaning(datasetGroup(reading, dataset, slab), meaning);
  const units = [...attributes].find(([key]) => /^units?$/i.test(key))?.[1];
  for (const [index, channel] of group.channels.entries()) {
    const unit = Array.isArray(units) ? units[index] : units;
    if (typeof unit === "string" && unit) channel.unit = unit;
  }
  arrays.addGroup(group);
}

async function addEntity(reading: HdfWalk, name: string, entity: Group | Dataset): Promise<void> {
  reading.arrays.enter(name.split(/[/.{]/).length);
  const attributes = attributesOf(entity);
  for (const [key, value] of attributes) reading.arrays.addFact(name ? `${name}/${key}` : key, value);
  if (entity instanceof reading.library.Dataset) await addDataset(reading, name, entity, attributes);
}

/** Reads HDF5, and MATLAB 7.3, which is HDF5 with its own conventions. A channel is named by its path. */
export async function readHdf5(file: SourceFile, format: "hdf5" | "mat"): Promise<FileContents> {
  const reading: HdfWalk = { ...(await openSession(file)), arrays: new NamedArrays(file), isMatlab: format === "mat" };
  const { root, library, isMatlab } = reading;
  try {
    await addEntity(reading, "", root);
    for (const path of root.paths()) {
      if (isMatlab && path.startsWith("#")) continue;
      const entity = root.get(path);
      const name = isMatlab ? path.replaceAll("/", ".") : path;
      if (entity instanceof library.Group || entity instanceof library.Dataset) await addEntity(reading, name, entity);
    }
    return { ...reading.arrays.contents(format), close: () => void root.close() };
  } catch (error) {
    root.close();
    throw reading.blame(error);
  }
}
