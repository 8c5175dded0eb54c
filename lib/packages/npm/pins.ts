import type { Pins } from "../request.ts";

const OR = " || ";

interface Packument {
  name: string;
  versions?: Record<string, unknown>;
  "dist-tags"?: Record<string, string>;
}

/**
 * Arborist's cache of what the registry says of each package. It strikes out every version of a
 * pinned package but the pinned ones, so pins steer npm's own resolver and can add nothing to it.
 */
export class PinnedPackuments extends Map<string, Packument> {
  readonly #pins: Map<string, string>;

  constructor(pins: Pins) {
    super();
    this.#pins = new Map(Object.entries(pins));
  }

  /** The fetcher goes on to use the object that it stores, so that object is changed in place. */
  override set(key: string, packument: Packument): this {
    const pinned = this.#pins.get(packument.name)?.split(OR);
    if (pinned) {
      const offered = Object.entries(packument.versions ?? {});
      packument.versions = Object.fromEntries(offered.filter(([each]) => pinned.includes(each)));
      // A tag may have moved on since the pin was made.
      const tags = Object.entries(packument["dist-tags"] ?? {});
      packument["dist-tags"] = Object.fromEntries(
        tags.map(([tag, version]) => [tag, pinned.includes(version) ? version : pinned.at(-1)!]),
      );
    }
    return super.set(key, packument);
  }
}

export function pinsOf(packages: { packageName: string; version: string }[]): Pins {
  const ascending = new Intl.Collator("en", { numeric: true }).compare;
  return Object.fromEntries(
    [...Map.groupBy(packages, (each) => each.packageName)].map(([name, copies]) => [
      name,
      [...new Set(copies.map((copy) => copy.version))].sort(ascending).join(OR),
    ]),
  );
}
