// The text of a Common Layer Interface file (version 2.0, sections 2 and 3.1), in pieces of any size.
import { InputError } from "../../base/errors.js";

/** How far ahead the end of a comment, a string or a user's data is looked for. */
const LOOKAHEAD = 2 ** 20;
const MARK = /\$\$|\/\/|"/g;
const KEYWORD = /\$\$([A-Za-z]{0,30})(?:[ \t]{0,30}\/(?!\/))?/y;
const USER_DATA = /\s{0,30}(?:"[^"\r\n]{0,200}"|[^",\r\n]{0,200})\s{0,30},\s{0,30}(\d{1,7})\s{0,30},/y;
const NEXT_COMMAND = /[\s\0]{0,200}(?:\$\$|\/\/)/y;
/** Words after a pair of slashes show that it opens a comment. */
const WORDS = /[^\r\n$/]{0,200}?[A-Za-z]{2}/y;
const COMMAND_LINE = /[\r\n][ \t]{0,200}\$\$/;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export interface CliTokens {
  /** Returning true ends the reading, just after the keyword. */
  command(keyword: string): boolean;
  /** Some of the latest command's parameters, without comments. */
  text(run: string): void;
}

export class CliLexer {
  private pending = "";
  private passed = 0;
  /** Whether a comment had no end in sight, so that a later pair of slashes could be that end. */
  private mayBeInComment = false;

  constructor(private readonly tokens: CliTokens) {}

  /** `piece` has a character for each byte. Once the reading has ended, gives the bytes up to there. */
  push(piece: string, isLast = false): number | undefined {
    this.pending += piece;
    if (!isLast && this.pending.length < 3 * LOOKAHEAD) return undefined;
    const text = this.pending;
    // What starts before this can be read to its end.
    const sure = isLast ? text.length : text.length - LOOKAHEAD - 1000;
    let at = 0;
    while (at < sure) {
      const mark = Math.min(matchAt(MARK, text, at)?.index ?? sure, sure);
      if (mark > at) this.tokens.text(text.slice(at, mark));
      at = mark;
      if (at === sure) break;
      if (text[at] === "/") at = this.pastComment(text, at);
      else if (text[at] === '"') at = this.pastString(text, at);
      else {
        const [whole, typed] = matchAt(KEYWORD, text, at) as RegExpExecArray;
        const keyword = typed.toUpperCase();
        if (this.tokens.command(keyword)) return this.passed + at + "$$".length + typed.length;
        at += whole.length;
        if (keyword === "USERDATA") at = pastUserData(text, at);
      }
    }
    this.pending = text.slice(at);
    this.passed += at;
    return undefined;
  }

  private pastString(text: string, at: number): number {
    const end = at + (matchAt(/"[^"\r\n]{0,4096}"/y, text, at)?.[0].length ?? 1);
    this.tokens.text(text.slice(at, end));
    return end;
  }

  /** A comment runs to the next pair of slashes. Some writers leave it open, and it then ends where a line starts a command. */
  private pastComment(text: string, at: number): number {
    if (this.mayBeInComment && !matchAt(WORDS, text, at + 2))
      throw new InputError("it cannot be told whether a // here opens a comment or closes one.\nRemove the comments.");
    const ahead = text.slice(at + 2, at + LOOKAHEAD);
    const end = ahead.indexOf("//");
    const inside = end < 0 ? ahead : ahead.slice(0, end);
    const opensAnother = /[\r\n]/.test(inside) && matchAt(WORDS, text, at + end + 4);
    if (end >= 0 && !opensAnother) return at + end + 4;
    this.mayBeInComment = end < 0;
    const command = inside.search(COMMAND_LINE);
    return at + 2 + (command < 0 ? inside.length : command);
  }
}

/** It may hold any bytes. Where its stated length does not lead to a command, it is read as text. */
function pastUserData(text: string, at: number): number {
  const [opening, length] = matchAt(USER_DATA, text, at) ?? [];
  const end = at + (opening?.length ?? 0) + Number(length);
  return end - at < LOOKAHEAD && matchAt(NEXT_COMMAND, text, end) ? end : at;
}
