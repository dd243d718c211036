import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { BETWEEN_LICENCES, licencesOf } from "./licences.js";

const FOLDER = "dist/pdf";
/** Arimo has the widths of Arial, for which the figures are laid out, and covers Latin, Greek and Cyrillic. */
const FONTS = "node_modules/@expo-google-fonts/arimo";
const PROFILE = "data/sRGB_IEC61966_2_1.icc";

/** Bundles the PDF library and two fonts, with their licences. As dependencies they would be ten times the size. */
export async function buildPdf(): Promise<void> {
  const { metafile } = await build({
    stdin: { contents: 'exports.pdfmake = require("pdfmake"); exports.fontkit = require("fontkit");', resolveDir: "." },
    outfile: join(FOLDER, "pdfmake.cjs"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node20",
    // For Node, unicode-properties reads its table from a file beside its source.
    conditions: ["browser"],
    metafile: true,
  });
  copyFileSync(`${FONTS}/400Regular/Arimo_400Regular.ttf`, join(FOLDER, "regular.ttf"));
  copyFileSync(`${FONTS}/700Bold/Arimo_700Bold.ttf`, join(FOLDER, "bold.ttf"));
  // PDF/A needs a colour profile, which PDFKit looks for beside its own code.
  cpSync(`node_modules/pdfkit/js/${PROFILE}`, join(FOLDER, PROFILE));
  const licences = [`Arimo\n\n${readFileSync(`${FONTS}/LICENSE_FONT`, "utf8")}`, ...licencesOf([metafile])];
  writeFileSync(join(FOLDER, "LICENSES.txt"), licences.join(BETWEEN_LICENCES));
}
