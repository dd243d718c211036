import FFT from "fft.js";

/** Splits a signal into equal frequency bands from 0 to half the rate, which add up to the signal again. */
export class BandSplitter {
  private readonly fft: FFT;
  /** Complex, as [size, 2]. */
  private readonly spectrum: number[];
  private readonly masked: number[];
  private readonly inverse: number[];

  constructor(
    length: number,
    private readonly bands: number,
  ) {
    this.fft = new FFT(2 ** Math.ceil(Math.log2(1.25 * length)));
    [this.spectrum, this.masked, this.inverse] = [0, 1, 2].map(() => this.fft.createComplexArray());
  }

  /** Takes the signal that `addBand` then gives the parts of. */
  load(signal: ArrayLike<number>): void {
    const { length } = signal;
    const padded = new Float64Array(this.fft.size);
    padded.set(signal);
    // A ramp leads from the end back to the start. A step there would spill a slow drift into every band.
    const slope = (signal[0] - signal[length - 1]) / (padded.length - length + 1);
    for (let at = length; at < padded.length; at++) padded[at] = padded[at - 1] + slope;
    this.fft.realTransform(this.spectrum, padded);
  }

  /** Adds a band of the loaded signal to one sensor of `window`, [length, sensors]. The lowest band holds the mean. */
  addBand(band: number, window: Float32Array, sensor: number, sensors: number): void {
    const { fft, bands, spectrum, masked, inverse } = this;
    const half = fft.size / 2;
    const firstBin = (index: number): number => (index === bands ? half + 1 : Math.ceil((index * half) / bands));
    masked.fill(0);
    for (let at = 2 * firstBin(band); at < 2 * firstBin(band + 1); at++) masked[at] = spectrum[at];
    fft.completeSpectrum(masked);
    fft.inverseTransform(inverse, masked);
    for (let at = 0; at * sensors < window.length; at++) window[at * sensors + sensor] += inverse[2 * at];
  }
}
