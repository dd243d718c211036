// A pair is a row's Hessian and gradient, or a sum of them, as two 32-bit integers. Integer sums are exact, so the
// order of rows cannot change a tree, and one 64-bit addition adds both: the Hessian, in the low half, never carries.
export { assignBins, sortColumn } from "./bins";
export { bestSplit, buildHistogram, subtractHistogram } from "./histogram";
export { gradientPairs, softmaxRows } from "./objective";
export { addLeaf, partition } from "./rows";
export { scoreRow } from "./walk";
