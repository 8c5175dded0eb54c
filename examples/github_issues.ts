const API = "https://api.github.com";

interface Issue {
  number: number;
  title: string;
  html_url: string;
  labels: { name: string }[];
  pull_request?: unknown;
}

export async function main(
  { repository, state = "open", limit = 20 }: {
    repository: string;
    state?: string;
    limit?: number;
  },
): Promise<unknown[]> {
  const token = Deno.env.get("GITHUB_TOKEN");
  if (!token) throw new Error("Ask the user to run: toolkiln secret set GITHUB_TOKEN");

  const issues: Issue[] = [];
  for (let page = 1; issues.length < limit; page++) {
    const query = new URLSearchParams({ state, per_page: "100", page: String(page) });
    const response = await fetch(`${API}/repos/${repository}/issues?${query}`, {
      headers: { accept: "application/vnd.github+json", authorization: `Bearer ${token}` },
    });
    if (!response.ok) {
      throw new Error(`GitHub answered ${response.status}: ${await response.text()}`);
    }
    // GitHub lists pull requests among the issues.
    const listed: Issue[] = await response.json();
    issues.push(...listed.filter((issue) => !issue.pull_request));
    if (!response.headers.get("link")?.includes('rel="next"')) break;
  }
  return issues.slice(0, limit).map(({ number, title, html_url, labels }) => (
    { number, title, url: html_url, labels: labels.map((label) => label.name) }
  ));
}
