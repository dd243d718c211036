import { setImmediate } from "node:timers/promises";
import { asInputError } from "../base/errors.js";
import { VERSION } from "../base/package.js";
import type { Source } from "../build/sources/source.js";
import { type BuildResult, resultOf, writeReport } from "../report/build/write-report.js";
import type { LiveBuild } from "./live-build.js";
import { noteLooseEnds } from "./open-record.js";
import type { FlightRecorder } from "./recorder/flight-recorder.js";
import { startWatchdog } from "./watchdog.js";

/** How a monitor's run came out. */
export interface MonitorResult extends BuildResult {
  /** False if the monitor stopped first. The same call then resumes the record, and the verdict is the one so far. */
  hasEnded: boolean;
}

/** Why the judging stops. The first reason holds, but a failure outweighs any. */
export class Halt {
  isOver = false;
  failure: { error: unknown } | null = null;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  /** The build is over. */
  end(): void {
    this.isOver ||= !this.signal.aborted;
    this.stop();
  }

  /** The build goes on without the monitor. */
  stop(): void {
    this.controller.abort();
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }

  fail(error: unknown): void {
    this.failure ??= { error };
    this.stop();
  }
}

interface Run {
  build: LiveBuild;
  source: Source;
  recorder: FlightRecorder | undefined;
  halt: Halt;
  silence: number;
  isResumed: boolean;
  /** Waits for as long as the dashboard should outlast the judging. Alarms can be acknowledged meanwhile. */
  linger: () => Promise<void>;
}

async function judgeUntilHalt({ build, source, recorder, halt, silence, isResumed }: Run): Promise<void> {
  if (isResumed) build.record((writer) => writer.addEvent({ kind: "resumed", software: VERSION }));
  const callOff = source.liveness && startWatchdog(build, source.liveness, silence, () => halt.end());
  let isAllPrinted = false;
  try {
    isAllPrinted = await source.run(halt.signal);
    if (isAllPrinted) halt.end();
  } catch (error) {
    if (!halt.signal.aborted || (error as Error).name !== "AbortError") throw error;
  } finally {
    callOff?.();
  }
  if (!halt.failure) await source.settle?.(halt.isOver);
  await recorder?.settle();
  if (halt.isOver && build.record(() => noteLooseEnds(build.facts.out)))
    build.finish(isAllPrinted ? Infinity : build.state.highest);
}

async function conclude({ journal, facts, state, warn }: LiveBuild): Promise<MonitorResult> {
  const qualification = journal.writer.read();
  await writeReport(facts.out, qualification, warn);
  return { ...resultOf(facts.out, qualification), hasEnded: state.summary !== null };
}

/** Judges the build until it ends or the monitor is stopped, and writes the report. A failure is announced as an alarm. */
export async function runBuild(run: Run): Promise<MonitorResult> {
  const { build, halt } = run;
  const { state, journal } = build;
  // The caller subscribes first.
  await setImmediate();
  try {
    if (!state.summary) await judgeUntilHalt(run);
    halt.throwIfFailed();
    if (!state.summary) state.stopped = "The monitor was stopped before the build ended. The same command resumes it.";
    const result = await conclude(build);
    const { head } = journal;
    await run.linger();
    state.stopped ??= "The monitor has closed.";
    halt.throwIfFailed();
    return journal.head === head ? result : await conclude(build);
  } catch (error) {
    const cause = asInputError(error)?.message.split("\n")[0] ?? "The cause is an internal error of alloyscope.";
    journal.announceFailure(`The monitor has stopped, and nothing is being judged. ${cause}`);
    throw error;
  }
}
