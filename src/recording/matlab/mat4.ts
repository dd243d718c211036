import { Cursor } from "../cursor.js";
import { bytesPerSample, type StoredType } from "../encoding.js";
import type { NamedArrays } from "../named-arrays.js";
import { samplesFrom } from "../strided.js";

const HEADER_BYTES = 20;
const TYPES: StoredType[] = ["float64", "float32", "int32", "int16", "uint16", "uint8"];
const OTHER_KINDS = [undefined, "text", "a sparse matrix"];

/** A level 4 file is a row of matrices, each after five numbers and its name. */
export async function addMat4Variables(arrays: NamedArrays): Promise<void> {
  const { file } = arrays;
  for (let position = 0; position < file.size; ) {
    arrays.enter();
    if (position > 0 && position + HEADER_BYTES > file.size) return file.markCutOff();
    const bytes = file.header(position, HEADER_BYTES);
    // The decimal digits of the first number give byte order, 0, precision and kind.
    const bigEndian = bytes.readUInt32LE() >= 1000;
    const header = new Cursor(file, bytes, bigEndian);
    const code = header.uint32() - (bigEndian ? 1000 : 0);
    const shape = [header.uint32(), header.uint32()];
    const isComplex = header.uint32() !== 0;
    const nameBytes = header.uint32();
    const type = TYPES[Math.floor(code / 10)];
    if (!type || code % 10 >= OTHER_KINDS.length || nameBytes === 0)
      throw file.damaged("a variable has no valid MATLAB header");

    const start = position + HEADER_BYTES + nameBytes;
    if (position > 0 && start > file.size) return file.markCutOff();
    const name = file
      .header(position + HEADER_BYTES, nameBytes)
      .toString()
      .split("\0")[0];
    const other = OTHER_KINDS[code % 10] ?? (isComplex ? "complex numbers" : undefined);
    if (other) arrays.addOther(name, other);
    else
      await arrays.addArray(name, {
        ...samplesFrom(file, start),
        encoding: { type, bigEndian },
        shape,
        columnMajor: true,
      });
    position = start + shape[0] * shape[1] * bytesPerSample(type) * (isComplex ? 2 : 1);
    if (position > file.size) file.markCutOff();
  }
}
