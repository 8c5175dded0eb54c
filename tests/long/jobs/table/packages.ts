export const PACKAGES = [{
  name: "bundling with esbuild, which starts a program of its own",
  files: { "src/a.ts": "export const a: number = 1 + 1;\n" },
  tool: {
    language: "javascript",
    source: `import { build } from "esbuild";
      export async function main() {
        const built = await build({ entryPoints: ["src/a.ts"], minify: true, write: false });
        return built.outputFiles[0].text;
      }`,
    permissions: { read: ["."] },
    dependencies: ["esbuild"],
  },
  expect: /export const a=2/,
}];
