// The search's controls, and a chip for each filter in force.

import { FILTERS, changed, current, go, linkTo } from "./address.js";
import { get } from "./api.js";
import { form, h, labelled, select } from "./dom.js";
import { currency, typedDay } from "./format.js";
import { t } from "./language.js";
import { nameBox } from "./name-box.js";

const BOXES = {
  since: "dateHint",
  until: "dateHint",
  mentions: "dateHint",
  min_amount: "amountHint",
  max_amount: "amountHint",
  min_percent: "",
  max_percent: "",
};
const CURRENCIES = ["IRT", "IRR", "USD", "EUR"];
let expanded = false;

function withName(name, combine) {
  const entity = current().getAll("entity");
  if (!name) return {};
  if (combine === "not") return { without: [...current().getAll("without"), name] };
  if (combine === "or" && entity.length) return { entity: [...entity.slice(0, -1), `${entity.at(-1)}|${name}`] };
  return { entity: [...entity, name] };
}

export function searchForm(parameters, failed) {
  const submit = (data, name = data.get("name").trim()) => {
    const names = ["q", "currency", "corrected", ...Object.keys(BOXES)];
    const typed = Object.fromEntries(names.map((field) => [field, data.get(field)?.trim()]));
    go(changed({ ...typed, ...withName(name, data.get("combine")) }));
  };
  const box = ([name, hint]) =>
    labelled(t(name), h("input", { id: name, name, placeholder: t(hint), value: typedDay(parameters.get(name) ?? "") }));
  const chosenCurrency = parameters.get("currency");
  const currencies = CURRENCIES.map((code) => [code, currency(code)]);
  if (chosenCurrency && !CURRENCIES.includes(chosenCurrency)) currencies.push([chosenCurrency, chosenCurrency]);

  const whole = form({ class: "search card", role: "search" }, submit,
    h("div", { class: "row" },
      labelled(t("q"), h("input", { id: "q", name: "q", type: "search", value: parameters.get("q"), placeholder: t("wordsHint"), maxlength: 1000 })),
      labelled(t("combine"), select({ name: "combine" }, ["and", "or", "not"].map((word) => [word, t(word)]))),
      nameBox({ id: "name", label: t("name"), choose: ({ key }) => submit(new FormData(whole), key) }),
      h("button", { id: "submit", class: "primary" }, t("search"))),
    h("details", { open: expanded || failed, ontoggle: (event) => (expanded = event.target.open) },
      h("summary", {}, t("moreFilters")),
      h("div", { class: "grid" },
        Object.entries(BOXES).map(box),
        labelled(t("currency"), select({ name: "currency" }, [["", t("anyCurrency")], ...currencies], chosenCurrency)),
        h("label", { class: "check" },
          h("input", { type: "checkbox", name: "corrected", value: "true", checked: parameters.has("corrected") }),
          t("onlyCorrected")),
        h("button", { id: "apply" }, t("apply")))));
  return whole;
}

export async function filterChips(parameters) {
  const keys = [...parameters.getAll("entity"), ...parameters.getAll("without")].flatMap((group) => group.split("|"));
  const found = keys.length ? await get("names", { key: keys }).catch(() => null) : null;
  const nameOf = (key) => found?.names[keys.indexOf(key)]?.name ?? key.replace(/^[A-Z]+:~?/, "");
  const names = (group) => group.split("|").map(nameOf).join(` ${t("or")} `);
  const labels = {
    entity: names,
    without: (group) => t("exclude", names(group)),
    type: (type) => `${t("type")}: ${t(type)}`,
    currency: (code) => (CURRENCIES.includes(code) ? currency(code) : code),
    corrected: () => t("corrected"),
  };
  const chip = (name, value) => {
    const label = labels[name]?.(value) ?? [`${t(name)}: `, h("bdi", {}, typedDay(value))];
    const href = changed({ [name]: parameters.getAll(name).filter((other) => other !== value) });
    const link = h("a", { class: "chip", "data-filter": name, href }, h("span", {}, label), h("span", { "aria-hidden": "true" }, "×"));
    link.setAttribute("aria-label", t("dropFilter", link.firstChild.textContent));
    return link;
  };
  const chips = FILTERS.filter((name) => name !== "q").flatMap((name) => parameters.getAll(name).map((value) => chip(name, value)));
  return chips.length > 0 && h("p", { class: "chips" }, chips, h("a", { href: linkTo("search") }, t("clear")));
}
