// A text box that completes names, after the ARIA combobox pattern.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { number } from "./format.js";
import { t } from "./language.js";

export function nameBox({ id, label, type, except, choose }) {
  const list = h("ul", { id: `${id}-options`, role: "listbox", "aria-label": label, hidden: true });
  let names = [];
  let active = -1;
  let timer;

  function show(found, place = -1) {
    [names, active] = [found, place];
    fill(list, names.map((name, other) =>
      h("li", {
        id: `${id}-option-${other}`,
        role: "option",
        "aria-selected": String(other === active),
        "data-type": name.type,
        onmousedown: (event) => (event.preventDefault(), pick(name)),
      }, h("bdi", {}, name.name), h("small", {}, `${t(name.type)} (${number(name.count)})`))));
    list.hidden = !names.length;
    input.setAttribute("aria-expanded", String(!list.hidden));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function pick(name) {
    input.value = "";
    show([]);
    choose(name);
  }

  async function complete() {
    const prefix = input.value.trim();
    const found = prefix ? await get("complete", { prefix, type }).catch(() => null) : null;
    if (prefix !== input.value.trim() || document.activeElement !== input) return;
    show((found?.names ?? []).filter((name) => name.key !== except));
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: active < 0 ? 0 : -1 }[event.key];
    if (step !== undefined && names.length) show(names, (active + step + names.length) % names.length);
    else if (event.key === "Enter" && names[active]) pick(names[active]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  }

  const input = h("input", {
    id,
    name: id,
    role: "combobox",
    autocomplete: "off",
    placeholder: t("nameHint"),
    "aria-autocomplete": "list",
    "aria-controls": list.id,
    "aria-expanded": "false",
    onkeydown,
    onblur: () => show([]),
    oninput: () => (clearTimeout(timer), (timer = setTimeout(complete, 120))),
  });
  return h("div", { class: "field name-box" }, h("label", { for: id }, label), input, list);
}
