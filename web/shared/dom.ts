import { formatNumber } from "../../src/base/wording.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";

/** M2 comes before M10. */
export const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const shown = new WeakMap<Element, string>();

export function find<Found extends HTMLElement = HTMLElement>(selector: string): Found {
  return document.querySelector(selector) as Found;
}

/** Leaves an element alone if it shows this already, so that focus stays and screen readers do not repeat it. */
export function show(selector: string, { text }: Markup): void {
  const element = find(selector);
  if (shown.get(element) === text) return;
  shown.set(element, text);
  const focused = element.contains(document.activeElement) ? document.activeElement?.id : undefined;
  element.innerHTML = text;
  if (focused) document.getElementById(focused)?.focus();
}

/** Fills a menu in alphabetical order, and keeps its choice. `all` names a first option that stands for any. */
export function showChoices(selector: string, choices: readonly string[], all?: string): void {
  const menu = find<HTMLSelectElement>(selector);
  const [{ value }, sorted] = [menu, [...new Set(choices)].sort(byName)];
  const options = sorted.map((choice) => markup`<option value="${choice}">${choice}</option>`);
  show(selector, markup`${all && markup`<option value="">${all}</option>`}${options}`);
  if (sorted.includes(value)) menu.value = value;
}

/** Is given clicks on whatever has the data attribute `name`, now or later. */
export function onPress(name: string, handle: (value: string) => void): void {
  document.addEventListener("click", ({ target }) => {
    const value = (target as Element).closest(`[data-${name}]`)?.getAttribute(`data-${name}`);
    if (typeof value === "string") handle(value);
  });
}

/** The time of day, with the date unless it is today's. */
export function timeOf(iso: string): string {
  const date = new Date(iso);
  const time = date.toTimeString().slice(0, 8);
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString("en-GB", { day: "numeric", month: "short" })} ${time}`;
}

/** Three significant digits. */
export function shortNumber(value: number): string {
  return formatNumber(Number(value.toPrecision(3)));
}

export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
