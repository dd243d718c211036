import { clamp } from "../../src/base/statistics.js";
import { formatNumber } from "../../src/base/wording.js";
import { type Markup, markup } from "../../src/report/kit/markup.js";
import { onPress, show } from "./dom.js";

/** Shows a long list a page at a time, with its buttons in the element `#NAME-pager`. */
export class Pager {
  page = 0;

  constructor(
    private readonly name: string,
    private readonly size: number,
    onTurn: () => void,
  ) {
    onPress(`turn-${name}`, (page) => {
      this.page = Number(page);
      onTurn();
      const list = document.getElementById(name);
      list?.scrollTo(0, 0);
      list?.scrollIntoView({ block: "nearest" });
    });
  }

  /** The items of the present page. */
  of<Item>(items: readonly Item[]): Item[] {
    const { name, size } = this;
    const last = Math.max(0, Math.ceil(items.length / size) - 1);
    const page = clamp(this.page, 0, last);
    this.page = page;
    // A disabled button would lose the focus.
    const button = (id: string, sign: string, to: number): Markup =>
      markup`<button id="${name}-${id}" data-turn-${name}="${to}" aria-label="${id} page of ${name}" aria-disabled="${String(clamp(to, 0, last) === page)}">${sign}</button>`;
    const shown = items.slice(page * size, (page + 1) * size);
    const [from, to, all] = [page * size + 1, page * size + shown.length, items.length].map(formatNumber);
    show(
      `#${name}-pager`,
      markup`${last > 0 && [button("first", "«", 0), button("previous", "‹", page - 1), markup`<span>${from}–${to} of ${all}</span>`, button("next", "›", page + 1), button("last", "»", last)]}`,
    );
    return shown;
  }
}
