import type { Command } from "commander";
import { command } from "../terminal.js";

export const evaluateCommand: Command = command("evaluate", "");
