import type { Command } from "commander";
import { command } from "../terminal.js";

export const inspectCommand: Command = command("inspect", "");
