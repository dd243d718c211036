import { resolve } from "node:path";
import { Dataset, File, Group, type Metadata, Reference, ready } from "h5wasm/node";
import type { ChannelGroup, Contents } from "../contents.js";
import { LIMITS } from "../limits.js";
import { firstValues, NamedArrays } from "../named-arrays.js";
import type { SourceFile } from "../source-file.js";
import { arrayAxes } from "../strided.js";
import { briefly, CLASSES, datasetGroup, encodingOf, type Slab } from "./slabs.js";

/** No filter, deflate, shuffle, Fletcher-32, szip, n-bit and scale-offset. */
const LAST_BUILT_IN_FILTER = 6;
const NAME_ATTRIBUTES = /^(channels?([ _]?names)?|columns|column[ _]?names|labels|names)$/i;
const NUMERIC_MATLAB_CLASS = /^(double|single|u?int\d+|logical)$/;

type Attributes = Map<string, unknown>;

/** The attributes that hold a few numbers or words. A list of one stands for its item. */
function attributesOf(entity: Group | Dataset): Attributes {
  const attributes: Attributes = new Map();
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

/** How a data set's values become channels, or what it is if they cannot. */
function slabOf(name: string, metadata: Metadata, attributes: Attributes, isMatlab: boolean): Slab | string {
  const shape = metadata.shape ?? [0];
  const members = metadata.compound_type?.members;
  const encoding = encodingOf(metadata);
  if (members?.every((member) => /^(r|i|real|imag)$/.test(member.name))) return "complex numbers";
  if (members && shape.length === 1) {
    const numeric = members.filter((member) => encodingOf(member));
    const fields = numeric.flatMap((member) =>
      [encodingOf(member) ?? []].flat().map((type) => ({ ...type, offset: member.offset })),
    );
    const names = numeric.map((member) => `${name}/${member.name}`);
    return numeric.length > 0 ? { names, fields, frames: shape[0], timeAxis: 0 } : "a table without numbers";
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

/** Applies `scale_factor` and `add_offset`, the usual way to store volts as integers, and `units`. */
function withUnits(group: ChannelGroup, attributes: Attributes): ChannelGroup {
  const unit = attributes.get("units") ?? attributes.get("unit");
  const channels = group.channels.map((channel) => (typeof unit === "string" ? { ...channel, unit } : channel));
  const [gain, offset] = [attributes.get("scale_factor") ?? 1, attributes.get("add_offset") ?? 0];
  if (gain === 1 && offset === 0) return { ...group, channels };
  const forChannel = (factor: unknown, column: number): number =>
    Number(Array.isArray(factor) ? factor[column] : factor);
  async function* read(columns: readonly number[]): ReturnType<ChannelGroup["read"]> {
    for await (const chunk of group.read(columns)) {
      yield chunk.map((samples, index) => {
        const [times, plus] = [forChannel(gain, columns[index]), forChannel(offset, columns[index])];
        const scaled = new Float64Array(samples);
        for (let at = 0; at < scaled.length; at++) scaled[at] = scaled[at] * times + plus;
        return scaled;
      });
    }
  }
  return { channels, read };
}

async function addDataset(
  arrays: NamedArrays,
  name: string,
  dataset: Dataset,
  attributes: Attributes,
  isMatlab: boolean,
): Promise<void> {
  const { metadata } = dataset;
  const matlabClass = String(attributes.get("MATLAB_class") ?? "double");
  if (attributes.has("MATLAB_empty")) return arrays.addOther(name, "an empty array");
  if (matlabClass === "cell" && metadata.total_size <= LIMITS.channels) {
    for (const [index, reference] of [dataset.value].flat().entries()) {
      const part = reference instanceof Reference ? dataset.dereference(reference) : undefined;
      if (part instanceof Dataset) await addEntity(arrays, `${name}{${index + 1}}`, part, isMatlab);
    }
    return;
  }
  if (!NUMERIC_MATLAB_CLASS.test(matlabClass)) return arrays.addOther(name, `a MATLAB ${matlabClass}`);
  // The library gives zeros for a source that it cannot find.
  if (metadata.virtual_sources?.length) return arrays.addOther(name, "a virtual data set");
  const plugIn = dataset.filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
  if (plugIn)
    throw arrays.file.refusal(
      `has "${name}" packed with the plug-in ${plugIn.name || plugIn.id}, which alloyscope lacks.\n` +
        "Save it with gzip or without compression: h5repack -f GZIP=1 does that.",
    );
  const slab = slabOf(name, metadata, attributes, isMatlab);
  if (typeof slab !== "string") return arrays.addGroup(withUnits(datasetGroup(arrays.file, dataset, slab), attributes));
  arrays.addOther(name, slab);
  const encoding = encodingOf(metadata);
  if (!encoding || metadata.total_size !== 1) return;
  const single = { names: [name], fields: [{ ...encoding, offset: 0 }], frames: 1, timeAxis: 0 };
  arrays.addSetting(name, (await firstValues(datasetGroup(arrays.file, dataset, single), 0, 1))[0]);
}

async function addEntity(arrays: NamedArrays, name: string, entity: Group | Dataset, isMatlab: boolean): Promise<void> {
  arrays.enter(name.split(/[/.{]/).length);
  const attributes = attributesOf(entity);
  for (const [key, value] of attributes) arrays.addSetting(name ? `${name}/${key}` : key, Number(value));
  if (entity instanceof Dataset) await addDataset(arrays, name, entity, attributes, isMatlab);
}

/** Reads HDF5, and MATLAB 7.3, which is HDF5 with its own conventions. A channel is named by its path. */
export async function readHdf5(file: SourceFile, format: "hdf5" | "mat"): Promise<Contents> {
  (await ready).activate_throwing_error_handler();
  const isMatlab = format === "mat";
  const arrays = new NamedArrays(file);
  let root: File | undefined;
  try {
    root = new File(resolve(file.path), "r");
    await addEntity(arrays, "", root, isMatlab);
    for (const path of root.paths()) {
      if (isMatlab && path.startsWith("#")) continue;
      const entity = root.get(path);
      const name = isMatlab ? path.replaceAll("/", ".") : path;
      if (entity instanceof Group || entity instanceof Dataset) await addEntity(arrays, name, entity, isMatlab);
    }
    return { ...(await arrays.contents(format)), close: () => void root?.close() };
  } catch (error) {
    root?.close();
    throw file.blame(briefly(error));
  }
}
