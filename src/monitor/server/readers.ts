/** A page that says it is closing may only be reloading. */
const RELOAD_SECONDS = 3;
/** One that says nothing may be on a phone that is locked, or out of reach. */
const ABSENCE_SECONDS = 600;
const MOST_READERS = 256;

/** The pages that are open, by the name that each gives itself. */
export class Readers {
  /** Until when each counts, by `performance.now()`. */
  private readonly until = new Map<string, number>();

  get isEmpty(): boolean {
    return [...this.until.values()].every((until) => until < performance.now());
  }

  /** A program that asks for news gives no name, and is not waited for once it has stopped. */
  note(name: string | undefined, isLeaving = false): void {
    const key = name?.slice(0, 40) ?? "";
    this.until.delete(key);
    this.until.set(key, performance.now() + 1000 * (isLeaving || !name ? RELOAD_SECONDS : ABSENCE_SECONDS));
    if (this.until.size > MOST_READERS) this.until.delete(this.until.keys().next().value as string);
  }
}
