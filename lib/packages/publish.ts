import { isFolder } from "../files/stat.ts";

/** Moves a finished folder into place, unless another install has put its equal there. */
export async function publish(finished: string, place: string): Promise<void> {
  try {
    await Deno.rename(finished, place);
  } catch (error) {
    if (!isFolder(place)) throw error;
  }
}
