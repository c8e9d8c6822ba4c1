// A list of articles that a search found.

import { linkTo } from "./address.js";
import { h } from "./dom.js";
import { moment, number } from "./format.js";
import { t } from "./language.js";
import { entityLink, withSpans } from "./marked-text.js";

const VALUES = ["DAT", "TIM", "MON", "PCT"];
const RIGHT_TO_LEFT = ["fa", "ar", "ur", "ps", "ckb", "he"];

// By the article's language, as a Persian headline may well begin with a Latin word.
export function writing({ language }) {
  if (!language || language === "und") return { dir: "auto" };
  return { lang: language, dir: RIGHT_TO_LEFT.includes(language) ? "rtl" : "ltr" };
}

function shortened(text, length) {
  const letters = Array.from(text.trim());
  if (letters.length <= length) return text.trim();
  return `${letters.slice(0, length).join("").replace(/\s+\S*$/, "")}…`;
}

export function headline(article) {
  const opening = (article.summary || article.body).trim().replace(/\s+/g, " ");
  return article.title || shortened(opening, 80) || t("untitled");
}

export function byline(article, ...more) {
  const date = article.published
    ? h("time", { datetime: article.published }, moment(article.published, article.published_precision))
    : t("undated", moment(article.first_seen, "day"));
  const untagged = article.model?.endsWith("-untagged") && t("notTagged", article.language);
  const parts = [article.source && h("bdi", {}, article.source), date, article.category && h("bdi", {}, article.category), untagged, ...more];
  return h("p", { class: "byline" }, parts.filter(Boolean).map((part) => h("span", {}, part)));
}

function highlighted({ text, marks }) {
  const spans = marks.map(([start, end]) => ({ start, end }));
  return withSpans(text, spans, (words) => h("mark", {}, words));
}

// One entity for each key, the most mentioned first.
export function byKey(entities) {
  const found = new Map();
  for (const entity of entities) {
    found.set(entity.key, { ...entity, count: (found.get(entity.key)?.count ?? 0) + 1 });
  }
  return [...found.values()].sort((a, b) => b.count - a.count);
}

// Who ran a folded story, and who was first.
function copyList(copies) {
  const item = ({ uid, source, time }) =>
    h("li", {}, h("a", { href: linkTo("article", { uid }) }, h("bdi", {}, source || t("untitled"))), " ", moment(time));
  return h("details", { class: "copies" },
    h("summary", {}, t("copies", number(copies.length)), " ", h("bdi", {}, copies[0].source)),
    h("ol", {}, copies.map(item)));
}

function hitItem(hit) {
  const title = hit.snippets.find((s) => s.field === "title" && s.text === hit.title);
  const passages = hit.snippets.filter((snippet) => snippet.field !== "title").slice(0, 2);
  const goesOn = (s) => Array.from(hit[s.field].trimEnd()).length > s.end;
  const passage = (s, place) => [s.start > 0 && !place && "… ", highlighted(s), goesOn(s) ? " … " : " "];
  const names = byKey(hit.entities.filter((entity) => !VALUES.includes(entity.type))).slice(0, 6);
  return h("li", { class: "hit" },
    h("h3", writing(hit),
      h("a", { href: linkTo("article", { uid: hit.uid }) }, title ? highlighted(title) : headline(hit))),
    byline(hit),
    h("p", { class: "snippet", ...writing(hit) },
      passages.length ? passages.map(passage) : shortened(hit.summary || hit.body, 240)),
    names.length > 0 && h("p", { class: "names", ...writing(hit) }, names.map((e) => entityLink(e.name, e))),
    hit.copies?.length > 1 && copyList(hit.copies));
}

export function hitList(hits) {
  return h("ol", { class: "hits" }, hits.map(hitItem));
}
