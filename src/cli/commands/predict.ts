import type { Command } from "commander";
import { command } from "../terminal.js";

export const predictCommand: Command = command("predict", "");
