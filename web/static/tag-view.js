import { post } from "./api.js";
import { fill, form, h, labelled, table } from "./dom.js";
import { number, valueOf } from "./format.js";
import { t } from "./language.js";
import { entityAttributes, withSpans } from "./marked-text.js";

// Kept out of the address and the browser's history, as a pasted text may be a private draft.
const draft = { text: "", published: "", entities: null };

function tagged({ text, entities }) {
  if (!entities) return null;
  const mark = (words, entity) => h("span", entityAttributes(entity), words);
  const row = (e) => [h("bdi", {}, e.text), t(e.type), h("bdi", {}, valueOf(e) || e.name), number(+e.confidence.toFixed(2))];
  return h("section", { class: "card" },
    h("p", { class: "text body", dir: "auto" }, withSpans(text, entities, mark)),
    entities.length
      ? table([t("text"), t("type"), `${t("name")} / ${t("value")}`, t("confidence")], entities.map(row))
      : h("p", { class: "hint" }, t("noEntities")));
}

export async function tagView() {
  const output = h("div", { id: "tagged", "aria-live": "polite" }, tagged(draft));
  const button = h("button", { class: "primary" }, t("tagIt"));
  const box = h("textarea", {
    id: "text",
    dir: "auto",
    rows: 7,
    required: true,
    autofocus: true,
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && button.click(),
  }, draft.text);

  async function submit(data) {
    const request = { text: box.value, published: data.get("published").trim() };
    output.setAttribute("aria-busy", "true");
    try {
      fill(output, tagged(Object.assign(draft, request, await post("tag", request))));
    } catch (error) {
      fill(output, h("p", { class: "card problem", role: "alert", dir: "auto" }, error.message));
    }
    output.setAttribute("aria-busy", "false");
  }

  const content = h("div", { class: "medium" },
    form({ class: "card" }, submit,
      h("h1", {}, t("tag")),
      labelled(t("tagHint"), box),
      h("div", { class: "row end" },
        labelled(t("published"), h("input", { name: "published", value: draft.published, placeholder: t("dateHint") })),
        button)),
    output);
  return { title: t("tag"), content };
}
