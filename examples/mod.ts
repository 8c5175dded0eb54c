import type { JsonObject } from "../lib/json/exact.ts";
import barChart from "./bar_chart.json" with { type: "json" };
import BAR_CHART from "./bar_chart.py" with { type: "text" };
import csvSummary from "./csv_summary.json" with { type: "json" };
import CSV_SUMMARY from "./csv_summary.py" with { type: "text" };
import findTodos from "./find_todos.json" with { type: "json" };
import FIND_TODOS from "./find_todos.rb" with { type: "text" };
import gitDigest from "./git_digest.json" with { type: "json" };
import GIT_DIGEST from "./git_digest.sh" with { type: "text" };
import githubIssues from "./github_issues.json" with { type: "json" };
import GITHUB_ISSUES from "./github_issues.ts" with { type: "text" };
import searchDocs from "./search_docs.json" with { type: "json" };
import SEARCH_DOCS from "./search_docs.js" with { type: "text" };
import sqliteQuery from "./sqlite_query.json" with { type: "json" };
import SQLITE_QUERY from "./sqlite_query.py" with { type: "text" };
import weeklyReport from "./weekly_report.json" with { type: "json" };
import WEEKLY_REPORT from "./weekly_report.ts" with { type: "text" };

export interface ExampleTool {
  name: string;
  description: string;
  /** Ready for `add_tool`. */
  entry: JsonObject;
}

function example(fields: JsonObject & Omit<ExampleTool, "entry">, source: string): ExampleTool {
  return { name: fields.name, description: fields.description, entry: { ...fields, source } };
}

export const EXAMPLES: ExampleTool[] = [
  example(barChart, BAR_CHART),
  example(csvSummary, CSV_SUMMARY),
  example(findTodos, FIND_TODOS),
  example(gitDigest, GIT_DIGEST),
  example(githubIssues, GITHUB_ISSUES),
  example(searchDocs, SEARCH_DOCS),
  example(sqliteQuery, SQLITE_QUERY),
  example(weeklyReport, WEEKLY_REPORT),
];
