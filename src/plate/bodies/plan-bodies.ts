import { spellingKey } from "../../base/read-table.js";
import type { Row } from "../plan-cells.js";
import type { PlatePlan } from "../plate-plan.js";

export interface PlateNames {
  /** The name of the label or the rectangle that a cell means, or why there is none. */
  partNamed?: (typed: string) => string | { refusal: string };
  /** The part of each body, as far as the scan file says. */
  parents?: ReadonlyMap<string, string>;
}

/** Works out which labels or rectangles are bodies of which part, and so whom each row of a plan is for. */
export class PlanNames {
  private readonly partOf: Map<string, string>;
  /** By their spellings. */
  private readonly parts = new Map<string, string>();
  private readonly plain = new Map<string, string>();

  constructor(
    rows: readonly Row[],
    private readonly plate: PlateNames,
  ) {
    const given = new Map<string, string>();
    for (const part of plate.parents?.values() ?? []) this.parts.set(spellingKey(part), part);
    for (const row of rows.filter((own) => own.text("body") !== "")) {
      if (!plate.partNamed)
        throw row.error(
          "it names a body, but nothing says where that lies.\nGive --scan, or a rig with position and --parts.",
        );
      const [body, typed] = [this.labelIn(row, "body"), row.text("part")];
      if (typed === "") {
        if (plate.parents?.has(body) || given.has(body)) continue;
        throw row.error(`the body ${body} belongs to no part.\nName its part in the column part.`);
      }
      // A label of that name is the rest of the part.
      const label = plate.partNamed(typed);
      const part = this.parts.get(spellingKey(typed)) ?? (typeof label === "string" ? label : typed);
      this.parts.set(spellingKey(typed), part);
      for (const own of typeof label === "string" ? [label, body] : [body]) {
        if ((given.get(own) ?? part) !== part)
          throw row.error(`${own} is a body both of ${given.get(own)} and of ${part}.`);
        given.set(own, part);
      }
    }
    // Where the plan gives one of a file's bodies to another part, its fellows go with it.
    const renamed = new Map([...given].map(([body, part]) => [plate.parents?.get(body), part]));
    const others = [...(plate.parents ?? [])].filter(([body]) => !given.has(body));
    this.partOf = new Map([...given, ...others.map(([body, part]) => [body, renamed.get(part) ?? part] as const)]);
  }

  /** In the order in which the plan names them. */
  get bodies(): PlatePlan["bodies"] {
    return this.partOf.size > 0 ? [...this.partOf].map(([body, part]) => ({ body, part })) : undefined;
  }

  /** The labels that a row is for, or none if it is for all. One that names only a part of bodies yields to their own rows. */
  subjectsOf(row: Row): { names: string[]; yields: boolean } {
    if (row.text("body") !== "") return { names: [this.labelIn(row, "body")], yields: false };
    if (row.text("part") === "") return { names: [], yields: false };
    const part = this.parts.get(spellingKey(row.text("part")));
    const bodies = [...this.partOf].flatMap(([body, own]) => (own === part ? body : []));
    return bodies.length > 0 ? { names: bodies, yields: true } : { names: [this.labelIn(row, "part")], yields: false };
  }

  /** Where the plate has no names, the first spelling stands for all. */
  private labelIn(row: Row, column: "part" | "body"): string {
    const typed = row.text(column);
    const name = this.plain.get(spellingKey(typed)) ?? this.plate.partNamed?.(typed) ?? typed;
    if (typeof name !== "string") throw row.error(name.refusal.replace("no part", `no ${column}`));
    this.plain.set(spellingKey(typed), name);
    return name;
  }
}
