import { type TaskMaker, ThreadPool, threadCount } from "../base/thread-pool.js";
import { BandEnergies, type BandOptions, paperBandEdges } from "../signal/band-energies.js";
import type { Dataset, SampleFile, Span } from "./dataset.js";
import { SampleReader } from "./sample-reader.js";

/** Windows are read four at a time, which fills the SIMD lanes and stays in the cache. */
const AT_ONCE = 4;
const WINDOWS_AN_ITEM = 64;
/** With fewer samples than this, a worker would still be starting when the work is done. */
const SAMPLES_A_THREAD = 8e6;

interface Setup {
  file: SampleFile;
  options: BandOptions;
  offsets: number[];
  /** Shared: [windows, sensors, bands] */
  energies: Float32Array;
}

export const bandTasks: TaskMaker<Setup, "measure"> = ({ file, options, offsets, energies }) => {
  const bands = new BandEnergies(options);
  const room = options.window * file.sensors;
  const samples = new Float32Array(AT_ONCE * room);
  return {
    measure(item): void {
      const end = Math.min((item + 1) * WINDOWS_AN_ITEM, offsets.length);
      const reader = new SampleReader(file);
      try {
        for (let first = item * WINDOWS_AN_ITEM; first < end; first += AT_ONCE) {
          const some = offsets.slice(first, first + AT_ONCE);
          for (const [slot, offset] of some.entries())
            reader.read(offset, options.window, samples.subarray(slot * room));
          energies.set(bands.of(samples.subarray(0, some.length * room)), first * file.sensors * bands.bands);
        }
      } finally {
        reader.close();
      }
    },
  };
};

/** The energies of full `windows` in the paper's bands, as [windows, sensors, bands], and the bands' edges in Hz. */
export async function bandEnergiesOf(
  { samples: file, rig: { rate, window } }: Dataset,
  windows: readonly Pick<Span, "offset">[],
  threads?: number,
): Promise<{ edges: number[]; energies: Float32Array }> {
  const edges = paperBandEdges(rate);
  const signals = windows.length * file.sensors;
  const energies = new Float32Array(
    new SharedArrayBuffer(signals * (edges.length - 1) * Float32Array.BYTES_PER_ELEMENT),
  );
  const options = { rate, window, sensors: file.sensors, edges };
  const setup = { file, options, offsets: windows.map(({ offset }) => offset), energies };
  const worthwhile = Math.ceil((signals * window) / SAMPLES_A_THREAD);
  const pool = new ThreadPool("bands", bandTasks, setup, Math.min(threadCount(threads), worthwhile));
  try {
    await pool.run("measure", Math.ceil(windows.length / WINDOWS_AN_ITEM));
  } finally {
    await pool.close();
  }
  return { edges, energies };
}
