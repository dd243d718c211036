import { VERSION } from "../../base/package.js";
import { encoded, type Message } from "../../base/protobuf.js";

/** Old enough for any runtime in use, and the last set in which reductions take their axes as an attribute. */
const [IR_VERSION, OPERATOR_SET] = [8, 17];

/** A float tensor that enters or leaves the graph. A side that is a word may have any size. */
export interface Port {
  name: string;
  shape: (number | string)[];
}

type Attributes = Record<string, number | number[]>;

const DATA_TYPE = { float: 1, int32: 6 };
const ATTRIBUTE_TYPE = { float: 1, int: 2, ints: 7 };

function attribute([name, value]: [string, number | number[]]): Message {
  if (Array.isArray(value)) return { 1: name, 8: value, 20: ATTRIBUTE_TYPE.ints };
  return Number.isInteger(value)
    ? { 1: name, 3: value, 20: ATTRIBUTE_TYPE.int }
    : { 1: name, 2: Float32Array.of(value), 20: ATTRIBUTE_TYPE.float };
}

function valueInfo({ name, shape }: Port): Message {
  const sides = shape.map((side): Message => (typeof side === "string" ? { 2: side } : { 1: side }));
  const tensorType = { 1: DATA_TYPE.float, 2: { 1: sides } };
  return { 1: name, 2: { 1: tensorType } };
}

/** An ONNX graph in the making. Each method gives the name of the value that it adds. */
export class Graph {
  private readonly nodes: Message[] = [];
  private readonly constants: Message[] = [];

  constant(name: string, values: Float32Array | Int32Array, dims: number[] = [values.length]): string {
    const dataType = values instanceof Float32Array ? DATA_TYPE.float : DATA_TYPE.int32;
    const rawData = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.constants.push({ 1: dims, 2: dataType, 8: name, 9: rawData });
    return name;
  }

  apply(opType: string, input: string[], attributes: Attributes = {}): string {
    const name = `${opType}${this.nodes.length}`;
    this.nodes.push({ 1: input, 2: name, 3: name, 4: opType, 5: Object.entries(attributes).map(attribute) });
    return name;
  }

  /** The bytes of a model file whose `output` is the value that was added last. */
  encode(input: Port, output: Port, docString: string): Uint8Array {
    const nodes = this.nodes.with(-1, { ...this.nodes.at(-1), 2: output.name });
    const graph = { 1: nodes, 2: "network", 5: this.constants, 11: valueInfo(input), 12: valueInfo(output) };
    return encoded({
      1: IR_VERSION,
      2: "alloyscope",
      3: VERSION,
      6: docString,
      7: graph,
      8: { 1: "", 2: OPERATOR_SET },
    });
  }
}
