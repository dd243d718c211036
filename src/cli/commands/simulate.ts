import type { Command } from "commander";
import { command } from "../terminal.js";

export const simulateCommand: Command = command("simulate", "");
