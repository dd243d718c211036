import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./environment.js";

const names = readdirSync(join(repository, "docs")).filter((name) => name.endsWith(".md"));

export const pages = ["README.md", ...names.map((name) => `docs/${name}`)].map((path) => ({
  path,
  text: readFileSync(join(repository, path), "utf8"),
}));

/** The fenced blocks of one language in all pages. */
export function codeBlocks(language: string) {
  return pages.flatMap(({ path, text }) =>
    [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)]
      .filter((match) => match[1] === language)
      .map((match) => ({ path, code: match[2] })),
  );
}

/** The arguments of each `alloyscope` line, without its comment or redirection, and each only once. */
export function commandsIn(text: string) {
  const lines = [...text.matchAll(/^ *alloyscope (.+?)(?: +[#>].*)?$/gm)].map((match) => match[1]);
  return [...new Set(lines)];
}
