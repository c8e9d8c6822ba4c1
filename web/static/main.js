// Draws the view that the address names. A view is `async (parameters) => ({ title, content })`.

import { changed, current, go, linkTo, redraw } from "./address.js";
import { loadSession, remove, session } from "./api.js";
import { articleView } from "./article-view.js";
import { fill, h } from "./dom.js";
import { entityView } from "./entity-view.js";
import { healthView } from "./health-view.js";
import { isEnglish, t } from "./language.js";
import { searchView } from "./search-view.js";
import { signInView } from "./sign-in-view.js";
import { tagView } from "./tag-view.js";
import { watchlistsView } from "./watchlists-view.js";

const VIEWS = {
  search: searchView,
  article: articleView,
  entity: entityView,
  watchlists: watchlistsView,
  tag: tagView,
  health: healthView,
  "sign-in": signInView,
};
const MENU = ["search", "watchlists", "tag", "health"];
const main = document.getElementById("main");
let turn = 0;
let shown = null;

async function signOut() {
  await remove("session");
  await loadSession();
  redraw();
}

function header(view) {
  const item = (name) =>
    h("a", { href: linkTo(name), "aria-current": name === view && "page" }, t(name));
  const other = isEnglish() ? "fa" : "en";
  const language = changed({ lang: other === "en" && other, after: current().get("after") });
  return [
    h("button", { class: "skip", onclick: () => main.focus() }, t("skip")),
    h("a", { class: "brand", href: linkTo("") }, h("img", { src: "icon.svg", alt: true }), t("product")),
    h("nav", {}, MENU.map(item)),
    h("div", { class: "account" },
      session.has_tokens && session.role === "reader" &&
        h("a", { href: linkTo("sign-in", { back: location.search }) }, t("signIn")),
      session.signed_in && h("button", { class: "plain", onclick: signOut }, t("signOut")),
      h("a", { id: "language", href: language, lang: other }, t("otherLanguage"))),
  ];
}

function failure(error) {
  const title = t(error.status === 404 ? "notFound" : "failed");
  const content = h("section", { class: "card narrow", role: "alert" },
    h("h1", {}, title),
    error.status === 404
      ? h("a", { href: linkTo("search") }, t("search"))
      : [h("p", { dir: "auto" }, error.message), h("button", { onclick: redraw }, t("retry"))]);
  return { title, content };
}

async function build(view, parameters) {
  try {
    if (session.role === "none") await loadSession();
    if (session.role === "none" && session.has_tokens) return await signInView(parameters);
    return await VIEWS[view](parameters);
  } catch (error) {
    return error.status === 401 ? signInView(parameters) : failure(error);
  }
}

async function draw(returning) {
  const mine = ++turn;
  const parameters = current();
  const view = Object.hasOwn(VIEWS, parameters.get("view")) ? parameters.get("view") : "search";
  main.setAttribute("aria-busy", "true");
  const { title, content } = await build(view, parameters);
  if (mine !== turn) return;

  const focused = document.activeElement?.id;
  const scrolled = scrollY;
  Object.assign(document.documentElement, isEnglish() ? { lang: "en", dir: "ltr" } : { lang: "fa", dir: "rtl" });
  document.title = `${title} · ${t("product")}`;
  fill(document.getElementById("top"), header(view));
  fill(main, content);
  main.setAttribute("aria-busy", "false");

  // Within one view, the reader keeps their place and the keyboard its control.
  const place = ["uid", "key", "name", "after", "offset"].map((name) => parameters.get(name)) + view;
  const control = (place === shown && document.getElementById(focused)) || main.querySelector("[autofocus]");
  if (shown || control) (control ?? main).focus({ preventScroll: true });
  scrollTo(0, returning ? (history.state?.scrolled ?? 0) : place === shown ? scrolled : 0);
  shown = place;
}

document.addEventListener("click", (event) => {
  const address = event.target.closest("a")?.getAttribute("href");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!address?.startsWith("?") || modified || event.defaultPrevented) return;
  event.preventDefault();
  history.replaceState({ scrolled: scrollY }, "");
  go(address);
});
document.addEventListener("keydown", (event) => {
  const box = document.getElementById("q");
  if (event.key !== "/" || !box || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  box.select();
});
history.scrollRestoration = "manual";
addEventListener("popstate", () => draw(true));
addEventListener("redraw", () => draw(false));
draw(false);
