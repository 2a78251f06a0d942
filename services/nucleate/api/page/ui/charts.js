// Charts by Chart.js. Each view also gives their numbers in words or a table.

import { percent } from "./numbers.js";
import { html, useEffect, useRef } from "./preact.js";

const INK = "#22578a";
const PALE = "#a9c4de";

function Canvas({ description, type, data, x, y, options }) {
  const canvas = useRef();
  useEffect(() => {
    const axis = (own) => ({ ...own, title: { display: true, text: own.title } });
    const scales = {
      x: axis({ grid: { display: false }, ...x }),
      y: axis({ beginAtZero: true, ...y }),
    };
    const plugins = { legend: { display: false }, tooltip: { enabled: false } };
    const usual = { animation: false, maintainAspectRatio: false, scales, plugins };
    const chart = new Chart(canvas.current, { type, data, options: { ...usual, ...options } });
    return () => chart.destroy();
  }, [JSON.stringify(data)]);
  return html`<div class="chart"><canvas ref=${canvas} role="img" aria-label=${description}></canvas></div>`;
}

export function LineChart({ title, points }) {
  const line = { data: points, borderColor: INK, backgroundColor: INK, borderWidth: 2 };
  const axes = { x: { title: "Texts coded", type: "linear" }, y: { title } };
  return html`<${Canvas} description="${title} by round" type="line" data=${{ datasets: [line] }} ...${axes} />`;
}

// Shares with their intervals: as bars that can be opened if `onOpen` is given, else as points.
export function SharesChart({ title, along, labels, shares, onOpen }) {
  const bounds = shares.map((share) => [share.lower, share.upper]);
  const ranges = { data: bounds, backgroundColor: INK, barThickness: 2, grouped: false };
  const look = onOpen
    ? { backgroundColor: PALE }
    : { type: "line", showLine: false, backgroundColor: INK, pointRadius: 4 };
  const estimates = { data: shares.map((share) => share.estimate), grouped: false, ...look };
  const ticks = { callback: (share) => percent(share, 2).replace(/\.?0+%/, "%") };
  const options = {
    interaction: { mode: "index", intersect: false },
    onClick: (_, [bar]) => bar && onOpen?.(bar.index),
  };
  return html`<${Canvas}
    description="${title} by ${along}" type="bar" data=${{ labels, datasets: [ranges, estimates] }}
    x=${{ title: along }} y=${{ title, ticks }} options=${options} />`;
}
