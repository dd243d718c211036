import type { Command } from "commander";
import { command } from "../terminal.js";

export const monitorCommand: Command = command("monitor", "");
