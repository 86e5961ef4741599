import type { Account, Section } from "./account";

/** Makes a text fit to be published, before a format escapes it. */
export type Clean = (text: string) => string;

export function asMarkdown({ title, summary, sections }: Account, clean: Clean): string {
  // An agent's text must not become a link, an image that loads, or a cell of its own.
  const text = (raw: string): string =>
    clean(raw)
      .replace(/\s+/g, " ")
      .replace(/[\\`*_[\]<>|&~#$]|:(?=\/\/)|(?<=www)\./g, "\\$&");
  const row = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const table = ({ heading, columns, rows }: Section): string =>
    [`## ${heading}\n`, row(columns), row(columns.map(() => "---"))]
      .concat(rows.map((cells) => row(cells.map(text))))
      .join("\n");
  const facts = summary.map((fact) => `- ${text(fact)}`).join("\n");
  return `${[`# ${text(title)}`, facts, ...sections.map(table)].join("\n\n")}\n`;
}

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; line-height: 1.25; overflow-wrap: anywhere; }
h2 { font-size: 1.15rem; margin: 2rem 0 0.5rem; }
section { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; }
th, td { border-bottom: 1px solid #8885; padding: 0.35rem 1rem 0.35rem 0; text-align: left; }
td { vertical-align: top; white-space: pre-wrap; }
`;

/** One file that loads nothing and runs nothing. */
export function asHtml({ title, summary, sections }: Account, clean: Clean): string {
  const tag = (name: string, raw: string): string =>
    `<${name}>${clean(raw).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`)}</${name}>`;
  const row = (name: string, cells: readonly string[]): string =>
    `<tr>${cells.map((cell) => tag(name, cell)).join("")}</tr>`;
  const table = ({ heading, columns, rows }: Section): string => `<section>
${tag("h2", heading)}
<table>
<thead>${row("th", columns)}</thead>
<tbody>
${rows.map((cells) => row("td", cells)).join("\n")}
</tbody>
</table>
</section>`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
${tag("title", title)}
<style>${STYLE}</style>
</head>
<body>
${tag("h1", title)}
<ul>
${summary.map((fact) => tag("li", fact)).join("\n")}
</ul>
${sections.map(table).join("\n")}
</body>
</html>
`;
}
