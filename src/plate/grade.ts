/** A class of a data set or model. Either all grades have a value or none has, and those that have are sorted by it. */
export interface Grade {
  label: string;
  value: number | null;
  /** Of the value: expanded, at 95 %. */
  uncertainty?: number;
}

/** The numbers between which a model reads a composition. It has none for grades without numbers, or for one grade. */
export function valuesOf(grades: readonly Grade[]): number[] {
  return grades.length > 1 ? grades.flatMap(({ value }) => value ?? []) : [];
}
