// In an .ilt, only a member's name tells its part. Two members are one part only if their names differ by a known kind of vector.
import { groupBy } from "../../base/lists.js";

/** Magics: "modelsection_002_st_sx" is the supports of part 002. */
const NUMBERED = [/^(.*_(\d+))_(s[\dt]\d*_[^_]+)$/i, /^((?:.*\/)?modelsection_(\d+))(?:_([^/]*))?$/i];
const KIND =
  "fill(?:ing)?|infill|hatch(?:es|ing)?|contours?|borders?|(?:up|down|in)[ _-]?skin|(?:(?:solid|volume|block|line)[ _-]?)?supports?";
/** Netfabb: "bracket (filling)". Others write "bracket_hatches". */
const KIND_AT_END = new RegExp(String.raw`(?: ?\((${KIND})\)|[_-](${KIND}))$`, "i");

export interface MemberName {
  /** The same for all the members of one part. */
  key: string;
  part: string;
  kind?: string;
}

function withoutKinds(stem: string): { key: string; kind?: string } {
  const found = KIND_AT_END.exec(stem.slice(-40));
  if (!found || found[0].length === stem.length) return { key: stem };
  const { key, kind } = withoutKinds(stem.slice(0, -found[0].length));
  return { key, kind: [kind, found[1] ?? found[2]].filter(Boolean).join(" ") };
}

/** `paths` are those of all the members. */
export function namesOfMembers(paths: readonly string[]): MemberName[] {
  const stems = paths.map((path) => path.slice(-300, -".cli".length).replaceAll("\\", "/"));
  // "pipe_support" may be a part of its own, unless the other kinds of "pipe" are named in the same way.
  const isDoubtful = (stem: string): boolean => /supports?$/i.test(stem);
  const suffixed = new Set(
    stems.flatMap((stem) =>
      isDoubtful(stem) || stem.endsWith(")") || !withoutKinds(stem).kind ? [] : withoutKinds(stem).key,
    ),
  );
  const members = stems.map((stem): { key: string; number?: string; kind?: string } => {
    const [, key, number, kind] = NUMBERED.map((pattern) => pattern.exec(stem)).find(Boolean) ?? [];
    if (key !== undefined) return { key, number, kind };
    const named = withoutKinds(stem);
    return isDoubtful(stem) && !suffixed.has(named.key) ? { key: stem } : named;
  });
  const shared = groupBy([...new Map(members.map(({ key, number }) => [key, number])).values()], (number) => number);
  return members.map(({ key, number, kind }) => ({
    key,
    part: number !== undefined && shared.get(number)?.length === 1 ? number : key.slice(key.lastIndexOf("/") + 1),
    kind: kind?.toLowerCase(),
  }));
}
