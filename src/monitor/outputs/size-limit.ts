/** Without these, a message would not say what it is about. */
const ESSENTIAL = ["machine", "build", "event", "entry", "state", "standing", "verdict"];
/** One lost connection is no evidence against the message that was under way. */
const LOSSES_THAT_TELL = 2;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

/** Learns how large a message a broker takes. Some refuse a larger one, and others only drop the connection. */
export class SizeLimit {
  private most = Infinity;
  private largestTaken = 0;
  private losses = 0;

  /** The body without as many of its largest fields as it takes, which `omitted` then names. */
  fit(body: Record<string, unknown>): Record<string, unknown> {
    if (bytesOf(body) <= this.most) return body;
    const spare = Object.keys(body).filter((field) => !ESSENTIAL.includes(field));
    const fitted: typeof body & { omitted: string[] } = { ...body, omitted: [] };
    for (const field of spare.sort((a, b) => bytesOf(body[b]) - bytesOf(body[a]))) {
      if (bytesOf(fitted) <= this.most) break;
      delete fitted[field];
      fitted.omitted.push(field);
    }
    return fitted;
  }

  noteTaken(message: object): void {
    if (bytesOf(message) <= this.largestTaken) return;
    this.largestTaken = bytesOf(message);
    this.losses = 0;
  }

  /** Says whether a smaller one can be tried. */
  noteRefused(message: object): boolean {
    const wasFitted = bytesOf(message) <= this.most;
    this.most = Math.min(this.most, bytesOf(message) - 1);
    return wasFitted;
  }

  noteLost(message: object): void {
    if (bytesOf(message) > this.largestTaken && ++this.losses >= LOSSES_THAT_TELL)
      this.most = Math.max(this.largestTaken, bytesOf(message) / 2);
  }
}
