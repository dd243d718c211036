export type Cell = string | number | boolean | null | undefined;

function csvCell(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet would run text that opens like a formula; the apostrophe keeps it text.
  const text = /^[=+\-@\t\r]/.test(cell) && !/^-?\d+(\.\d+)?$/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function csvLine(cells: readonly Cell[]): string {
  return `${cells.map(csvCell).join(",")}\n`;
}

export function csvTable(header: readonly string[], rows: readonly (readonly Cell[])[]): string {
  return csvLine(header) + rows.map(csvLine).join("");
}
