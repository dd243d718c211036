import { InputError } from "../base/errors.js";
import { range } from "../base/lists.js";
import { spellingKey } from "../base/read-table.js";
import { listOf } from "../base/wording.js";

/** The one of several quantities that `--column` names, in whole or in part, or counts from 0. `found` opens a refusal. */
export function chooseColumn(found: string, names: readonly string[], wanted: string | number = ""): number {
  const key = spellingKey(String(wanted));
  const places = range(names.length);
  const matches = [
    places.filter((place) => key === spellingKey(names[place])),
    places.filter((place) => key === String(place)),
    places.filter((place) => key !== "" && spellingKey(names[place]).includes(key)),
  ].find(({ length }) => length === 1);
  if (matches) return matches[0];
  throw new InputError(
    `${found}, but a model reads one quantity.\n${key ? `--column ${wanted} is not one of them. ` : ""}` +
      `Pick one with --column, from ${listOf(names.map((name, place) => (name === String(place) ? name : `"${name}"`)))}.`,
  );
}

export function unusedColumn(path: string): InputError {
  return new InputError(`${path} has only one quantity, so there is no column to pick.\nLeave out --column.`);
}
