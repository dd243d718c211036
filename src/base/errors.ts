const LONGEST_MESSAGE = 3000;

/** A fault in what the user gave us. The message says what was found, what was needed, and what to do. */
export class InputError extends Error {
  override readonly name: string = "InputError";

  /** A message may quote what was found, which may be of any length. */
  constructor(message: string, options?: ErrorOptions) {
    const kept = LONGEST_MESSAGE / 4;
    super(message.length > LONGEST_MESSAGE ? `${message.slice(0, kept)} … ${message.slice(-kept)}` : message, options);
  }
}

const SYSTEM_CAUSES: Record<string, string> = {
  ENOENT: "does not exist",
  EACCES: "is not accessible: permission was denied",
  EISDIR: "is a folder, where a file is needed",
  ENOTDIR: "leads through a file, where a folder is needed",
  EEXIST: "is in the way: it already exists",
  ELOOP: "is a loop of symbolic links",
  ENAMETOOLONG: "is too long a name",
  EROFS: "is on a read-only disk",
  ENOSPC: "cannot be written: the disk is full",
  EDQUOT: "cannot be written: the disk quota is used up",
  EFBIG: "cannot be written: it is larger than this disk allows",
};

/** Those that may be over in a moment: a recorder or a virus scanner holds the file, or a share has dropped out. */
const PASSING_CAUSES: Record<string, string> = {
  EBUSY: "is held by another program",
  EAGAIN: "is held by another program",
  EPERM: SYSTEM_CAUSES.EACCES,
  EMFILE: "cannot be opened: too many files are open",
  ENFILE: "cannot be opened: too many files are open",
  ...Object.fromEntries(
    ["EIO", "ESTALE", "ETIMEDOUT", "ENOTCONN", "ECONNRESET", "EHOSTDOWN", "EHOSTUNREACH", "ENETDOWN", "UNKNOWN"].map(
      (code) => [code, `cannot be reached: its disk or share does not answer (${code})`],
    ),
  ),
};

/** Whether the operating system may well allow later what it has just refused. */
export function mayPass(error: unknown): boolean {
  const { code = "", cause } = (error ?? {}) as NodeJS.ErrnoException;
  return code in PASSING_CAUSES || (cause !== undefined && mayPass(cause));
}

/** The error as the user's to put right, or undefined if it is our own fault. `path` names the file if the error does not. */
export function asInputError(error: unknown, path?: string): InputError | undefined {
  if (error instanceof InputError) return error;
  const system = error as NodeJS.ErrnoException | undefined;
  // A socket fails with some of the same codes.
  const isOfFile = (path ?? system?.path) !== undefined;
  const cause = SYSTEM_CAUSES[system?.code ?? ""] ?? (isOfFile ? PASSING_CAUSES[system?.code ?? ""] : undefined);
  return cause ? new InputError(`${path ?? system?.path ?? "A file"} ${cause}.`, { cause: error }) : undefined;
}

/** Runs work on the file at `path`, so that a refusal by the operating system names that file. */
export async function namingFile<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw asInputError(error, path) ?? error;
  }
}

/** Refuses a file that a later release wrote. */
export function requireKnownVersion(path: string, kind: string, found: number, newestKnown: number): void {
  if (found > newestKnown) {
    throw new InputError(
      `${path} is a ${kind} of format version ${found}, but this alloyscope reads up to version ${newestKnown}.\n` +
        "Upgrade alloyscope to open it.",
    );
  }
}
