// Charts by Chart.js. Each view also gives their numbers in words or a table.

import { h, percent } from "./dom.js";

const INK = "#22578a";
const PALE = "#a9c4de";

function chart(description, signal, { type, data, x, y, ...options }) {
  const canvas = h("canvas", { role: "img", "aria-label": description });
  const frame = h("div.chart", {}, canvas);
  const axis = (title, more) => ({ ...more, title: { display: true, text: title } });
  const scales = { x: axis(x.title, { grid: { display: false }, ...x }), y: axis(y.title, { beginAtZero: true, ...y }) };
  const plugins = { legend: { display: false }, tooltip: { enabled: false } };
  const made = new Chart(canvas, { type, data, options: { animation: false, maintainAspectRatio: false, scales, plugins, ...options } });
  signal.addEventListener("abort", () => made.destroy());
  return frame;
}

export function lineChart(title, points, signal) {
  const data = { datasets: [{ data: points, borderColor: INK, backgroundColor: INK, borderWidth: 2 }] };
  return chart(`${title} by round`, signal, { type: "line", data, x: { title: "Texts coded", type: "linear" }, y: { title } });
}

// Shares with their intervals: as bars that can be opened if `onOpen` is given, else as points.
export function sharesChart({ title, along, labels, shares, onOpen }, signal) {
  const ranges = { data: shares.map((share) => [share.lower, share.upper]), backgroundColor: INK, barThickness: 2, grouped: false };
  const estimates = { data: shares.map((share) => share.estimate), grouped: false };
  const look = onOpen ? { backgroundColor: PALE } : { type: "line", showLine: false, backgroundColor: INK, pointRadius: 4 };
  return chart(`${title} by ${along}`, signal, {
    type: "bar",
    data: { labels, datasets: [ranges, { ...estimates, ...look }] },
    x: { title: along },
    y: { title, ticks: { callback: (share) => percent(share, 2).replace(/\.?0+%/, "%") } },
    interaction: { mode: "index", intersect: false },
    onClick: (_, [bar]) => bar && onOpen?.(bar.index),
  });
}
