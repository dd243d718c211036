import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker, workerData } from "node:worker_threads";
import { checkNumber } from "./check-number.js";
import { InputError } from "./errors.js";
import { builtFile } from "./package.js";

/** Does item number `item` of a job. `argument` is the number that was given to `run`. */
type Task = (item: number, argument: number) => void;

/** Builds a thread's tasks from a setup that survives structured cloning. The calling thread is number 0. */
export type TaskMaker<Setup, Name extends string> = (setup: Setup, thread: number) => Record<Name, Task>;

const MOST_THREADS = 256;
// Slots of the shared board. Items are numbered by tickets that run on from job to job, so no reset can race.
const [TASK, ARGUMENT, FIRST, END, EAGER, NEXT, FINISHED] = [0, 1, 2, 3, 4, 16, 32];
/** How long to poll before sleeping, after `run`: such jobs follow each other faster than the system wakes a thread. */
const POLL_MS = 1.5;

/** The number of threads to use. More than there are cores would only wait for each other. */
export function threadCount(wanted: number = availableParallelism()): number {
  checkNumber("--threads", wanted, { least: 1, most: MOST_THREADS, whole: true });
  return Math.min(wanted, availableParallelism());
}

/** Takes and does items until none is left, and gives the ticket at which they ended. */
function work(board: Int32Array, tasks: Task[]): number {
  for (;;) {
    const ticket = Atomics.load(board, NEXT);
    if (ticket === Atomics.load(board, END)) return ticket;
    if (Atomics.compareExchange(board, NEXT, ticket, (ticket + 1) | 0) !== ticket) continue;
    tasks[board[TASK]]((ticket - board[FIRST]) | 0, board[ARGUMENT]);
    Atomics.add(board, FINISHED, 1);
    Atomics.notify(board, FINISHED);
  }
}

/** Whether the slot left `value` within the time. */
function awaitChange(board: Int32Array, slot: number, value: number, milliseconds: number): boolean {
  for (const until = performance.now() + board[EAGER] * POLL_MS; performance.now() < until; ) {
    if (Atomics.load(board, slot) !== value) return true;
  }
  return Atomics.wait(board, slot, value, milliseconds) !== "timed-out";
}

/**
 * Runs the items of one job at a time on the calling thread and on workers, over shared memory.
 * Whichever thread is free takes the next item, so a worker that is slow to start, or shares its core, holds up little.
 * Results are repeatable as long as each item writes to a place of its own.
 */
export class ThreadPool<Setup, Name extends string> {
  private readonly board = new Int32Array(new SharedArrayBuffer(192));
  private readonly names: string[];
  private readonly tasks: Task[];
  private readonly workers: Worker[] = [];
  private failure: Error | undefined;

  /** The file `${workerName}.worker.ts` must call `serveTasks` with the same `makeTasks`. */
  constructor(workerName: string, makeTasks: TaskMaker<Setup, Name>, setup: Setup, threads: number) {
    for (let thread = 1; thread < threads; thread++) {
      const start = { workerData: { board: this.board, setup, thread }, execArgv: [] };
      const worker = new Worker(builtFile(`workers/${workerName}.js`), start);
      worker.on("error", (error: Error) => {
        this.failure ??= error.name === "InputError" ? new InputError(error.message) : error;
      });
      worker.on("exit", (code) => {
        this.failure ??= new Error(`A worker thread stopped with code ${code}.`);
      });
      worker.unref();
      this.workers.push(worker);
    }
    const tasks = makeTasks(setup, 0);
    this.names = Object.keys(tasks);
    this.tasks = Object.values(tasks);
  }

  /** Sets the workers going, and leaves the calling thread free until `finish`. */
  start(name: Name, items: number, argument = 0, eager = false): void {
    const { board } = this;
    board[EAGER] = Number(eager);
    board[TASK] = this.names.indexOf(name);
    board[ARGUMENT] = argument;
    board[FIRST] = board[END];
    this.extend(items);
  }

  /** Adds items to the job that was started. */
  extend(items: number): void {
    Atomics.add(this.board, END, items);
    Atomics.notify(this.board, END);
  }

  /** Joins in the job, and resolves when all its items are done. `more` items are added, for which nobody is woken. */
  async finish(more = 0): Promise<void> {
    Atomics.add(this.board, END, more);
    const end = work(this.board, this.tasks);
    for (;;) {
      if (this.failure) throw this.failure;
      const finished = Atomics.load(this.board, FINISHED);
      if (finished === end) return;
      // Only the event loop can tell of a worker's death.
      if (!awaitChange(this.board, FINISHED, finished, 20)) await setImmediate();
    }
  }

  run(name: Name, items: number, argument = 0): Promise<void> {
    this.start(name, items, argument, true);
    return this.finish();
  }

  async close(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }
}

/** The whole body of a worker file. */
export function serveTasks<Setup, Name extends string>(makeTasks: TaskMaker<Setup, Name>): void {
  const { board, setup, thread } = workerData;
  const tasks = Object.values<Task>(makeTasks(setup, thread));
  for (;;) awaitChange(board, END, work(board, tasks), Number.POSITIVE_INFINITY);
}
