// Figures as people read them, spelt as the other formats spell them.

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WHOLE = new Intl.NumberFormat("en");
const TENTHS = new Intl.NumberFormat("en", { minimumFractionDigits: 1, maximumFractionDigits: 1, roundingMode: "halfEven" });
const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

/** A figure from fewer commits is an anecdote. */
export const FEW_COMMITS = 5;

export const number = WHOLE.format;

/** @param {number} amount */
export function dollars(amount) {
  return amount > 0 && amount < 0.005 ? "<$0.01" : DOLLARS.format(amount);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function count(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return whole > 0 ? `${TENTHS.format((part / whole) * 100)}%` : "n/a";
}

/** @param {number} seconds */
export function spokenDate(seconds) {
  const date = new Date(seconds * 1000);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

/** @param {string} month As `2026-03`. */
export function spokenMonth(month) {
  const [year, position] = month.split("-");
  const name = MONTHS[Number(position) - 1];
  return name ? `${name} ${year}` : month;
}

/** @param {string} id */
export function short(id) {
  return id.slice(0, 8);
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
