type Thrown = { thrown: unknown };

/** The parts of Deno's unpublished API that spare a tool's process the Node.js layer's start. */
interface Internals {
  pathFromURL(url: URL | string): string;
  core: {
    createSystemInterval(callback: () => void, ms: number, refed: boolean): unknown;
    cancelTimer(timer: unknown): void;
    compileFunction(
      body: string,
      url: string,
      options: undefined,
      parameters: string[],
    ): [(...args: unknown[]) => unknown, Thrown | null];
    setLeakTracingEnabled(enabled: boolean): void;
    /** For each kind of pending work, the id of one piece of it. */
    getAllLeakTraces(): Map<number, string>;
    getLeakTraceForPromise(promise: object): string | null | undefined;
    promiseIdSymbol: symbol;
    queueImmediate(immediate: object): void;
    immediateRefCount(increase: boolean): void;
    kRefed: symbol;
    getActiveImmediateCount(): number;
    resources(): Record<string, string>;
    memoryUsage(): { heapUsed: number; external: number };
    isDate(value: unknown): value is Date;
    isProxy(value: unknown): boolean;
    isMap(value: unknown): value is Map<unknown, unknown>;
    isSet(value: unknown): value is Set<unknown>;
    isBoxedPrimitive(value: unknown): boolean;
  };
}

const deno = Deno as unknown as { internal: symbol } & Record<symbol, Internals>;

export const INTERNAL: symbol = deno.internal;
export const { core, pathFromURL } = deno[INTERNAL];

/** `setImmediate`: the callback runs once every microtask and tick that is due has run. */
export function whenSettled(callback: () => void): void {
  const links = { _idleNext: null, _idlePrev: null, _destroyed: false };
  core.queueImmediate({ __proto__: null, ...links, _onImmediate: callback, [core.kRefed]: true });
  core.immediateRefCount(true);
}
