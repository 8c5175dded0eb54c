import { core } from "../internals.ts";
import { onlyListening } from "./pending.ts";
import { Watch } from "./watch.ts";

/** Syntax alone reaches these, or hot loops use them, so they are compared after every call. */
const LANGUAGE = `Object Function Array Number Boolean String Symbol BigInt Promise RegExp Error
  AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError SuppressedError
  JSON Math Map Set Iterator ArrayBuffer Uint8Array parseInt parseFloat isNaN isFinite eval`
  .split(/\s+/);

/**
 * Functions and getters that keep state where no comparison can see it. Their owner is known by
 * the member that is the key, since to name it would load it.
 */
const HIDDEN_STATE: Record<string, string> = {
  groupEnd: "count group groupCollapsed time",
  clearMarks: "mark measure timerify setResourceTimingBufferSize",
  querySync: "revoke revokeSync",
  compareExchange: "waitAsync",
  unregister: "register",
  compileStreaming: "compile compileStreaming instantiate instantiateStreaming",
  revokeObjectURL: "createObjectURL",
  onmessageerror: "postMessage",
  mkdtemp: "open openSync opendir opendirSync createReadStream createWriteStream watch watchFile",
  reallyExit: "binding setUncaughtExceptionCaptureCallback setSourceMapsEnabled emitWarning",
  isTerminal: "readable writable",
  getFips: "setFips",
};

/** Built-in modules whose state is all in their exports, or in `HIDDEN_STATE`. */
const TRANSPARENT = new Set(
  `assert buffer child_process console constants crypto events fs module os path process punycode
  querystring readline stream string_decoder timers tty url util zlib`.split(/\s+/),
);

/** Ways to a shared object that pass no global, and so no getter that would record it. */
const BACK_DOORS =
  /getPrototypeOf|__proto__|__lookup|(?<=[.'"`])constructor\b(?!\??\.name)|\beval\b|\bFunction\s*\(|Deno\.internal/;

/** Garbage past this would count against the next call's memory. */
const HEAP_GROWTH = 48 * 2 ** 20;

/** Prototypes that no global leads to. */
function unnamedIntrinsics(): unknown[] {
  const iterator = [].values();
  return [
    iterator,
    iterator.drop(0),
    Iterator.from({ next: () => ({ done: true, value: undefined }) }),
    ""[Symbol.iterator](),
    "".matchAll(/./g),
    new Map().keys(),
    new Set().keys(),
    async function () {},
    function* () {},
    async function* () {},
  ].map(Object.getPrototypeOf);
}

/** Decides whether a Worker is as it was before tool code ran in it. */
export class Cleanliness {
  readonly watch = new Watch((object) => this.#hookHiddenState(object));
  readonly #resources = Object.keys(core.resources()).join();
  readonly #heapLimit = heapBytes() + HEAP_GROWTH;

  /** `sources` is the tool's own code. */
  constructor(sources: string[]) {
    if (sources.some((source) => BACK_DOORS.test(source))) this.watch.spoil();
    const globals = Object.getOwnPropertyDescriptors(globalThis);
    // Object.prototype comes first: a change to it would mislead the comparison of the rest.
    const language = [Object.prototype, ...LANGUAGE.map((name) => globals[name].value)];
    this.watch.add([...language, ...unnamedIntrinsics()], false);
    for (const [name, { value, configurable }] of Object.entries(globals)) {
      const shared = Object(value) === value && value !== globalThis;
      if (shared && configurable && !LANGUAGE.includes(name)) this.watch.defer(globalThis, name);
    }
    this.watch.add([globalThis]);
    core.setLeakTracingEnabled(true);
  }

  /** Notes that the tool has the built-in module `name`. */
  admit(name: string, exports: unknown): void {
    if (!TRANSPARENT.has(name.split("/")[0])) this.watch.spoil();
    this.watch.add([exports]);
  }

  holds(): boolean {
    try {
      // Forgets the last match, which RegExp.$1 and its like would show.
      /^/.test("");
      return !this.watch.changed() && onlyListening() &&
        core.getActiveImmediateCount() === 0 &&
        Object.keys(core.resources()).join() === this.#resources &&
        heapBytes() < this.#heapLimit;
    } catch {
      return false;
    }
  }

  #hookHiddenState(object: object): void {
    for (const sign in HIDDEN_STATE) {
      if (!Object.hasOwn(object, sign)) continue;
      for (const name of HIDDEN_STATE[sign].split(" ")) this.#spoilOnCall(object, name);
    }
    // This shared object hangs from a getter on a prototype.
    if (Object.hasOwn(Object.getPrototypeOf(object) ?? {}, "subtle")) {
      this.watch.add([(object as Crypto).subtle]);
    }
  }

  #spoilOnCall(object: object, name: string): void {
    const property = Object.getOwnPropertyDescriptor(object, name);
    const value = property?.get ?? property?.value;
    if (typeof value !== "function") return;
    const { apply } = Reflect;
    const hook = new Proxy(value, {
      apply: (target, receiver, args) => {
        this.watch.spoil();
        return apply(target, receiver, args);
      },
    });
    Reflect.defineProperty(object, name, property!.get ? { get: hook } : { value: hook });
    this.watch.add([value]);
  }
}

function heapBytes(): number {
  const { heapUsed, external } = core.memoryUsage();
  return heapUsed + external;
}
