import * as z from "zod";
import { InputError } from "../base/errors.js";
import type { OutputOptions } from "../base/job.js";
import { likelyMeant } from "../base/read-table.js";
import { listOf } from "../base/wording.js";

/** A schema for each of a job's own options. The type checker keeps such a list complete. */
export type OptionSchemas<Options> = {
  [Name in Exclude<keyof Options, keyof OutputOptions>]: undefined extends Options[Name] ? z.ZodOptional : z.ZodString;
};

export const callback: z.ZodOptional = z.function().optional();

const OF_EVERY_JOB: Record<keyof OutputOptions, z.ZodType> = {
  onProgress: callback,
  onWarning: callback,
  signal: z.instanceof(AbortSignal).optional(),
  force: z.boolean().optional(),
};
/** A path, an open model or data set, or a list of those. */
const ONE_INPUT = z.string().or(z.object({ path: z.unknown().nonoptional() }));
const INPUT = ONE_INPUT.or(z.array(ONE_INPUT));

/** Refuses what `job` lacks or cannot use. A misspelt option would else be ignored in silence. */
export function checkCall(job: string, inputs: readonly string[], own: z.ZodRawShape, values: unknown[]): void {
  const lacking = inputs.find((_, index) => !INPUT.safeParse(values[index]).success);
  if (lacking) throw new InputError(`${job}(${inputs.join(", ")}, options) was given no ${lacking}.`);

  const [options, schemas] = [values[inputs.length] ?? {}, { ...own, ...OF_EVERY_JOB }];
  const [issue] = z.object(schemas).safeParse(options, { reportInput: true }).error?.issues ?? [];
  if (issue?.path.length === 0) throw new InputError(`The options of ${job} must be an object.`);
  const names = Object.keys(schemas);
  const [unknown] = Object.entries(options).find(([name, value]) => value !== undefined && !names.includes(name)) ?? [];
  if (unknown !== undefined) {
    const meant = likelyMeant(unknown, names);
    const cure = meant ? `Did you mean "${meant}"?` : `Its options are ${listOf(names, names.length)}.`;
    throw new InputError(`${job} has no option "${unknown}". ${cure}`);
  }
  if (!issue) return;
  const name = String(issue.path[0]);
  if (issue.input === undefined) throw new InputError(`${job} needs the option "${name}".`);
  throw new InputError(
    `The option "${name}" of ${job} needs the type ${(issue as z.core.$ZodIssueInvalidType).expected}.`,
  );
}
