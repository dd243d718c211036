import { InputError } from "../base/errors.js";
import { groupBy } from "../base/lists.js";
import { count, listOf } from "../base/wording.js";
import type { Qualification } from "../verdict/qualification.js";
import { type KeptFile, reviewSummary } from "../verdict/review.js";
import type { VerifiedEntry } from "./chain.js";
import { readRecord } from "./reader.js";

const MOST_REVIEWS = 20;
const NOUNS: Record<string, [one: string, many?: string]> = {
  layer: ["verdict on a layer", "verdicts on layers"],
  observation: ["observation of a layer", "observations of layers"],
  input: ["recording"],
  caveat: ["caveat"],
  event: ["alarm or action", "alarms or actions"],
  measured: ["file of measurements", "files of measurements"],
  signals: ["file of signals", "files of signals"],
  review: ["review"],
  finish: ["end of the build"],
};

/** A digest as it was typed or copied: its first 16 or more digits, in any letter case, with any spaces. */
export function readDigest(typed: string): string {
  const digest = typed.replace(/\s/g, "").toLowerCase();
  if (/^[\da-f]{16,64}$/.test(digest)) return digest;
  throw new InputError(`--digest is "${typed.slice(0, 80)}", but 16 to 64 hexadecimal digits are needed.`);
}

/** A record whose chain holds, with every digest that it has had. */
export class History {
  readonly build: Qualification;
  readonly signals: KeptFile[] = [];
  private readonly links: Pick<VerifiedEntry, "kind" | "hash">[] = [];

  constructor(readonly path: string) {
    this.build = readRecord(path, ({ kind, body, hash }) => {
      this.links.push({ kind, hash });
      if (kind === "signals") this.signals.push(body);
    });
  }

  /** The entry that ended the build, or 0. */
  get finishedAt(): number {
    return this.links.findIndex(({ kind }) => kind === "finish") + 1;
  }

  get entries(): number {
    return this.links.length;
  }

  /** The entry that was the last when the record had this digest, or 0 if it never had. */
  entryOf(digest: string): number {
    return this.links.findLastIndex(({ hash }) => hash.startsWith(digest)) + 1;
  }

  /** The record as it was when `entry` was its last. */
  asOf(entry: number): Qualification {
    return entry === this.entries ? this.build : readRecord(this.path, undefined, entry);
  }

  /** In sentences. */
  addedSince(entry: number): string {
    const kinds = groupBy(this.links.slice(entry), ({ kind }) => kind);
    if (kinds.size === 0) return "Nothing has been added since.";
    const tallies = [...kinds].map(([kind, { length }]) =>
      count(length, ...(NOUNS[kind] ?? [`"${kind}" entry`, `"${kind}" entries`])),
    );
    const reviews = this.build.reviews.filter((review) => review.entry > entry).slice(-MOST_REVIEWS);
    return [`Added since: ${listOf(tallies)}.`, ...reviews.map(reviewSummary)].join(" ");
  }

  /** What a digest that was filed elsewhere says of this record. */
  compare(digest: string): { holds: boolean; message: string } {
    const entry = this.entryOf(digest);
    if (entry > 0)
      return {
        holds: true,
        message: `The digest ${digest} is that of entries 1 to ${entry}, so they are unchanged. ${this.addedSince(entry)}`,
      };
    return {
      holds: false,
      message: `${this.path} has the digest ${this.build.digest} and never had ${digest}, so it is not the record that this digest stands for.`,
    };
  }
}
