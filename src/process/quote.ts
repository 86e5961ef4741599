export function quoteForSh(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
