import { attempt, Failure } from "../../errors/failure.ts";
import type { Kiln } from "../../kiln/kiln.ts";
import { commandFor } from "../../project/commands.ts";
import type { Project } from "../../project/project.ts";
import { placeOf } from "../../secrets/secret.ts";
import type { Finding } from "./finding.ts";

/** Says where new secrets are kept, and whether any value is still in the file. */
export async function secretsFinding({ secrets }: Kiln, project: Project): Promise<Finding> {
  const subject = "secrets";
  const inFile = attempt(() =>
    secrets.names().filter((name) => placeOf(secrets.find(name)!) === "file")
  );
  if (inFile instanceof Failure) return { subject, status: "problem", detail: inFile.message };
  try {
    const detail = `In the keychain (${(await secrets.keychain()).title})`;
    if (inFile.length === 0) return { subject, status: "ok", detail };
    return {
      subject,
      status: "note",
      detail: `${detail}, but still in a file: ${inFile.join(", ")}`,
      remedy: `To move them, run: ${commandFor(project, ["secret migrate"])}`,
    };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const detail = `In a file that only you can read, with no keychain. ${error.message}`;
    return { subject, status: "ok", detail };
  }
}
