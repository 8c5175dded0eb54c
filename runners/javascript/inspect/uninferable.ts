import { Failure } from "../../../lib/errors/failure.ts";

export function uninferable(why: string): Failure {
  return new Failure(
    `The schema cannot be inferred: ${why}. Give an "input_schema", or type the first parameter ` +
      `with JSON's types, as in main({ n }: { n: number }) or /** @param {number} args.n */.`,
  );
}
