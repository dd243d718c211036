export { factorise, transform } from "./algebra";
export { halve, poolConvolution } from "./convolution";
export { averageBands, meanAndSquare, standardise, takeBlocks, takeSensor } from "./shape";
