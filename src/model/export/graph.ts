import onnxProto, { type onnx as Onnx } from "onnx-proto";
import { VERSION } from "../../base/package.js";

const { AttributeProto, ModelProto, TensorProto } = onnxProto.onnx;
const { AttributeType } = AttributeProto;
/** Old enough for any runtime in use, and the last set in which reductions take their axes as an attribute. */
const [IR_VERSION, OPERATOR_SET] = [8, 17];

/** A float tensor that enters or leaves the graph. A side that is a word may have any size. */
export interface Port {
  name: string;
  shape: (number | string)[];
}

type Attributes = Record<string, number | number[]>;

function attribute([name, value]: [string, number | number[]]): Onnx.IAttributeProto {
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value };
  return Number.isInteger(value)
    ? { name, type: AttributeType.INT, i: value }
    : { name, type: AttributeType.FLOAT, f: value };
}

function valueInfo({ name, shape }: Port): Onnx.IValueInfoProto {
  const dim = shape.map((side) => (typeof side === "string" ? { dimParam: side } : { dimValue: side }));
  return { name, type: { tensorType: { elemType: TensorProto.DataType.FLOAT, shape: { dim } } } };
}

/** An ONNX graph in the making. Each method gives the name of the value that it adds. */
export class Graph {
  private readonly nodes: Onnx.INodeProto[] = [];
  private readonly constants: Onnx.ITensorProto[] = [];

  constant(name: string, values: Float32Array | Int32Array, dims: number[] = [values.length]): string {
    const dataType = values instanceof Float32Array ? TensorProto.DataType.FLOAT : TensorProto.DataType.INT32;
    const rawData = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.constants.push({ name, dims, dataType, rawData });
    return name;
  }

  apply(opType: string, input: string[], attributes: Attributes = {}): string {
    const name = `${opType}${this.nodes.length}`;
    this.nodes.push({ name, opType, input, output: [name], attribute: Object.entries(attributes).map(attribute) });
    return name;
  }

  /** The bytes of a model file whose `output` is the value that was added last. */
  encode(input: Port, output: Port, docString: string): Uint8Array {
    this.nodes[this.nodes.length - 1].output = [output.name];
    return ModelProto.encode({
      irVersion: IR_VERSION,
      opsetImport: [{ domain: "", version: OPERATOR_SET }],
      producerName: "alloyscope",
      producerVersion: VERSION,
      docString,
      graph: {
        name: "network",
        node: this.nodes,
        initializer: this.constants,
        input: [valueInfo(input)],
        output: [valueInfo(output)],
      },
    }).finish();
  }
}
