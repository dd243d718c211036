import { createReadStream, statSync } from "node:fs";
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import StreamZip from "node-stream-zip";
import { asInputError, InputError } from "../../base/errors.js";
import { sum } from "../../base/statistics.js";
import type { LaserSettings } from "./cli-header.js";
import { LIMITS, overLimit } from "./limits.js";

/** One Common Layer Interface file: a `.cli`, or one of those in an `.ilt`. */
export interface Member {
  /** For messages. */
  name: string;
  pieces: AsyncIterable<Buffer>;
  /** What an `.ilt` says of all the member's vectors. */
  section?: { part: string; kind: string; settings?: LaserSettings };
}

const KEYS: Record<keyof LaserSettings, RegExp> = {
  power: /^[ \t]*LaserPower[ \t]*=[ \t]*(\d+[.,]?\d*)[ \t]*(?:watts?|W)?[ \t]*$/im,
  speed: /^[ \t]*LaserSpeed[ \t]*=[ \t]*(?!0[.,0]*\s)(\d+[.,]?\d*)[ \t]*(?:mm\/s)?[ \t]*$/im,
  focus: /^[ \t]*FocusShift[ \t]*=[ \t]*([+-]?\d+[.,]?\d*)[ \t]*(?:mm)?[ \t]*$/im,
  laser: /^[ \t]*Laser(?:Index|Id|Number)?[ \t]*=[ \t]*(\d+)[ \t]*$/im,
};

/** The settings of each member in an `.ilt`'s parameters, which are laid out as an INI file. */
function settingsIn(text: string): Map<string, LaserSettings> {
  const settingsOf = (section: string): LaserSettings =>
    Object.fromEntries(
      Object.entries(KEYS).flatMap(([name, key]) => {
        const digits = key.exec(section)?.[1];
        return digits ? [[name, Number(digits.replace(",", "."))]] : [];
      }),
    );
  return new Map(text.split("[").map((section) => [section.split("]", 1)[0].toLowerCase(), settingsOf(section)]));
}

async function* membersOfIlt(path: string): AsyncGenerator<Member> {
  const zip = new StreamZip.async({ file: path, skipEntryNameValidation: true });
  try {
    if ((await zip.entriesCount) > LIMITS.members) throw overLimit(path, "members", LIMITS.members);
    const entries = Object.values(await zip.entries()).filter(({ name }) => !posix.basename(name).startsWith("._"));
    const [unpacked, packed] = (["size", "compressedSize"] as const).map((key) =>
      sum(entries.map((entry) => entry[key])),
    );
    if (unpacked > Math.max(LIMITS.commandBytes, LIMITS.packingRatio * packed))
      throw overLimit(path, "bytes for each one packed", LIMITS.packingRatio);
    if (unpacked > LIMITS.bytes) throw overLimit(path, "bytes unpacked", LIMITS.bytes);
    const parameters = entries.find(({ name, size }) => /param\.txt$/i.test(name) && size < LIMITS.commandBytes);
    const settings = settingsIn(parameters ? (await buffer(await zip.stream(parameters))).toString("latin1") : "");
    for (const entry of entries.filter(({ name }) => /\.cli$/i.test(name))) {
      const file = posix.basename(entry.name);
      const stem = file.slice(0, -".cli".length);
      const [, part, kind] = /_(\d+)_(s[^_]*_[^_]+)$/i.exec(stem) ?? /(?:^|_)(\d+)(?:_(.*))?$/.exec(stem) ?? [];
      yield {
        name: `${path}, member ${file}`,
        pieces: (await zip.stream(entry)) as AsyncIterable<Buffer>,
        section: { part: part ?? stem, kind: kind?.toLowerCase() ?? "", settings: settings.get(file.toLowerCase()) },
      };
    }
  } finally {
    await zip.close().catch(() => undefined);
  }
}

/** Hands each member of a scan file to `read`, in the file's order. */
export async function readMembers(path: string, read: (member: Member) => Promise<void>): Promise<void> {
  const isZip = /\.(ilt|zip)$/i.test(path);
  try {
    if (!statSync(path).isFile()) throw new InputError(`${path} is no file, and a scan path is a .cli or .ilt file.`);
    if (isZip) for await (const member of membersOfIlt(path)) await read(member);
    else await read({ name: path, pieces: createReadStream(path, { highWaterMark: 2 ** 20 }) });
  } catch (error) {
    const known = asInputError(error, (error as NodeJS.ErrnoException).path ?? path);
    if (known || !isZip || (error as Error).name === "AbortError") throw known ?? error;
    throw new InputError(`${path} is no whole zip archive, as an .ilt is: ${(error as Error).message}.`);
  }
}

/** Whether a file's name says that it is a scan path. */
export function isScanFile(path: string): boolean {
  return /\.(cli|ilt)$/i.test(path);
}
