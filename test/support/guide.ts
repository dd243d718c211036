import { execFileSync } from "node:child_process";
import { cliPath } from "./cli.js";
import { codeBlocks } from "./docs.js";

/** Whole numbers and words must match. Readings may not, as their last bits differ between processors. */
const linesOf = (text: string) =>
  text.split("\n").map((line) =>
    line
      .replace(/(?<=reads )[^)]+\)|[\d.]+(?= %|\s+fail)/g, "N")
      .replace(/ +/g, " ")
      .trim(),
  );

/** Runs a page's commands in turn. Gives those that did not exit with 0, and the lines that it shows but none printed. */
export function followGuide(page: string, cwd: string) {
  const blocks = (language: string) =>
    codeBlocks(language)
      .flatMap(({ path, code }) => (path === page ? code : []))
      .join("");
  const command = `alloyscope() { "${process.execPath}" "${cliPath}" "$@" || echo "$1 exited with $?"; }\n`;
  const output = execFileSync("sh", ["-ec", command + blocks("sh")], { cwd, encoding: "utf8", stdio: "pipe" });
  const printed = linesOf(output);
  return {
    exits: output.match(/\w+ exited with \d+/g),
    unprinted: linesOf(blocks("")).filter((line) => !printed.includes(line)),
  };
}
