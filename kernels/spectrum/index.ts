// Four signals are transformed at once, one in each lane, so no lane ever sees another's numbers.
export { fft, multiply } from "./fft";
export { logarithms } from "./logarithm";
export { addPackedPower, addPower, averageSegments, loadSignals, sumBands } from "./power";
