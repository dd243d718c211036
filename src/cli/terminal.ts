import { closeSync } from "node:fs";
import { Command, InvalidArgumentError } from "commander";
import type { JobOptions, Progress } from "../base/job.js";
import { commandLine, duration } from "../base/wording.js";

export const EXIT = { done: 0, ourFault: 1, badInput: 2, fail: 3, inconclusive: 4, interrupted: 130 } as const;

/** A subcommand with `--json`, and examples under its help. */
export function command(name: string, description: string, ...examples: string[]): Command {
  return new Command(name)
    .description(description)
    .showHelpAfterError(`For example: alloyscope ${examples[0]}`)
    .option("--json", "print the result as JSON")
    .addHelpText("after", `\nExample:\n${examples.map((example) => `  alloyscope ${example}`).join("\n")}`);
}

/** Parses an option as a number. Jobs check its range, so that the library refuses the same values. */
export function asNumber(text: string): number {
  const value = Number(text);
  if (text.trim() === "" || !Number.isFinite(value))
    throw new InvalidArgumentError("It must be a number, such as 2500 or 0.5.");
  return value;
}

/** Users' text must not steer the terminal. */
function harmless(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");
}

let barIsShown = false;

function clearBar(): void {
  if (barIsShown) process.stderr.write("\r\x1b[K");
  barIsShown = false;
}

/** Prints a result on standard output. */
export function print(text: string): void {
  clearBar();
  process.stdout.write(`${harmless(text)}\n`);
}

export function printJson(value: unknown): void {
  clearBar();
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** Prints very many lines of a result, in blocks, and no faster than they are read. */
export class LinePrinter {
  private text = "";

  add(line: string): void {
    this.text += line;
  }

  get isFull(): boolean {
    return this.text.length > 16_384;
  }

  /** Whether anyone is still reading. */
  flush(): Promise<boolean> {
    const text = process.stdout.isTTY ? harmless(this.text) : this.text;
    this.text = "";
    clearBar();
    return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
  }
}

/** Prints what is no result on standard error. */
export function say(text: string): void {
  clearBar();
  process.stderr.write(`${harmless(text)}\n`);
}

/** Ends a result with the likely next command. */
export function suggestNext(...words: string[]): void {
  say(`\nNext: ${commandLine(words)}`);
}

/** Aligns columns: the first to the left, and the others to the right unless they hold words. */
export function table(rows: readonly (readonly (string | number)[])[]): string {
  const cells = rows.map((row) => row.map(String));
  const columns = (cells[0] ?? []).map((_, column) => ({
    width: cells.reduce((widest, row) => Math.max(widest, row[column].length), 0),
    left: column === 0 || cells.slice(1).some((row) => /^\p{L}/u.test(row[column])),
  }));
  const pad = (cell: string, column: number): string =>
    columns[column].left ? cell.padEnd(columns[column].width) : cell.padStart(columns[column].width);
  return cells.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** A bar with the time left on a terminal, and a line now and then in a log. */
function progressPrinter(): (progress: Progress) => void {
  const live = process.stderr.isTTY;
  let first = { stage: "", done: 0, time: 0 };
  let printedAt = performance.now();
  return ({ stage, done, total, detail }) => {
    const time = performance.now();
    if (stage !== first.stage || done < first.done) first = { stage, done, time };
    if (time - printedAt < (live ? 100 : 10_000)) return;
    printedAt = time;
    const share = total > 0 ? Math.min(done / total, 1) : 0;
    const secondsLeft = (((time - first.time) / 1000) * (total - done)) / (done - first.done);
    const left = secondsLeft >= 1 && Number.isFinite(secondsLeft) ? `${duration(secondsLeft)} left` : "";
    const bar = live ? "█".repeat(Math.round(share * 20)).padEnd(20, "░") : "";
    const line = [stage, bar, `${Math.floor(share * 100)} %`, left, detail].filter(Boolean).join("  ");
    if (!live) return say(line);
    process.stderr.write(`\r\x1b[K${harmless(line).slice(0, (process.stderr.columns || 80) - 1)}`);
    barIsShown = true;
  };
}

/** npm and npx pass on a Ctrl-C that the terminal has already sent here, and that echo is no second one. */
const ECHO_MILLISECONDS = 500;

/** Job options that show progress and warnings. The first Ctrl-C lets the job tidy up; a second one ends it at once. */
export function terminalJob(): Required<JobOptions> {
  const interruption = new AbortController();
  const interrupt = (signal: NodeJS.Signals): void => {
    interruption.abort();
    setTimeout(() => process.off(signal, interrupt), ECHO_MILLISECONDS).unref();
  };
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt).on("SIGHUP", interrupt);
  // At its exit, Node aborts if it cannot restore a terminal that has hung up. It leaves a closed one alone.
  process.once("SIGHUP", () => process.once("exit", () => [0, 1, 2].map((descriptor) => closeSync(descriptor))));
  return {
    onProgress: progressPrinter(),
    onWarning: (message) => say(`Warning: ${message}`),
    signal: interruption.signal,
  };
}
