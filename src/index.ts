export { InputError } from "./base/errors.js";
export type { JobOptions, Progress } from "./base/job.js";
