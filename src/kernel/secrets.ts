import type { KnownSecret, Machine, Todo } from "./model";
import { Todos } from "./model/todos";
import { Refusal } from "./refusal";
import { isPlaceholder, isSecretName } from "./secret-values";

// Every pattern is bounded or starts at a fixed prefix, so that no output can make masking slow.

const MASK = "[masked]";

const KEY_BEGINS = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
const KEY_ENDS = /-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----/;
/** A key's body, raw or escaped in JSON, then its end line unless the text was cut before it. */
const PRIVATE_KEY = new RegExp(
  `${KEY_BEGINS.source}(?:(?:(?!-----)[^]){0,16000}${KEY_ENDS.source}|(?:(?:\\s|\\\\[rn]){1,40}[\\w+/=]{16,}){1,400})`,
  "g",
);

/** Tokens that their issuers give a recognisable form. */
const ISSUED_TOKEN = new RegExp(
  `(?<![A-Za-z0-9])(?:${[
    /sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}/, // Anthropic, OpenAI, OpenRouter
    /sk-[A-Za-z0-9]{32,}/,
    /gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])/, // AWS
    /AIza[\w-]{35}|ya29\.[\w-]{30,}/, // Google
    /xox[abeprs]-[A-Za-z0-9-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
    /[rs]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}/, // Stripe
    /(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{40,}/,
    /(?<=_auth(?:Token)?=)(?=[\w+/-]{0,40}\d)[\w+/=-]{20,}/, // Any registry's, in an .npmrc
    /loopx-[\da-f]{32}/, // The topics and tokens of the owner's phone
    /SG\.[\w-]{20,30}\.[\w-]{40,}/, // SendGrid
    /eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,}/, // A JSON web token
  ]
    .map(({ source }) => source)
    .join("|")})`,
  "g",
);

/** A value counts only with a letter and a digit, so that `token = await read()` is left alone. */
const VALUE = /(?=[^\s"'`]{0,200}\d)(?=[^\s"'`]{0,200}[a-z])(?![$<{[(%]|\.{0,2}\/\w+\/|https?:)/;

/** Secrets known by what stands before them, which is kept. */
const LABELLED_SECRET = new RegExp(
  `(${[
    /:\/\/[^\s/:@]{0,100}:(?![a-z]{1,10}@)(?=[^\s/@$[]{6,200}@)/,
    /authorization["']?\s{0,3}[:=]\s{0,3}["']?(?:basic|token) (?=[\w+/=]{12})/,
    new RegExp(
      `(?:--(?:password|token|api-key) |(?:-u|--user) [\\w.@-]{1,100}:)${VALUE.source}(?=[^\\s"'\`,;&\\\\]{8})`,
    ),
    new RegExp(`\\bbearer ${VALUE.source}(?=[\\w.~+/=-]{16})`),
    new RegExp(
      `(?:passw(?:or)?d|_pass|_pwd|passphrase|secret|token|(?:api|access|secret|private|account|encryption|signing|master|openai)[_-]?key(?:_?base)?)(?:\\\\?["'])? {0,3}[:=] {0,3}(?:\\\\?["'])?${VALUE.source}(?![\\w.]{1,200}[([]|[a-z_]{1,20}\\.[a-z_])(?=[^\\s"'\`,;&\\\\]{8})`,
    ),
  ]
    .map(({ source }) => source)
    .join("|")})[^\\s"'\`,;&\\\\]+`,
  "gi",
);

/** `NAME=value` as a shell or a `.env` file has it. Under a secret's name, any value counts. */
const VARIABLE =
  /(?<![\w$])([A-Z][A-Z\d_]{1,80})=(?=(?:"([^"\n]{8,500})"|'([^'\n]{8,500})'|([^\s"'`,;&\\]{8,500})))/g;

/** Masking what is already masked changes nothing. */
export function maskSecrets(text: string, known: readonly KnownSecret[] = []): string {
  const byForm = maskKnown(text, known)
    .replace(PRIVATE_KEY, MASK)
    .replace(ISSUED_TOKEN, MASK)
    .replace(LABELLED_SECRET, (whole, label: string) =>
      // A URL goes on after its password.
      label.startsWith("://")
        ? label + MASK + whole.slice(label.length).replace(/^[^@]*/, "")
        : label + MASK,
    );
  return maskVariables(byForm);
}

export function maskKnown(text: string, known: readonly KnownSecret[]): string {
  return known.reduce(replaceKnown, text);
}

/** A short value that may be a word is masked only where it stands alone. */
function replaceKnown(text: string, { value, isCertain }: KnownSecret): string {
  return text.replaceAll(value, (_, at: number) => {
    const neighbours = (text[at - 1] ?? "") + (text[at + value.length] ?? "");
    return isCertain || value.length >= 12 || !/[a-z]/i.test(neighbours) ? MASK : value;
  });
}

function maskVariables(text: string): string {
  let masked = "";
  let end = 0;
  for (const { 1: name = "", 2: double, 3: single, 4: bare, index } of text.matchAll(VARIABLE)) {
    const value = double ?? single ?? bare ?? "";
    const isCode = /^[\w.]+[([]|^[a-z_]+\.\w+$|:\/\//.test(value);
    if (index < end || !isSecretName(name) || isPlaceholder(value) || isCode) continue;
    const start = text.indexOf(value, index + name.length);
    masked += text.slice(end, start) + MASK;
    end = start + value.length;
  }
  return masked + text.slice(end);
}

/** Whether a file's text holds a secret beyond doubt. Names alone do not count, as code is full of them. */
export function hasSecret(text: string, known: readonly KnownSecret[]): boolean {
  const hasBody = (key: string): boolean => /[A-Za-z\d+/]{40}/.test(key);
  const isExample = (token: string): boolean => /EXAMPLE|(.)\1{7}/i.test(token);
  return (
    holdsKnown(text, known) ||
    (text.match(PRIVATE_KEY) ?? []).some(hasBody) ||
    (text.match(ISSUED_TOKEN) ?? []).some((token) => !isExample(token))
  );
}

function holdsKnown(text: string, known: readonly KnownSecret[]): boolean {
  return known.some(({ value, isCertain }) => isCertain && text.includes(value));
}

/** The keys of events that hold what people, agents and commands said, and no id, path or hash. */
const PROSE_KEY =
  /^(?:text|note|next|objective|constraints|question|options|choice|answer|reason|details?|output|patch|reading|lastTrigger|problem|prompt|call|label|hint|summary|message|\w+Message)$/;
const COMMAND_KEY = /^(?:check|action|commands?|\w+Command)$/;
const ID_KEY = /^id$|_id$|Id$/;

/**
 * A copy of an event with its texts masked. A masked command would be another command, so a new one
 * that holds a secret is refused instead.
 */
export function maskEvent<T extends { readonly type: string }>(
  event: T,
  known: () => readonly KnownSecret[],
): T {
  const bringsCommands = /_(?:added|edited)$/.test(event.type);
  return mapTexts(event, (text, key) => {
    if (!COMMAND_KEY.test(key)) return maskSecrets(text, PROSE_KEY.test(key) ? known() : []);
    if (!bringsCommands || !holdsKnown(text, known())) return text;
    const message = `This command holds a secret: ${maskSecrets(text, known())}`;
    throw new Refusal("invalid_input", message, "Read the secret from a variable or a file.");
  });
}

/**
 * A copy of something that was read from the journal, fit to leave the machine. The journal still
 * holds a value that was stored before it became a secret. A masked id would name nothing.
 */
export function withoutSecrets<T>(value: T, machine: Pick<Machine, "secrets">): T {
  return mapTexts(value, (text, key) => {
    if (ID_KEY.test(key)) return text;
    const known = machine.secrets().filter(({ isCertain }) => isCertain || PROSE_KEY.test(key));
    return maskKnown(text, known);
  });
}

/** A deep copy with every string changed. `key` is that of the nearest field. */
function mapTexts<T>(whole: T, change: (text: string, key: string) => string): T {
  const map = (value: unknown, key: string): unknown => {
    if (typeof value === "string") return change(value, key);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => map(item, key));
    if (value instanceof Todos) return new Todos(map(value.values(), key) as Todo[]);
    if (value instanceof Map) {
      const copy = new (value.constructor as MapConstructor)();
      for (const [id, item] of value) copy.set(id, map(item, key));
      return copy;
    }
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, map(item, name)]));
  };
  return map(whole, "") as T;
}

/** For output that comes line by line, where a private key's body arrives without its heading. */
export function lineMasker(known: readonly KnownSecret[] = []): (line: string) => string {
  let insideKey = false;
  return (line) => {
    const isBody = insideKey && /^\s*(?:[\w+/=]+|[\w-]+: .*|)\s*$/.test(line);
    const masked = isBody
      ? MASK
      : maskSecrets(insideKey ? line.replace(/^[\w+/=]{16,}/, MASK) : line, known);
    insideKey = isBody || KEY_BEGINS.test(masked);
    return masked;
  };
}
