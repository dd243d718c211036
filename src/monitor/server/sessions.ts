import { createHmac, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isSameSecret } from "./access.js";

export const SESSION_SECONDS = 30 * 86_400;

const hasExpired = (name: string): boolean => !(Number.parseInt(name, 10) > Date.now() / 1000);

/**
 * Who is signed in. A cookie is a name and its signature, so that it serves the next build's monitor too. All monitors
 * and fleets of this user therefore share one folder of the names that were signed out.
 */
export class Sessions {
  private readonly ended = new Set<string>();
  private readonly folder = join(
    process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"),
    "alloyscope",
    "signed-out",
  );

  constructor(
    private readonly token: string,
    private readonly onWarning: (message: string) => void,
  ) {}

  begin(): string {
    return this.signed(`${Math.round(Date.now() / 1000) + SESSION_SECONDS}-${randomBytes(16).toString("hex")}`);
  }

  has(cookie: string): boolean {
    const [name] = cookie.split(".");
    if (!isSameSecret(cookie, this.signed(name)) || hasExpired(name)) return false;
    return !this.ended.has(name) && !existsSync(join(this.folder, name));
  }

  end(cookie: string): void {
    if (!this.has(cookie)) return;
    const [name] = cookie.split(".");
    this.ended.add(name);
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(join(this.folder, name), "");
      for (const old of readdirSync(this.folder).filter(hasExpired)) rmSync(join(this.folder, old), { force: true });
    } catch {
      this.onWarning(`${this.folder} cannot be written, so a sign-out holds only until a restart. Set XDG_STATE_HOME.`);
    }
  }

  private signed(name: string): string {
    return `${name}.${createHmac("sha256", this.token).update(name).digest("hex")}`;
  }
}
