import { createHash, createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { InputError, namingFile } from "../base/errors.js";

/** Beside a certificate lie its statement, which `sha256sum -c` reads, and the signature of that statement. */
export const STATEMENT = ".sha256";
export const SIGNATURE = ".sig";
const MOST_BYTES = 2 ** 16;
const FORM =
  /^# alloyscope certificate\n# digest ([\da-f]{64})\n# record (.*)\n(?:# key (\S+)\n)?([\da-f]{64}) {2}.*\n$/;

/** What binds a certificate to its record. */
export interface Statement {
  digest: string;
  /** The record's folder, from the certificate's. */
  record: string;
  /** Of the PDF. */
  sha256: string;
  /** The key that claims to have signed. */
  key?: KeyObject;
}

export interface Seal extends Statement {
  /** Whether that key did sign this statement. */
  isSigned: boolean;
}

function readSmall(path: string): Buffer {
  const found = statSync(path);
  return found.isFile() && found.size <= MOST_BYTES ? readFileSync(path) : Buffer.alloc(0);
}

export const derOf = (key: KeyObject): Buffer =>
  (key.type === "private" ? createPublicKey(key) : key).export({ type: "spki", format: "der" });

export function keyOf(base64: string): KeyObject {
  return createPublicKey({ key: Buffer.from(base64, "base64"), type: "spki", format: "der" });
}

/** The SHA-256 of the public key, as `openssl pkey -pubout -outform DER | sha256sum` begins it. */
export function fingerprintOf(key: KeyObject): string {
  return createHash("sha256").update(derOf(key)).digest("hex").slice(0, 32);
}

/** Reads an Ed25519 key from a PEM file. An encrypted one takes its passphrase from ALLOYSCOPE_KEY_PASSPHRASE. */
export async function readKey(path: string, kind: "private" | "public"): Promise<KeyObject> {
  const pem = await namingFile(path, () => readSmall(path));
  const passphrase = process.env.ALLOYSCOPE_KEY_PASSPHRASE ?? "";
  try {
    const key = kind === "public" ? createPublicKey(pem) : createPrivateKey({ key: pem, passphrase });
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    if (kind === "private" && pem.includes("ENCRYPTED"))
      throw new InputError(`${path} is encrypted.\nPut its passphrase in the variable ALLOYSCOPE_KEY_PASSPHRASE.`);
  }
  const command =
    kind === "public" ? "pkey -in KEY.pem -pubout -out PUBLIC.pem" : "genpkey -algorithm ed25519 -out KEY.pem";
  throw new InputError(`${path} is not a ${kind} Ed25519 key in PEM form.\nMake one with: openssl ${command}`);
}

/** The files to lay beside the certificate `name`, by their endings, or null where none may lie. `key` is the private one. */
export function sealFiles(name: string, { digest, record, sha256, key }: Statement): Record<string, Buffer | null> {
  const lines = [
    "# alloyscope certificate",
    `# digest ${digest}`,
    `# record ${record}`,
    ...(key ? [`# key ${derOf(key).toString("base64")}`] : []),
    `${sha256}  ${name}`,
  ];
  const statement = Buffer.from(lines.map((line) => `${line.replace(/[\n\r\u2028\u2029]/g, " ")}\n`).join(""));
  return { [STATEMENT]: statement, [SIGNATURE]: key ? sign(null, statement, key) : null };
}

/** The seal beside a certificate. Undefined if there is none, and null if it is not as it was written. */
export function readSeal(certificate: string): Seal | null | undefined {
  if (!existsSync(certificate + STATEMENT)) return undefined;
  const statement = readSmall(certificate + STATEMENT);
  const [, digest, record, claimed, sha256] = FORM.exec(statement.toString()) ?? [];
  if (!digest) return null;
  if (!claimed) return { digest, record, sha256, isSigned: false };
  const signature = existsSync(certificate + SIGNATURE) ? readSmall(certificate + SIGNATURE) : Buffer.alloc(0);
  try {
    const key = keyOf(claimed);
    return { digest, record, sha256, key, isSigned: verify(null, statement, key, signature) };
  } catch {
    return null;
  }
}
