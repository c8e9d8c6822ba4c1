import { changed, filters, go, linkTo } from "./address.js";
import { apiAddress, get } from "./api.js";
import { h, select } from "./dom.js";
import { searchFacets } from "./facets.js";
import { articleCount, calendar } from "./format.js";
import { hitList } from "./hits.js";
import { t } from "./language.js";
import { filterChips, searchForm } from "./search-form.js";
import { timelineChart } from "./timeline.js";
import { trendsCard } from "./trends.js";

const PAGE = 20;
const ORDERS = ["relevance", "newest", "oldest"];
let facetsOpen = false; // on a phone, where they would push the results off the screen

async function find(parameters) {
  const wanted = filters();
  const facet_size = parameters.has("more") ? 30 : 7;
  const paging = { size: PAGE, order: parameters.get("order"), after: parameters.get("after") };
  // Once a source is chosen the others stay listed, so that several can be.
  const widened = ["source", "category"]
    .filter((name) => wanted[name].length)
    .map((name) => get("search", { ...wanted, [name]: [], size: 0, facet: name, facet_size }));
  const [timeline, results, ...others] = await Promise.all([
    get("timeline", { ...wanted, calendar: calendar() }),
    get("search", { ...wanted, ...paging, facet_size, fold: !parameters.has("copies") }),
    ...widened,
  ]);
  Object.assign(results.facets, ...others.map((other) => other.facets));
  return { timeline, ...results };
}

function toolbar(parameters, total) {
  const download = (format, label) =>
    h("a", { href: apiAddress("export", { ...filters(), format }), download: true }, label);
  const onchange = (event) => go(changed({ order: event.target.value }));
  const fold = (event) => go(changed({ copies: !event.target.checked && "all" }));
  const { q, entity, without, source, min_confidence } = filters();
  const follow = linkTo("watchlists", { q, entity, without, source, min_confidence });
  return h("div", { class: "toolbar" },
    h("h2", { id: "total" }, articleCount(total)),
    h("label", { class: "check hint" }, h("input", { id: "fold", type: "checkbox", checked: !parameters.has("copies"), onchange: fold }), t("fold")),
    ["q", "entity", "source"].some((name) => parameters.has(name)) && h("a", { class: "hint", href: follow }, t("follow")),
    h("span", { class: "export" },
      t("export"), download("csv", "CSV"), download("jsonl", "JSONL"),
      parameters.has("corrected") && download("conll", t("corpus"))),
    select({ id: "order", "aria-label": t("order"), onchange }, ORDERS.map((o) => [o, t(o)]), parameters.get("order")));
}

function resultsOf(parameters, { total, hits, facets, next, timeline }) {
  const filtered = Object.values(filters()).flat().length > 0;
  if (!total) {
    return h("p", { id: "total", class: "card empty" }, t(filtered ? "nothingFound" : "emptyStore"));
  }
  const wide = matchMedia("(min-width: 52rem)").matches;
  const ontoggle = (event) => (facetsOpen = !wide && event.target.open);
  return h("div", { class: "columns" },
    h("div", { class: "results" },
      !filtered && !parameters.has("after") && trendsCard(),
      timelineChart(timeline),
      h("section", { class: "card" },
        toolbar(parameters, total),
        hitList(hits),
        h("p", { class: "paging" },
          parameters.has("after") && h("a", { class: "button", href: changed({}) }, t("first")),
          next && h("a", { class: "button", rel: "next", href: changed({ after: next }) }, t("next"))))),
    h("details", { class: "side card", open: wide || facetsOpen, ontoggle },
      h("summary", {}, t("facets")), searchFacets(facets)));
}

export async function searchView(parameters) {
  const chips = filterChips(parameters);
  // A filter that cannot be read leaves the form standing, to be mended.
  const found = await find(parameters).catch((error) => {
    if (error.status !== 400) throw error;
    return { error };
  });
  return {
    title: parameters.get("q") || t("search"),
    content: [
      h("h1", { class: "unseen" }, t("search")),
      found.error && h("div", { class: "card problem", role: "alert" },
        h("b", {}, t("badFilter")), h("p", { dir: "ltr" }, found.error.message)),
      searchForm(parameters, Boolean(found.error)),
      await chips,
      !found.error && resultsOf(parameters, found),
    ],
  };
}
