import { changed } from "./address.js";
import { get } from "./api.js";
import { h, table } from "./dom.js";
import { moment, number } from "./format.js";
import { t } from "./language.js";

const PAGE = 20;
const when = (time) => (time ? moment(time) : "–");
const code = (text) => h("code", { dir: "ltr" }, text);
const section = (heading, ...content) => h("section", { class: "card" }, h("h2", {}, t(heading)), content);

function feedTable(feeds) {
  if (!feeds.length) return h("p", { class: "hint" }, t("noFeeds"));
  const row = (feed) => [
    [code(feed.url), feed.error && h("div", { class: "problem" }, code(feed.error))],
    h("span", { class: `state ${feed.health}` }, t(feed.health)),
    when(feed.last_success),
    when(feed.last_new),
    number(feed.articles),
    number(feed.gaps),
  ];
  return table(["feed", "health", "lastSuccess", "lastNew", "articleCount", "gaps"].map((word) => t(word)), feeds.map(row));
}

function letterList({ total, letters }, offset) {
  if (!total) return h("p", { class: "hint" }, t("noDeadLetters"));
  const item = ({ origin, position, stage, cause, raw, failed_at }) =>
    h("details", { class: "letter" },
      h("summary", {}, h("bdi", {}, cause)),
      h("p", { class: "byline" },
        [moment(failed_at), code(position === null ? origin : `${origin}:${position}`), code(stage)].map((part) => h("span", {}, part))),
      h("pre", { dir: "ltr" }, raw));
  const page = (to, word) => h("a", { class: "button", href: changed({ offset: to }) }, t(word));
  return [
    h("p", { class: "hint" }, `${t("retryHint")} `, code("namyab failed retry")),
    letters.map(item),
    h("p", { class: "paging" },
      offset > 0 && page(Math.max(0, offset - PAGE), "previous"),
      offset + PAGE < total && page(offset + PAGE, "next")),
  ];
}

export async function healthView(parameters) {
  const offset = Number(parameters.get("offset")) || 0;
  const [status, letters] = await Promise.all([get("status"), get("dead-letters", { offset, size: PAGE })]);
  const healthy = status.feeds.filter((feed) => feed.health === "ok").length;
  const figure = (value, word) => h("p", { class: "card figure" }, h("b", {}, value), t(word));
  const version = ({ model, naming, count }) => [code(model ?? "–"), code(naming ?? "–"), number(count)];
  const content = [
    h("h1", { class: "unseen" }, t("health")),
    h("div", { class: "figures" },
      figure(number(status.articles), "storedArticles"),
      figure(t("outOf", number(healthy), number(status.feeds.length)), "healthyFeeds"),
      figure(number(status.dead_letters), "failedInputs")),
    section("feeds", feedTable(status.feeds)),
    section("deadLetters", letterList(letters, offset)),
    section("versions", table([t("model"), t("naming"), t("articleCount")], status.versions.map(version))),
  ];
  return { title: t("health"), content };
}
