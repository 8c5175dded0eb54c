// Guards run after tool code, which may have replaced any built-in.
const { apply, construct, defineProperty } = Reflect;
const { NotCapable } = Deno.errors;

export type Holder = Record<PropertyKey, unknown>;

/** Checks a call's arguments, and may rewrite them. */
export type Check = (args: unknown[]) => void;

/** What a refused call gives, where it should not throw. */
export type Refused = (error: unknown, args: unknown[]) => unknown;

export function needsKernel(what: string): Error {
  return new NotCapable(
    `${what} needs the kernel's sandbox, which this system lacks. Do without it, or give ` +
      `the tool the "unsandboxed" permission.`,
  );
}

export function replace(holder: object, name: PropertyKey, value: unknown): void {
  defineProperty(holder, name, { value, writable: true, configurable: true });
}

export function withhold(holder: object, name: string): void {
  if (!(name in holder)) return;
  replace(holder, name, function () {
    throw needsKernel(name);
  });
}

/** Puts a function behind `check`, with no way from it or its instances to the original. */
export function guarded(original: unknown, check: Check, refused?: Refused): unknown {
  const target = original as (...args: unknown[]) => unknown;
  function guard(this: unknown, ...args: unknown[]): unknown {
    try {
      check(args);
    } catch (error) {
      if (refused) return refused(error, args);
      throw error;
    }
    return new.target ? construct(target, args, new.target) : apply(target, this, args);
  }
  if (target.prototype) {
    guard.prototype = target.prototype;
    defineProperty(target.prototype, "constructor", { value: guard });
  }
  defineProperty(guard, "name", { value: target.name });
  return guard;
}
