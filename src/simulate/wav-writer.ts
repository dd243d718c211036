import { open } from "node:fs/promises";
import type { Channels } from "./machine.js";
import { RATE } from "./track.js";

const CHANNELS = 3;
export const FRAME_BYTES = CHANNELS * 4;
/** The sizes in the header have 32 bits. */
export const MOST_WAV_BYTES = 2 ** 32 - 1024;
const IEEE_FLOAT = 3;

function uint32(...values: number[]): Buffer {
  return Buffer.from(Uint32Array.from(values).buffer);
}

function chunk(name: string, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([Buffer.from(name), uint32(body.length), body]);
}

function header(frames: number, comment: string): Buffer {
  // The text ends in at least one zero, and so that the samples lie on a multiple of four bytes.
  const text = Buffer.from(comment.padEnd(comment.length + 4 - (comment.length % 4), "\0"));
  const dataBytes = frames * FRAME_BYTES;
  const body = Buffer.concat([
    Buffer.from("WAVE"),
    chunk("fmt ", uint32(IEEE_FLOAT | (CHANNELS << 16), RATE, RATE * FRAME_BYTES, FRAME_BYTES | (32 << 16))),
    chunk("fact", uint32(frames)),
    chunk("LIST", Buffer.from("INFO"), chunk("ICMT", text)),
    Buffer.from("data"),
    uint32(dataBytes),
  ]);
  return Buffer.concat([Buffer.from("RIFF"), uint32(body.length + dataBytes), body]);
}

/** Frames of trigger, optical and acoustic, as a card streams them. */
export function interleave([trigger, optical, acoustic]: Channels): Float32Array {
  const frames = new Float32Array(CHANNELS * trigger.length);
  for (let index = 0; index < trigger.length; index++) {
    frames[CHANNELS * index] = trigger[index];
    frames[CHANNELS * index + 1] = optical[index];
    frames[CHANNELS * index + 2] = acoustic[index];
  }
  return frames;
}

/** Writes the pieces end to end as one float32 recording in volts, and gives its length in samples. */
export async function writeWav(
  path: string,
  pieces: Iterable<Channels> | AsyncIterable<Channels>,
  note: string,
): Promise<number> {
  const comment = `Simulated by alloyscope: ${note}`;
  const file = await open(path, "w");
  try {
    let frames = 0;
    await file.appendFile(header(frames, comment));
    for await (const channels of pieces) {
      await file.appendFile(Buffer.from(interleave(channels).buffer));
      frames += channels[0].length;
    }
    await file.writev([header(frames, comment)], 0);
    return frames;
  } finally {
    await file.close();
  }
}
