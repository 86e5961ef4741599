/** Reads an amount such as "$12.50" as whole cents. */
export function parseCents(text) {
  const dollars = Number(text.replace("$", ""));
  return Math.floor(dollars * 100);
}

export function formatCents(cents) {
  return `$${(cents / 100).toFixed(2)}`;
}
