import { n } from "./n.js";
export const main = () => n;
