// Numbers, dates and values: Persian digits and Jalali dates, or English and Gregorian.

import { session } from "./api.js";
import { isEnglish, t } from "./language.js";

const locale = () => (isEnglish() ? "en-GB" : "fa-IR-u-ca-persian");
const PARTS = {
  year: { year: "numeric" },
  month: { year: "numeric", month: "long" },
  day: { year: "numeric", month: "long", day: "numeric" },
};

export const calendar = () => (isEnglish() ? "gregorian" : "jalali");

export function number(value) {
  return value.toLocaleString(locale(), { maximumFractionDigits: 3 });
}

export function articleCount(count) {
  return count === 1 ? t("oneArticle") : t("articles", number(count));
}

function dateIn(timeZone, moment, precision) {
  const format = new Intl.DateTimeFormat(locale(), { ...PARTS[precision], timeZone });
  // Joined here, because browsers put the Persian year before the month.
  const parts = Object.fromEntries(format.formatToParts(moment).map((p) => [p.type, p.value]));
  return [parts.day, parts.month, parts.year].filter(Boolean).join(" ");
}

export function day(iso, precision = "day") {
  return dateIn("UTC", new Date(iso), precision);
}

export function days(start, end) {
  return start === end ? day(start) : t("span", day(start), day(end));
}

export function moment(iso, precision) {
  const time = new Date(iso);
  if (precision in PARTS) return dateIn(session.zone, time, precision);
  const clock = { hour: "2-digit", minute: "2-digit", timeZone: session.zone };
  const date = dateIn(session.zone, time, "day");
  return `${date}${isEnglish() ? "," : "،"} ${time.toLocaleTimeString(locale(), clock)}`;
}

// A date of the address, as the reader would type it.
export function typedDay(text) {
  if (isEnglish() || !/^(18|19|2\d)\d\d-\d\d-\d\d$/.test(text) || isNaN(new Date(text))) return text;
  const digits = { year: "numeric", month: "2-digit", day: "2-digit", timeZone: "UTC" };
  return new Date(text).toLocaleDateString(locale(), digits);
}

export function currency(code) {
  if (t(code) !== code) return t(code);
  return new Intl.DisplayNames(locale(), { type: "currency" }).of(code);
}

function between(low, high) {
  return high === undefined ? number(low) : t("span", number(low), number(high));
}

export function valueOf({ value, name }) {
  if (!value) return "";
  if (value.start) return days(value.start, value.end);
  if (value.currency) return `${between(value.amount, value.amount_max)} ${currency(value.currency)}`;
  if ("percent" in value) return between(value.percent, value.percent_max) + (isEnglish() ? "%" : "٪");
  if (!value.time) return day(value.date);
  const clock = isEnglish() ? [value.time, value.time_end].filter(Boolean).join("–") : name;
  return value.date ? `${clock} (${day(value.date)})` : clock;
}
