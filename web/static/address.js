// All state is in the query string, so that every view can be bookmarked and sent.

export const FILTERS = [
  "q", "entity", "without", "type", "source", "category", "since", "until", "min_amount",
  "max_amount", "currency", "min_percent", "max_percent", "mentions", "min_confidence", "corrected",
];

export function current() {
  return new URLSearchParams(location.search);
}

export function encode(values, base = "") {
  const parameters = new URLSearchParams(base);
  for (const [name, value] of Object.entries(values)) {
    parameters.delete(name);
    for (const one of [value].flat()) if (one || one === 0) parameters.append(name, one);
  }
  return parameters;
}

// The present address with some parameters changed; back on its first page.
export function changed(values) {
  return `?${encode({ after: "", ...values }, location.search)}`;
}

export function linkTo(view, values = {}) {
  return `?${encode({ view, ...values, lang: current().get("lang") })}`;
}

export function filters() {
  const parameters = current();
  return Object.fromEntries(FILTERS.map((name) => [name, parameters.getAll(name)]));
}

export function go(address) {
  if (address !== location.search) history.pushState(null, "", address);
  redraw();
}

export function redraw() {
  dispatchEvent(new Event("redraw"));
}
