import type { Command } from "commander";
import { command } from "../terminal.js";

export const studyCommand: Command = command("study", "");
