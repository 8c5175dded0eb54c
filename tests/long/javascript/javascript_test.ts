import { compareWithNode } from "./compare.ts";
import { programs } from "./programs.ts";

compareWithNode("javascript", "tool.js", programs);
