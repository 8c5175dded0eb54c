import { Failure } from "../errors/failure.ts";

const VARIABLE = /^[A-Za-z_][A-Za-z0-9_]*$/;

export function checkVariable(name: string): void {
  if (name === "TOOLKILN_TOKEN") throw new Failure("No tool can be given TOOLKILN_TOKEN.");
  if (!VARIABLE.test(name)) {
    throw new Failure(
      `${JSON.stringify(name)} is not a variable's name. Use letters, digits and _, such as ` +
        `"GITHUB_TOKEN", and give no value.`,
    );
  }
}
