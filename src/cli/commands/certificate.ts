import type { Command } from "commander";
import type { CertificateOptions } from "../../jobs/certificate.js";
import { command, print, printJson, say, suggestNext, terminalJob } from "../terminal.js";

export const certificateCommand: Command = command(
  "certificate",
  "Write the PDF to sign and file, for a build or one part",
  "certificate build-7.record --out build-7.pdf",
  "certificate plate-3.record --part pin --out pin.pdf --key qa.pem",
)
  .argument("<dir>", "the folder that qualify or monitor wrote, or a record's file")
  .requiredOption("--out <file>", "the PDF to write")
  .option("--part <name>", "one part of a plate (default: the whole build)")
  .option("--key <file>", "sign with this private Ed25519 key, in PEM form")
  .option("--font <file>", "a .ttf or .otf file, for scripts other than Latin, Greek and Cyrillic")
  .option("--force", "replace an earlier certificate")
  .action(async (source: string, { json, ...options }: CertificateOptions & { json?: boolean }) => {
    const { certificate } = await import("../../jobs/certificate.js");
    const result = await certificate(source, { ...options, ...terminalJob() });
    const { part, verdict, disposition, digest, signer, files } = result;
    if (disposition === "open")
      say("Warning: the disposition is open, awaiting a review, so this certificate releases nothing.");
    if (json) return printJson(result);
    const lines = [
      `${part === null ? "The build" : `Part ${part}`} is ${disposition}; its verdict is "${verdict}".`,
      "",
      `Certificate: ${files.certificate}`,
      `Statement: ${files.statement}`,
      signer ? `Signature: ${files.signature}, by the key ${signer}` : "Not signed: --key signs it.",
      `Digest: ${digest}`,
    ];
    print(lines.join("\n"));
    suggestNext("verify", files.certificate, ...(signer ? ["--public-key", "PUBLIC.pem"] : []));
  });
