import type { Command } from "commander";
import { command } from "../terminal.js";

export const reportCommand: Command = command("report", "");
