import type { Command } from "commander";
import { command } from "../terminal.js";

export const demoCommand: Command = command("demo", "");
