import { chromium } from "playwright-core";
import { findProgram } from "./environment.js";

export const chromiumPath = findProgram("chromium");

/** Opens a page in Chromium, noting each console error and each request that it makes. */
export async function openPage(url: string) {
  const browser = await chromium.launch({ executablePath: chromiumPath, args: ["--disable-background-networking"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const errors: string[] = [];
  const requests: string[] = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("request", (request) => request.url() !== url && requests.push(request.url()));
  await page.goto(url);
  return { page, errors, requests, close: () => browser.close() };
}
