import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { asInputError, InputError } from "../../base/errors.js";
import { builtFile } from "../../base/package.js";

const MOST_BYTES = 2 ** 28;
const MOST_WAITING = 16;
const LONGEST_SECONDS = 600;
const REFUSED = 2;

/**
 * Runs work that takes seconds, such as a long report, in a process of its own, so that no window or alarm waits for
 * it. One runs at a time, and those who ask for the same thing share it.
 */
export class Errands {
  private readonly waiting = new Map<string, Promise<Buffer<ArrayBuffer>>>();
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly signal: AbortSignal) {}

  /** Gives what `${worker}.worker.ts` prints for this request. */
  run(worker: string, request: unknown): Promise<Buffer<ArrayBuffer>> {
    const words = [builtFile(`workers/${worker}.js`), JSON.stringify(request)];
    const key = words.join(" ");
    if (!this.waiting.has(key)) {
      if (this.waiting.size >= MOST_WAITING) throw new InputError("There are too many requests at once. Try again.");
      const errand = this.last.then(() => this.start(words)).finally(() => this.waiting.delete(key));
      this.waiting.set(key, errand);
      this.last = errand.catch(() => {});
    }
    return this.waiting.get(key) as Promise<Buffer<ArrayBuffer>>;
  }

  /** The report of a record, as it stands. */
  report(record: string): Promise<Buffer<ArrayBuffer>> {
    return this.run("report-page", resolve(record));
  }

  private async start(words: string[]): Promise<Buffer<ArrayBuffer>> {
    const limits = { maxBuffer: MOST_BYTES, timeout: LONGEST_SECONDS * 1000, signal: this.signal };
    try {
      return (await promisify(execFile)(process.execPath, words, { encoding: "buffer", ...limits })).stdout;
    } catch (error) {
      const { code, stderr } = error as { code?: unknown; stderr?: Buffer };
      throw code === REFUSED ? new InputError(String(stderr)) : error;
    }
  }
}

/** The other end, in a worker's file. */
export async function doErrand<Request>(work: (request: Request) => string | Promise<string>): Promise<void> {
  try {
    process.stdout.write(await work(JSON.parse(process.argv[2])));
  } catch (error) {
    const refusal = asInputError(error);
    if (!refusal) throw error;
    process.stderr.write(refusal.message);
    process.exitCode = REFUSED;
  }
}
