// The front view's names: those that are rising, and those seen for the first time.

import { linkTo } from "./address.js";
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { day, number } from "./format.js";
import { t } from "./language.js";

function chart({ history }, { days, stories }) {
  const shares = history.map((count, place) => count / (stories[place] || 1));
  const bars = shares.map((share, place) => {
    const bar = h("span", { title: `${day(days[place])}: ${t("storyCount", number(history[place]))}` });
    bar.style.height = `max(1px, ${(100 * share) / Math.max(...shares)}%)`;
    return bar;
  });
  return h("span", { class: "spark", dir: "ltr", "aria-hidden": "true" }, bars);
}

function names(kind, report) {
  const percent = (share) => number(Math.round(1000 * share) / 10);
  const item = (trend) =>
    h("li", { "data-type": trend.type, title: t("shares", t(trend.type), percent(trend.share), percent(trend.usual_share)) },
      h("a", { href: linkTo("search", { entity: trend.key, since: report.day, until: report.day }) }, h("bdi", {}, trend.name)),
      h("span", { class: "count" }, t("storyCount", number(trend.stories))),
      kind === "rising" && chart(trend, report));
  return report[kind].length > 0 &&
    h("div", { id: kind }, h("h2", {}, t(`${kind}Names`), " ", h("small", {}, day(report.day))), h("ol", {}, report[kind].map(item)));
}

// Filled when it is ready: counting two weeks of news must not hold up the search.
export function trendsCard() {
  const card = h("section", { class: "card trends", hidden: true });
  get("trends", { size: 8 }).then(
    (report) => {
      fill(card, names("rising", report), names("new", report));
      card.hidden = !card.children.length;
    },
    () => card.remove(),
  );
  return card;
}
