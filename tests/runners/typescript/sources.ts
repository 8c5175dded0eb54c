export { sources } from "../javascript/sources.ts";
