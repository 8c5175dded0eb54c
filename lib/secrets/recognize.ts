/** Longer words also count as the end of a word, as in PGPASSWORD. */
const CREDENTIAL_WORD = new RegExp(
  "(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIES?|" +
    "(?:API|ACCESS|APP|AUTH|PRIVATE|SECRET)_?KEY)(?:_|$)|" +
    "(?:^|_)(?:PASS|PW|PAT|PIN|AUTH|AUTHORIZATION|BEARER|JWT|CREDS|SALT)(?:_|$)|" +
    "_PWD(?:_|$)",
);
/** Settings such as SORT_KEY have these words too, so they do not count for a short word. */
const AMBIGUOUS_WORD = /(?:^|_)(?:KEYS?|SESSION)(?:_|$)/;
const SHORT_WORD = /^[A-Za-z_]{1,11}$/;
/** A name such as TOKEN_FILE or AUTH_MODE describes a credential, and does not hold one. */
const DESCRIPTION =
  /_(?:FILE|PATH|DIR|SOCK|URL|HOST|USER|NAME|TYPE|MODE|ENABLED|TTL|LIMIT|PREFIX|TIMEOUT|SECONDS|DAYS|EXPIRY|LENGTH|SIZE|COUNT|ALGORITHM)$/;
/** Whoever knows such an address may use it. */
const SECRET_ADDRESS = /WEBHOOK|(?:^|_)DSN$/;

/** The group is the password. */
export const URL_PASSWORD = /:\/\/[^\s/:]*:([^\s/]+)@/;

const CREDENTIAL_FORMS = [
  URL_PASSWORD,
  /(?:password|pwd|secret|token|(?:api|access|account)_?key|[?&](?:key|sig))"?\s*[=:]\s*\S/i,
  /PRIVATE KEY(?: BLOCK)?-----/,
  /\b(?:Bearer|Basic) [\w+/.=-]{16}/,
  /\b(?:gh[oprsu]_|github_pat_|glpat-|[rs]k[-_]|xox[a-z]-|npm_|pypi-|hf_|AIza|eyJ)[\w-]{16}/,
  /\bA[KS]IA[A-Z0-9]{16}\b/,
];
/** Tokens of other makers are long, and mix capitals, small letters and digits. */
const RANDOM_RUN = /[A-Za-z0-9]{24,}/g;

/** Tells whether a variable holds a credential, going by its name and by the form of its value. */
export function isCredential(name: string, value: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|\d+/g, "_").toUpperCase();
  if (SECRET_ADDRESS.test(words)) return true;
  const named = CREDENTIAL_WORD.test(words) ||
    AMBIGUOUS_WORD.test(words) && !SHORT_WORD.test(value);
  if (named && !DESCRIPTION.test(words)) return true;
  if (CREDENTIAL_FORMS.some((form) => form.test(value))) return true;
  const runs = value.match(RANDOM_RUN) ?? [];
  return runs.some((run) => /[A-Z]/.test(run) && /[a-z]/.test(run) && /\d/.test(run));
}
