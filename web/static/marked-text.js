// Text with spans in it. The server counts code points, where JavaScript counts UTF-16 units.

import { linkTo } from "./address.js";
import { h } from "./dom.js";
import { valueOf } from "./format.js";
import { t } from "./language.js";

export function withSpans(text, spans, mark) {
  const letters = Array.from(text);
  const parts = [];
  let place = 0;
  for (const span of [...spans].sort((a, b) => a.start - b.start)) {
    if (span.start < place) continue;
    parts.push(letters.slice(place, span.start).join(""));
    parts.push(mark(letters.slice(span.start, span.end).join(""), span));
    place = span.end;
  }
  return [...parts, letters.slice(place).join("")];
}

export function entityAttributes(entity) {
  const about = valueOf(entity) || (entity.name !== entity.text && entity.name);
  return {
    class: "entity",
    "data-type": entity.type,
    "data-label": t(entity.type),
    title: [t(entity.type), about].filter(Boolean).join(": "),
  };
}

export function entityLink(text, entity) {
  const href = linkTo("entity", { key: entity.key });
  return h("a", { ...entityAttributes(entity), href }, text);
}
