import type { Command } from "commander";
import { count, listOf } from "../../base/wording.js";
import type { Verification, VerifyOptions } from "../../jobs/verify.js";
import type { Check } from "../../verify/check.js";
import { command, EXIT, print, printJson, say, terminalJob } from "../terminal.js";

const WORDS = { intact: "intact", changed: "CHANGED", superseded: "SUPERSEDED", "not-checked": "not checked" };
const EXITS = { intact: EXIT.done, changed: EXIT.badInput, superseded: EXIT.fail, unchecked: EXIT.inconclusive };

function conclusion({ outcome, checks, part, verdict, disposition, isConcession, digest }: Verification): string {
  const files = (isMeant: (check: Check) => unknown): string =>
    listOf([...new Set(checks.filter(isMeant).map(({ file }) => file))]);
  if (outcome === "changed") return `NOT INTACT: ${files(({ result }) => result === "changed")}.`;
  const { length } = checks.filter(({ result }) => result === "not-checked");
  const opening = {
    intact: length === 0 ? "INTACT." : `INTACT, as far as was checked: ${count(length, "point")} above could not be.`,
    superseded: "SUPERSEDED. The certificate is as it was issued, but no longer holds.",
    unchecked: `COULD NOT BE CHECKED: ${files(({ mayMislead }) => mayMislead)}.`,
  }[outcome];
  const subject = part === null ? "The build" : `Part ${part}`;
  return digest
    ? `${opening}\n${subject} is ${disposition}${isConcession ? " by concession" : ""}; its verdict is "${verdict}".\nDigest: ${digest}`
    : opening;
}

export const verifyCommand: Command = command(
  "verify",
  "Check a record and what lies beside it, or a certificate; it writes nothing",
  "verify build-7.record --digest 9f2c41d79f2c41d7",
  "verify build-7.pdf --public-key qa.public.pem",
)
  .argument("<source>", "a record's folder or file, or a certificate")
  .option("--digest <digest>", "a digest that was filed apart from the record")
  .option("--public-key <file>", "require a certificate that this key signed")
  .option("--record <folder>", "a certificate's record, where either has been moved")
  .action(async (source: string, { json, ...options }: VerifyOptions & { json?: boolean }) => {
    const { verify } = await import("../../jobs/verify.js");
    const result = await verify(source, { ...options, ...terminalJob() });
    process.exitCode = EXITS[result.outcome];
    if (json) return printJson(result);
    const lines = result.checks.map(
      ({ result, message }) => `${WORDS[result].padEnd(12)} ${message.replaceAll("\n", " ")}`,
    );
    print(`${lines.join("\n")}\n`);
    (result.outcome === "changed" ? say : print)(conclusion(result));
  });
