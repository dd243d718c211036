import type { Command } from "commander";
import { command } from "../terminal.js";

export const exportCommand: Command = command("export", "");
