import { covers, netCovers, parseNetScope } from "./scopes.ts";

/** The requests into which the proxy may put a secret. An absent list sets no limit. */
export interface Binding {
  /** `host`, `host:port` or `*.domain`. */
  hosts: string[];
  methods?: string[];
  /** Each stands for itself and all that is below it. */
  paths?: string[];
  /** Headers and query parameters that carry it besides the usual ones, in lower case. */
  fields?: string[];
  /** It may also go into a request's body. */
  body?: boolean;
}

/** A secret for which a tool holds only a placeholder. */
export interface BoundSecret {
  name: string;
  placeholder: string;
  binding: Binding;
  /** Throws a `Failure` if the value cannot be had, or is no longer bound in this way. */
  value(): Promise<string>;
  /** A host answered 401 to the value, which may have expired. */
  onRejected(): void;
}

export function bindsHost({ hosts }: Binding, host: string, port: number): boolean {
  return hosts.some((scope) => covers(parseNetScope(scope), { host, port }));
}

/** `methods` are the request's own, and any that a header asks the host to use in its place. */
export function bindsRequest(binding: Binding, methods: string[], path: string): boolean {
  const { paths } = binding;
  return methods.every((method) => binding.methods?.includes(method) ?? true) &&
    (!paths || isPlainPath(path) && paths.some((top) => isBelow(top, path)));
}

/** Tells whether `wider` allows every request that `binding` allows. */
export function bindingCovers(wider: Binding, binding: Binding): boolean {
  const within = (outer?: string[], inner?: string[], test = Object.is): boolean =>
    !outer || (inner?.every((one) => outer.some((other) => test(other, one))) ?? false);
  return within(wider.hosts, binding.hosts, netCovers) &&
    within(wider.methods, binding.methods) &&
    within(wider.paths, binding.paths, isBelow) &&
    within(wider.fields ?? [], binding.fields ?? []) &&
    (wider.body === true || !binding.body);
}

/** Completes "use the secret NAME …". */
export function describeBinding({ hosts, methods, paths, fields, body }: Binding): string {
  const places = [...fields ?? [], ...body ? ["the body"] : []];
  return [
    `at ${hosts.join(", ")}`,
    methods && `for ${methods.join(", ")}`,
    paths && `under ${paths.join(", ")}`,
    places.length > 0 && `also in ${places.join(", ")}`,
  ].filter(Boolean).join(" ");
}

/** A host may decode a path more than once and then resolve `..`, so none may be hidden in it. */
export function isPlainPath(path: string): boolean {
  const decoded = path.replace(
    /%(?:25)*([\da-f]{2})/gi,
    (_, digits) => String.fromCharCode(parseInt(digits, 16)),
  );
  return path.startsWith("/") && !/[/\\]\.\.|%/.test(decoded);
}

function isBelow(top: string, path: string): boolean {
  return path === top || path.startsWith(top.endsWith("/") ? top : `${top}/`);
}
