import { InvalidArgumentError } from "commander";

/** Parses one `--meta key=value`, and adds it to those before. */
export function asMeta(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^\s*([^=]*[^=\s])\s*=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("It must be a key and a value, such as machine=M2.");
  if (Object.hasOwn(earlier, key)) throw new InvalidArgumentError(`"${key}" was given before.`);
  return { ...earlier, [key]: value.trim() };
}
