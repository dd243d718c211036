#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { asInputError } from "../base/errors.js";
import { VERSION } from "../base/package.js";
import { adaptCommand } from "./commands/adapt.js";
import { certificateCommand } from "./commands/certificate.js";
import { demoCommand } from "./commands/demo.js";
import { evaluateCommand } from "./commands/evaluate.js";
import { exportCommand } from "./commands/export.js";
import { fleetCommand } from "./commands/fleet.js";
import { inspectCommand } from "./commands/inspect.js";
import { monitorCommand } from "./commands/monitor.js";
import { predictCommand } from "./commands/predict.js";
import { prepareCommand } from "./commands/prepare.js";
import { qualifyCommand } from "./commands/qualify.js";
import { reportCommand } from "./commands/report.js";
import { reviewCommand } from "./commands/review.js";
import { simulateCommand } from "./commands/simulate.js";
import { studyCommand } from "./commands/study.js";
import { trainCommand } from "./commands/train.js";
import { verifyCommand } from "./commands/verify.js";
import { EXIT, say } from "./terminal.js";

const COMMANDS = [
  demoCommand,
  simulateCommand,
  inspectCommand,
  prepareCommand,
  trainCommand,
  adaptCommand,
  evaluateCommand,
  studyCommand,
  predictCommand,
  qualifyCommand,
  monitorCommand,
  fleetCommand,
  reportCommand,
  reviewCommand,
  certificateCommand,
  verifyCommand,
  exportCommand,
];

const RESUMABLE = [trainCommand.name(), studyCommand.name()];

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  if (error instanceof Error && error.name === "AbortError") {
    say(RESUMABLE.includes(program.args[0]) ? "Stopped. The same command resumes." : "Stopped.");
    return EXIT.interrupted;
  }
  const inputError = asInputError(error);
  say(
    inputError?.message ??
      `alloyscope stopped with an internal error. Please report it, with these lines:\n${error instanceof Error ? error.stack : error}`,
  );
  return inputError ? EXIT.badInput : EXIT.ourFault;
}

// A reader such as `head` may leave early, or the terminal hang up. The job still ends whole, with the exit code that it has earned.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE" && !(error.code === "EIO" && stream.isTTY))
      process.exit(stream === process.stdout ? explain(error) : EXIT.ourFault);
  });
}

const program = new Command("alloyscope")
  .description("Checks, layer by layer, that a multi-material metal printer is melting the planned composition.")
  .version(VERSION)
  .addHelpText("after", "\nStart with:\n  alloyscope demo")
  .exitOverride();
for (const subcommand of COMMANDS) program.addCommand(subcommand.exitOverride());

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = explain(error);
}
