import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import type { Content, ContentTable, TableCell, TDocumentDefinitions } from "pdfmake/interfaces.js";
import { InputError, namingFile } from "../../base/errors.js";
import { builtFile } from "../../base/package.js";
import { listOf } from "../../base/wording.js";
import { type Cell, rangeText, type TextTable } from "../build/cells.js";
import type { Fact } from "../build/statements.js";
import type { Tone } from "../build/words.js";
import { INK, MUTED } from "../kit/colours.js";

/** What scripts/build-pdf.ts bundles. */
interface Libraries {
  pdfmake: typeof import("pdfmake");
  fontkit: { create(file: Buffer): { hasGlyphForCodePoint(code: number): boolean } };
}

/** A4, in points. */
export const MARGIN = 42;
export const TEXT_WIDTH = 595 - 2 * MARGIN;
export const RULE = "#c5ccd6";
export const TONES: Record<Tone, { ink: string; tint: string }> = {
  pass: { ink: "#0b6b53", tint: "#e9f6f1" },
  inconclusive: { ink: "#8a5a00", tint: "#fff8e6" },
  fail: { ink: "#b3261e", tint: "#fdeeec" },
};
const MOST_FONT_BYTES = 2 ** 26;
/** A longer cell may not fit on one page, so the rows of its table may break. */
const LONGEST_UNBROKEN = 600;

export function heading(text: string): Content {
  return { text, headlineLevel: 1, bold: true, fontSize: 11.5, margin: [0, 14, 0, 4] };
}

export function factList(facts: readonly Fact[]): Content {
  const body = facts.map(([name, value]) => [{ text: name, color: MUTED }, value]);
  return { table: { widths: [100, TEXT_WIDTH - 108], body }, layout: "noBorders" };
}

function textOf({ word = "", layers }: Cell): string {
  return layers?.ranges.length ? layers.ranges.map(rangeText).join(", ") : word;
}

/** Its headings repeat on each page. A long word breaks, so that nothing leaves the page. */
export function pdfTable({ columns, rows }: TextTable): ContentTable {
  const shares = columns.map(({ wide, heading }): number =>
    wide ? 2.6 : heading === "Verdict" || heading === "Disposition" ? 1.25 : 1,
  );
  const room = (TEXT_WIDTH - 8 * columns.length) / shares.reduce((total, share) => total + share);
  const cellOf = (cell: Cell, column: number): TableCell => ({
    text: [
      { text: textOf(cell), ...(cell.tone && { bold: true, color: TONES[cell.tone].ink }) },
      ...(cell.note ? [{ text: `\n${cell.note}`, bold: false, color: MUTED, fontSize: 7.5 }] : []),
    ],
    alignment: columns[column].numeric ? "right" : "left",
  });
  const head = columns.map(({ heading, note }, column) => ({
    ...(cellOf({ word: heading, note }, column) as object),
    bold: true,
  }));
  const dontBreakRows = rows.flat().every((cell) => textOf(cell).length + (cell.note?.length ?? 0) < LONGEST_UNBROKEN);
  return {
    fontSize: 8,
    margin: [0, 2, 0, 4],
    table: {
      headerRows: 1,
      keepWithHeaderRows: dontBreakRows ? 1 : 0,
      dontBreakRows,
      widths: shares.map((share) => share * room),
      body: [head as TableCell[], ...rows.map((row) => row.map(cellOf))],
    },
    layout: {
      hLineWidth: (line) => (line === 0 ? 0 : 0.5),
      hLineColor: (line) => (line === 1 ? INK : RULE),
      vLineWidth: () => 0,
      paddingTop: () => 3,
      paddingBottom: () => 3,
    },
  };
}

/** A name that printed as empty boxes would make the certificate worthless. */
async function requireGlyphs({ fontkit }: Libraries, font: string, document: object): Promise<void> {
  const face = await namingFile(font, () => {
    const found = statSync(font);
    const file = found.isFile() && found.size <= MOST_FONT_BYTES ? readFileSync(font) : Buffer.alloc(0);
    try {
      const one = fontkit.create(file);
      one.hasGlyphForCodePoint(32);
      return one;
    } catch {
      throw new InputError(`${font} is not a single TrueType or OpenType font of up to 64 MB.`);
    }
  });
  const lacking = [...new Set(JSON.stringify(document))].filter(
    (character) => !/\p{C}/u.test(character) && !face.hasGlyphForCodePoint(character.codePointAt(0) as number),
  );
  if (lacking.length > 0) {
    const shown = listOf(
      lacking.map((character) => `"${character}"`),
      8,
    );
    throw new InputError(
      `The certificate's font cannot print ${shown}.\nGive --font with a .ttf or .otf file that can.`,
    );
  }
}

/** Lays a document out on A4. It can load nothing but its font. */
export async function renderPdf(document: TDocumentDefinitions, font?: string): Promise<Buffer> {
  const libraries: Libraries = createRequire(import.meta.url)(builtFile("pdf/pdfmake.cjs"));
  const [normal, bold] = ["regular", "bold"].map((weight) => font ?? builtFile(`pdf/${weight}.ttf`));
  await requireGlyphs(libraries, normal, [document.content, document.info?.title]);
  const { pdfmake } = libraries;
  pdfmake.setFonts({ Helvetica: { normal, bold, italics: normal, bolditalics: bold } });
  pdfmake.setUrlAccessPolicy(() => false);
  pdfmake.setLocalAccessPolicy((path) => path === normal || path === bold);
  return pdfmake
    .createPdf({
      pageSize: "A4",
      pageMargins: [MARGIN, 58, MARGIN, 52],
      language: "en",
      version: "1.7",
      subset: "PDF/A-2b",
      tagged: true,
      displayTitle: true,
      defaultStyle: { font: "Helvetica", fontSize: 9, color: INK, lineHeight: 1.12 },
      pageBreakBefore: ({ headlineLevel, startPosition }) => headlineLevel === 1 && startPosition.verticalRatio > 0.86,
      ...document,
    })
    .getBuffer();
}
