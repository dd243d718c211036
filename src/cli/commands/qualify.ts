import type { Command } from "commander";
import { command } from "../terminal.js";

export const qualifyCommand: Command = command("qualify", "");
