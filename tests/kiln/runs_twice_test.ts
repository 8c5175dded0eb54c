import assert from "node:assert/strict";
import { open } from "../support/kiln.ts";
import { lacksLanguage } from "../support/runtimes.ts";
import { scratch } from "../support/scratch.ts";

/** A definition, then lines that call it as the file loads, and lines that do not. */
const SOURCES = {
  python: {
    main: "def main(): return 1",
    calling: ["main()", "print(json.dumps(main()))", "result = main()"],
    harmless: ['if __name__ == "__main__": main()', "again = lambda: main()", "alias = main"],
  },
  ruby: {
    main: "def main() 1 end",
    calling: ["main", "puts main().to_json", "result = main"],
    harmless: ["main if __FILE__ == $0", "again = -> { main }", "def again() main end"],
  },
};

for (const [language, { main, calling, harmless }] of Object.entries(SOURCES)) {
  Deno.test(`${language}: a source that calls its own entry point is refused`, {
    ignore: lacksLanguage(language),
  }, async () => {
    using space = scratch();
    await using kiln = open(space);
    await kiln.grant({ name: "t", language, source: main });
    for (const line of calling) {
      const source = `${main}\n${line}`;
      await assert.rejects(kiln.grant({ name: "u", language, source }), /Line 2 calls main.*twice/);
      await assert.rejects(kiln.edit({ name: "t", source }), /Line 2 calls main/);
    }
    for (const line of harmless) {
      await kiln.edit({ name: "t", source: `${main}\n${line}` });
      assert.equal(await kiln.result("t"), 1);
    }
    await kiln.grant({ name: "older", language, code: `${main}\n${calling[0]}` });
    await kiln.edit({ name: "older", timeout_ms: 20_000 });
    assert.equal(await kiln.result("older"), 1);
  });
}
