import type { Command } from "commander";
import { command } from "../terminal.js";

export const prepareCommand: Command = command("prepare", "");
