import { formatCents } from "./money.js";

/** Returns what each person pays, in whole cents. */
export function splitBill(totalCents, people) {
  const share = Math.floor(totalCents / people.length);
  return people.map(() => share);
}

/** Returns one line for each person, such as "Ana: $3.34". */
export function receipt(totalCents, people) {
  const shares = splitBill(totalCents, people);
  return people.map((name) => `${name}: ${formatCents(shares[0])}`);
}
