// Bars of articles over time. A click, a drag, or the arrow keys and Enter narrow the dates.

import { changed, go } from "./address.js";
import { h } from "./dom.js";
import { articleCount, day, days } from "./format.js";
import { t } from "./language.js";

export function timelineChart({ unit, buckets }) {
  if (buckets.length < 2) return null;
  const most = Math.max(...buckets.map((bucket) => bucket.count));
  const tick = (bucket) => day(bucket.start, unit === "week" ? "day" : unit);
  const label = (b) => `${unit === "week" ? days(b.start, b.end) : tick(b)}: ${articleCount(b.count)}`;
  const address = (from, to) => changed({ since: buckets[from].start, until: buckets[to].end });
  const reading = h("span", { class: "reading" }, t("timelineHint"));
  let anchor = null;

  const bars = buckets.map((bucket, place) => {
    const column = h("span");
    column.style.height = bucket.count ? `max(3px, ${(100 * bucket.count) / most}%)` : "0";
    const show = () => (reading.textContent = label(bucket));
    return h("a", {
      href: address(place, place),
      "aria-label": label(bucket),
      tabindex: place === buckets.length - 1 ? 0 : -1,
      draggable: "false",
      onfocus: show,
      onpointerenter: () => (show(), choose(place)),
    }, column);
  });
  const placeOf = (event) => bars.indexOf(event.target.closest("a"));
  const ends = (place) => [Math.min(anchor, place), Math.max(anchor, place)];

  function choose(place) {
    const [from, to] = anchor === null ? [] : ends(place);
    bars.forEach((bar, other) => bar.classList.toggle("chosen", from <= other && other <= to));
  }

  function finish(event) {
    const place = placeOf(event);
    if (anchor !== null && anchor >= 0 && place >= 0 && place !== anchor) {
      event.preventDefault();
      go(address(...ends(place)));
    }
    anchor = null;
  }

  function onkeydown(event) {
    if (event.key === "Enter") return finish(event);
    const place = placeOf(event);
    const target = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: bars.length - 1 }[event.key];
    if (!bars[target]) return;
    event.preventDefault();
    anchor = event.shiftKey ? (anchor ?? place) : null;
    bars.forEach((bar, other) => (bar.tabIndex = other === target ? 0 : -1));
    bars[target].focus();
    choose(target);
  }

  const ticks = buckets.length > 4 ? [0, buckets.length >> 1, -1] : [0, -1];
  return h("figure", { class: "timeline card" },
    h("figcaption", {}, h("b", {}, `${t("timeline")} (${t(unit)})`), reading),
    h("div", {
      class: "bars",
      dir: "ltr",
      onkeydown,
      onpointerdown: (event) => (anchor = placeOf(event)),
      onpointerup: finish,
      onpointerleave: () => ((anchor = null), choose()),
    }, bars),
    h("div", { class: "ticks", dir: "ltr" }, ticks.map((place) => h("bdi", {}, tick(buckets.at(place))))));
}
