// Elements are built here and nowhere else. A string child is always text, never markup.

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
}

export function labelled(label, control) {
  return h("label", { class: "field" }, h("span", {}, label), control);
}

export function select(attributes, options, chosen) {
  const option = ([value, label]) => {
    const element = h("option", { selected: value === chosen }, label);
    element.value = value;
    return element;
  };
  return h("select", attributes, options.map(option));
}

export function form(attributes, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(new FormData(event.target));
  };
  return h("form", { ...attributes, onsubmit }, ...children);
}

export function table(headings, rows) {
  const head = h("tr", {}, headings.map((heading) => h("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))));
  const whole = h("table", {}, h("thead", {}, head), h("tbody", {}, body));
  return h("div", { class: "scroll", tabindex: 0 }, whole);
}

// A link that a stranger wrote: anything but http(s) stays text.
export function outsideLink(address, label) {
  if (!/^https?:\/\//i.test(address)) return h("bdi", {}, address);
  return h("a", { href: address, rel: "noopener noreferrer", target: "_blank" }, label);
}

let noticeTimer;

export function notify(message, failed = false) {
  const notice = document.getElementById("notice");
  fill(notice, h("bdi", {}, message));
  notice.classList.toggle("failed", failed);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(notice), failed ? 10000 : 3000);
}
