// An .ilt is a zip archive of Common Layer Interface files, with their laser parameters in a text file.
import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import StreamZip from "node-stream-zip";
import { asInputError, InputError } from "../../base/errors.js";
import { sum } from "../../base/statistics.js";
import { labelOf, readCli } from "./cli.js";
import { LIMITS, overLimit, requireModestGrowth } from "./limits.js";
import type { FilePart, LaserSettings, ScanListener } from "./listener.js";
import { namesOfMembers } from "./member-names.js";

const KEYS: Record<keyof LaserSettings, RegExp> = {
  power: /^LaserPower ?= ?(\d+(?:[.,]\d*)?) ?(?:watts?|W)?$/i,
  speed: /^LaserSpeed ?= ?(?=[\d.,]*[1-9])(\d+(?:[.,]\d*)?) ?(?:mm\/s)?$/i,
  focus: /^FocusShift ?= ?([+-]?\d+(?:[.,]\d*)?) ?(?:mm)?$/i,
  laser: /^Laser(?:Index|Id|Number)? ?= ?(\d+)$/i,
};

const fileOf = ({ name }: StreamZip.ZipEntry): string => posix.basename(name.replaceAll("\\", "/"));

/** The settings of these members, from parameters that are laid out as an INI file. */
function settingsIn(text: string, members: readonly StreamZip.ZipEntry[]): Map<string, LaserSettings> {
  const all = new Map(members.map((member): [string, LaserSettings] => [fileOf(member).toLowerCase(), {}]));
  let section: LaserSettings | undefined;
  for (const [typed] of text.matchAll(/\S[^\r\n]*/g)) {
    const line = typed.slice(0, 1000).trim();
    if (line.startsWith("[")) section = all.get(line.slice(1, line.lastIndexOf("]")).toLowerCase());
    else if (section && /^[LF]/i.test(line))
      for (const [name, key] of Object.entries(KEYS)) {
        const digits = key.exec(line.replace(/\s+/g, " "))?.[1];
        if (digits) section[name as keyof LaserSettings] = Number(digits.replace(",", "."));
      }
  }
  return all;
}

/** The limits go by the sizes that the archive states, so a member is held to its own. */
async function* piecesOf(zip: StreamZip.StreamZipAsync, entry: StreamZip.ZipEntry): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const piece of (await zip.stream(entry)) as AsyncIterable<Buffer>) {
    size += piece.length;
    if (size > entry.size) throw new Error(`${fileOf(entry)} is larger than the archive says`);
    yield piece;
  }
}

async function readArchive(
  path: string,
  zip: StreamZip.StreamZipAsync,
  listener: ScanListener,
  signal?: AbortSignal,
): Promise<void> {
  if ((await zip.entriesCount) > LIMITS.members) throw overLimit(path, "members", LIMITS.members);
  const entries = Object.values(await zip.entries()).filter((entry) => !fileOf(entry).startsWith("._"));
  const [unpacked, packed] = (["size", "compressedSize"] as const).map((key) => sum(entries.map((own) => own[key])));
  requireModestGrowth(path, packed, unpacked);
  const members = entries.filter(({ name }) => /\.cli$/i.test(name));
  const parameters = entries.find(({ name }) => /param\.txt$/i.test(name));
  if (parameters && parameters.size > LIMITS.parameterBytes)
    throw overLimit(`${path}, member ${fileOf(parameters)},`, "bytes", LIMITS.parameterBytes);
  const settings = settingsIn(parameters ? (await buffer(piecesOf(zip, parameters))).toString("latin1") : "", members);
  const parts = new Map<string, FilePart>();
  for (const [index, { key, part, kind }] of namesOfMembers(members.map(({ name }) => name)).entries()) {
    const [member, name] = [members[index], `${path}, member ${fileOf(members[index])}`];
    const stated = settings.get(fileOf(member).toLowerCase());
    await readCli(name, piecesOf(zip, member), signal, ({ labels }) => ({
      layer: (z) => listener.layer(z),
      vectors: ({ id, ...vectors }) => {
        // A member that labels several parts holds several.
        const own = labels.size > 1 ? `${key}\n${id}` : key;
        if (!parts.has(own))
          parts.set(own, { name: labels.size > 1 ? (labelOf(labels, id) ?? `${part} ${id}`) : part });
        listener.vectors({
          ...vectors,
          part: parts.get(own) as FilePart,
          kind,
          settings: { ...stated, ...vectors.settings },
        });
      },
    }));
  }
}

export async function readIlt(path: string, listener: ScanListener, signal?: AbortSignal): Promise<void> {
  const zip = new StreamZip.async({ file: path, skipEntryNameValidation: true });
  try {
    await readArchive(path, zip, listener, signal);
  } catch (error) {
    const known = asInputError(error, (error as NodeJS.ErrnoException).path ?? path);
    if (known || (error as Error).name === "AbortError") throw known ?? error;
    throw new InputError(`${path} is no whole zip archive, as an .ilt is: ${(error as Error).message}.`);
  } finally {
    await zip.close().catch(() => undefined);
  }
}
