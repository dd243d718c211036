import { onTestFinished } from "vitest";
import type { FleetOptions } from "../../src/fleet/start.js";
import { fleet } from "../../src/jobs/fleet.js";

export async function startFleet(folders: string[], options: FleetOptions = {}) {
  const running = await fleet(folders, { port: 0, ...options });
  onTestFinished(running.stop);
  return running;
}
