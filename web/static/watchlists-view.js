// The watchlists; and one of them, or a new one, with its form, its alerts and last week's hits.

import { FILTERS, go, linkTo } from "./address.js";
import { apiAddress, get, post, remove, session } from "./api.js";
import { fill, form, h, labelled, notify, outsideLink } from "./dom.js";
import { articleCount, moment } from "./format.js";
import { hitList } from "./hits.js";
import { t } from "./language.js";
import { nameBox } from "./name-box.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
const failed = (error) => notify(error.message, true);

// A new watchlist begins as the search that led here.
function fromSearch(parameters) {
  return {
    name: "",
    entities: parameters.getAll("entity"),
    without: parameters.getAll("without"),
    words: parameters.get("q") ?? "",
    sources: parameters.getAll("source"),
    min_confidence: Number(parameters.get("min_confidence")) || 0,
    notify: [],
  };
}

// Chosen names are kept by their keys, and shown by their names.
function nameList(field, groups, shown, editable) {
  const chips = h("p", { class: "chips", id: `${field}-chosen` });
  const label = (group) => group.split("|").map((key) => shown.get(key) ?? key.replace(/^[A-Z]+:~?/, "")).join(` ${t("or")} `);
  const chip = (group, place) =>
    h("button", { type: "button", class: "chip", disabled: !editable, "aria-label": t("dropFilter", label(group)), onclick: () => (groups.splice(place, 1), draw()) },
      h("bdi", {}, label(group)), editable && "×");
  const draw = () => fill(chips, groups.map(chip));
  const choose = ({ key, name }) => (shown.set(key, name), groups.push(key), draw());
  draw();
  return h("div", {}, nameBox({ id: field, label: t(`${field}Wanted`), choose }), chips);
}

async function editor(watchlist, receivers, editable, showPreview) {
  const groups = { entities: [...watchlist.entities], without: [...watchlist.without] };
  const keys = Object.values(groups).flat().flatMap((group) => group.split("|"));
  const found = keys.length ? await get("names", { key: keys }).catch(() => null) : null;
  const shown = new Map(keys.map((key, place) => [key, found?.names[place]?.name]));
  // A name that is typed and not chosen counts too: it may not have been in the news yet.
  const draft = (data) => ({
    name: data.get("title").trim() || "preview",
    entities: [...groups.entities, ...lines(data.get("entities"))],
    without: [...groups.without, ...lines(data.get("without"))],
    words: data.get("words"),
    sources: lines(data.get("sources")),
    min_confidence: Number(data.get("min_confidence")),
    notify: data.getAll("notify"),
  });
  const save = (data) =>
    post("watchlists", draft(data), { replace: Boolean(watchlist.name) }).then((saved) => {
      notify(t("saved"));
      go(linkTo("watchlists", { name: saved.watchlist.name }));
    }, failed);
  const drop = () =>
    confirm(t("removeQuestion", watchlist.name)) &&
    remove("watchlists", { name: watchlist.name }).then(() => go(linkTo("watchlists")), failed);
  const receiver = (name) =>
    h("label", { class: "check" },
      h("input", { type: "checkbox", name: "notify", value: name, checked: watchlist.notify.includes(name) }), h("bdi", {}, name));

  const whole = form({ class: "card watchlist" }, (data) => (editable ? save(data) : showPreview(draft(data))),
    labelled(t("watchlistName"), h("input", { name: "title", value: watchlist.name, required: true, readonly: Boolean(watchlist.name), maxlength: 100, dir: "auto" })),
    h("div", { class: "thirds" },
      Object.entries(groups).map(([field, chosen]) => nameList(field, chosen, shown, editable)),
      labelled(t("q"), h("input", { name: "words", value: watchlist.words, placeholder: t("wordsHint"), maxlength: 1000 })),
      labelled(t("sourceLines"), h("textarea", { name: "sources", rows: 1, dir: "ltr" }, watchlist.sources.join("\n"))),
      labelled(t("min_confidence"), h("input", { name: "min_confidence", type: "number", min: 0, max: 1, step: "any", value: watchlist.min_confidence }))),
    h("div", { class: "row" }, h("span", { class: "hint" }, t(receivers.length ? "notify" : "noReceivers")), receivers.map(receiver)),
    h("div", { class: "row" },
      editable && h("button", { class: "primary" }, t("save")),
      h("button", { type: "button", onclick: () => showPreview(draft(new FormData(whole))) }, t("preview")),
      editable && watchlist.name && h("button", { type: "button", class: "danger", onclick: drop }, t("remove"))));
  return whole;
}

function alertItem(alert) {
  return h("li", { class: "hit" },
    h("h3", { dir: "auto" }, h("a", { href: linkTo("article", { uid: alert.uid }) }, alert.title || alert.sentence || t("untitled"))),
    h("p", { class: "byline" },
      h("span", {}, h("bdi", {}, alert.source)),
      h("span", {}, moment(alert.published ?? alert.raised)),
      alert.entity && h("span", {}, h("bdi", {}, alert.entity.name)),
      alert.link && h("span", {}, outsideLink(alert.link, t("original")))),
    alert.title && alert.title !== alert.sentence && h("p", { class: "snippet", dir: "auto" }, alert.sentence));
}

async function alertsCard({ watchlist: { name }, feed_key }) {
  const { alerts } = await get("watchlists/alerts", { name });
  return h("section", { class: "card", id: "alerts" },
    h("div", { class: "toolbar" }, h("h2", {}, t("alerts")), h("a", { href: apiAddress("watchlists/feed", { name, key: feed_key }) }, t("atom"))),
    alerts.length ? h("ol", { class: "hits" }, alerts.slice(0, 20).map(alertItem)) : h("p", { class: "hint" }, t("noAlerts")));
}

export async function watchlistsView(parameters) {
  const { watchlists, receivers } = await get("watchlists");
  const listed = watchlists.find(({ watchlist }) => watchlist.name === parameters.get("name"));
  if (parameters.has("name") && !listed) throw Object.assign(new Error(), { status: 404 });
  const watchlist = listed?.watchlist ?? fromSearch(parameters);
  const editable = session.role === "editor" && !listed?.configured;

  const hits = h("section", { class: "card", id: "preview", hidden: true, "aria-live": "polite" });
  const showPreview = (draft) =>
    get("watchlists/preview", { ...draft, until: parameters.get("until") }).then((found) => {
      fill(hits, h("h2", {}, t("lastWeek", articleCount(found.total))), hitList(found.hits));
      hits.hidden = false;
    }, failed);
  if (listed || FILTERS.some((name) => name !== "until" && parameters.has(name))) {
    await showPreview({ ...watchlist, name: "preview" });
  }
  const item = ({ watchlist: { name } }) =>
    h("li", {}, h("a", { class: "facet", href: linkTo("watchlists", { name }), "aria-current": name === watchlist.name && "page" }, h("bdi", {}, name)));
  const title = watchlist.name || t("newWatchlist");
  return {
    title,
    content: h("div", { class: "columns" },
      h("div", { class: "results" },
        h("h1", {}, h("bdi", {}, title)),
        listed?.configured && h("p", { class: "hint" }, t("configured")),
        await editor(watchlist, receivers, editable, showPreview),
        listed && (await alertsCard(listed)),
        hits),
      h("section", { class: "side card facets" },
        h("h2", {}, t("watchlists")),
        h("ul", { id: "watchlists" }, watchlists.map(item)),
        h("a", { href: linkTo("watchlists") }, t("newWatchlist")))),
  };
}
