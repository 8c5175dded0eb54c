/**
 * A classic BPF program over `struct seccomp_data`. Each instruction has a code, the distance to
 * jump if its test is true, the distance if it is false, and an operand.
 */
export type Program = [number, number, number, number][];

const LOAD = 0x20;
const AND = 0x54;
const RETURN = 0x06;
export const EQUALS = 0x15;
export const ABOVE = 0x25;
export const HAS_ANY = 0x45;

export const ALLOW: Program = [[RETURN, 0, 0, 0x7fff0000]];
/** The calling thread waits until the supervisor answers. */
export const NOTIFY: Program = [[RETURN, 0, 0, 0x7fc00000]];
export const KILL: Program = [[RETURN, 0, 0, 0x80000000]];

export const LOAD_NUMBER: Program = [[LOAD, 0, 0, 0]];
export const LOAD_ARCHITECTURE: Program = [[LOAD, 0, 0, 4]];

export function fail(errno: number): Program {
  return [[RETURN, 0, 0, 0x50000 | errno]];
}

/** Loads the low or the high 32 bits of an argument. */
export function argument(index: number, half: "low" | "high" = "low"): Program {
  return [[LOAD, 0, 0, 16 + 8 * index + (half === "high" ? 4 : 0)]];
}

export function masked(bits: number): Program {
  return [[AND, 0, 0, bits]];
}

/** Runs `then` if the loaded value passes the test, else skips it. */
export function when(test: number, operand: number, then: Program): Program {
  return [[test, 0, then.length, operand], ...then];
}

export function unless(test: number, operand: number, then: Program): Program {
  return [[test, then.length, 0, operand], ...then];
}

export function whenAmong(values: number[], then: Program): Program {
  const tests = values.map((value, at): Program[0] => {
    const later = values.length - 1 - at;
    return [EQUALS, later, later === 0 ? then.length : 0, value];
  });
  return values.length > 0 ? [...tests, ...then] : [];
}

export function assemble(program: Program): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(program.length * 2);
  for (const [at, [code, yes, no, operand]] of program.entries()) {
    if (yes > 255 || no > 255) throw new RangeError("A jump is too long for BPF.");
    words[2 * at] = code | yes << 16 | no << 24;
    words[2 * at + 1] = operand;
  }
  return words;
}
