import { Buffer } from "node:buffer";
import { Redactor, type Spelling } from "./redactor.ts";

const FINAL = 0x80;
const RESERVED = 0x70;
const MASKED = 0x80;
const CONTROL = 0x08;
/** A longer frame is passed on in fragments, so that memory stays bounded. */
const FRAGMENT_BYTES = 1024 * 1024;

/** Rewrites the frames that a host sends, so that no message holds a real value. */
export async function* redactFrames(
  source: AsyncIterable<Buffer>,
  spellings: Spelling[],
): AsyncGenerator<Buffer> {
  const take = takeFrom(source);
  const redactor = new Redactor(spellings);
  for (let start; (start = await take(2)).length === 2;) {
    if (start[0] & RESERVED || start[1] & MASKED) throw new Error("A frame uses an extension.");
    let left = start[1];
    if (left === 126) left = (await take(2)).readUInt16BE();
    else if (left === 127) left = Number((await take(8)).readBigUInt64BE());
    let opcode = start[0] & ~FINAL;
    do {
      const wanted = Math.min(left, FRAGMENT_BYTES);
      const payload = await take(wanted);
      if (payload.length < wanted) throw new Error("The connection ended within a frame.");
      const last = (left -= wanted) === 0 && (start[0] & FINAL) !== 0;
      // A control frame may come between the fragments of a message, and may not grow.
      const own = opcode & CONTROL ? new Redactor(spellings, { keepsLength: true }) : redactor;
      yield frame(opcode | (last ? FINAL : 0), own.push(payload, { last }));
      opcode = 0;
    } while (left > 0);
  }
}

function frame(first: number, payload: Buffer): Buffer {
  const { length } = payload;
  const size = Buffer.alloc(8);
  size.writeBigUInt64BE(BigInt(length));
  const stated = length < 126
    ? [length]
    : length < 2 ** 16
    ? [126, ...size.subarray(6)]
    : [127, ...size];
  return Buffer.concat([Buffer.from([first, ...stated]), payload]);
}

/** Returns a function that takes that many bytes, or fewer at the end of the stream. */
function takeFrom(source: AsyncIterable<Buffer>): (length: number) => Promise<Buffer> {
  const iterator = source[Symbol.asyncIterator]();
  let unread: Buffer = Buffer.alloc(0);
  return async (length) => {
    const chunks = [unread];
    for (let held = unread.length; held < length;) {
      const { value, done } = await iterator.next();
      if (done) break;
      chunks.push(value);
      held += value.length;
    }
    const all = chunks.length === 1 ? unread : Buffer.concat(chunks);
    unread = all.subarray(length);
    return all.subarray(0, length);
  };
}
