import { Failure } from "../errors/failure.ts";
import { type Binding, isPlainPath } from "../network/binding.ts";
import { parseNetScope } from "../network/scopes.ts";

/** Checks what the user gave, and spells it as a binding does. Without hosts there is none. */
export function parseBinding({ hosts, ...limits }: Partial<Binding>): Binding | undefined {
  const { methods, paths, fields, body } = limits;
  if (!hosts) {
    if (!(methods || paths || fields || body)) return undefined;
    throw new Failure("--method, --path, --field and --body describe a binding, so add --host.");
  }
  if ([hosts, methods, paths, fields].some((list) => list?.length === 0)) {
    throw new Failure("--host, --method, --path and --field each need at least one value.");
  }
  return {
    hosts: hosts.map(parseHost),
    ...methods && { methods: methods.map((one) => word(one, "an HTTP method").toUpperCase()) },
    ...paths && { paths: paths.map(parsePath) },
    ...fields && { fields: fields.map((one) => word(one, "a field's name").toLowerCase()) },
    ...body && { body },
  };
}

function parseHost(text: string): string {
  const { host, port } = parseNetScope(text.trim());
  if (host === "*") throw new Failure("A secret that is bound to * could go anywhere. Name hosts.");
  return port === undefined ? host : `${host}:${port}`;
}

function parsePath(text: string): string {
  const path = text.replace(/\/\*{1,2}$/, "/");
  if (isPlainPath(path) && /^[!-~]+$/.test(path) && !/[?#*]/.test(path)) return path;
  throw new Failure(
    `${JSON.stringify(text)} is not a path. Write one as it stands in a URL, such as ` +
      `"/repos/me/app", which includes all that is below it.`,
  );
}

function word(text: string, what: string): string {
  if (/^[\w.$-]+$/.test(text.trim())) return text.trim();
  throw new Failure(`${JSON.stringify(text)} is not ${what}.`);
}
