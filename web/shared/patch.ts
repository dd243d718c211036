import type { Markup } from "../../src/report/kit/markup.js";

const shown = new WeakMap<Element, string>();
const idOf = (node: Node): string => (node as Partial<Element>).id ?? "";

/** Makes `nodes` the children of `parent`, and moves only those that are out of place. */
export function arrange(parent: Element, nodes: readonly Node[]): void {
  const [focused, wanted] = [document.activeElement as HTMLElement | null, new Set(nodes)];
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  for (const [index, node] of nodes.entries())
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

/** A child stands for another if it has the same tag and `id`, or neither has an `id`. */
function morph(old: Node, fresh: Node): Node {
  if (old.isEqualNode(fresh)) return old;
  if (!(old instanceof Element && fresh instanceof Element)) return fresh;
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  const spare = [...old.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const at = spare.findIndex((each) => each.nodeName === child.nodeName && idOf(each) === idOf(child));
    return at < 0 ? child : morph(spare.splice(at, 1)[0], child);
  });
  arrange(old, children);
  return old;
}

/** Shows markup by changing only what differs. An element that stays keeps the focus, and a click that is under way. */
export function patch(element: Element, { text }: Markup): void {
  if (shown.get(element) === text) return;
  shown.set(element, text);
  morph(element, Object.assign(element.cloneNode() as Element, { innerHTML: text }));
}
