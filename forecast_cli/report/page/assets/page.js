"use strict";

function sortBy(heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");

  const text = (row) => row.cells[heading.cellIndex].textContent;
  const value = (row) => parseFloat(text(row).replace(/[,<]/g, ""));
  const numeric = heading.classList.contains("number");
  const empty = (row) => (numeric ? Number.isNaN(value(row)) : text(row) === "");
  const order = (a, b) => (numeric ? value(a) - value(b) : text(a).localeCompare(text(b), "zh", { numeric: true }));
  const body = heading.closest("table").tBodies[0];
  // Empty cells come last in both directions.
  body.append(...[...body.rows].sort((a, b) => empty(a) - empty(b) || (ascending ? order(a, b) : order(b, a))));
}

for (const heading of document.querySelectorAll("th")) heading.addEventListener("click", () => sortBy(heading));

// Plotly has no number format for 万 and 亿, and makes new ticks at each zoom.
function inMyriads(plot) {
  if (plot.layout.yaxis.type === "category" || /[万亿]/.test(plot.layout.yaxis.title?.text ?? "")) return;
  const format = new Intl.NumberFormat("zh-Hans", { notation: "compact", maximumFractionDigits: 8 });
  for (const tick of plot.querySelectorAll(".ytick text")) {
    const value = Number(tick.textContent.replaceAll(",", "").replace("−", "-"));
    if (Math.abs(value) >= 1e4) tick.textContent = format.format(value);
  }
}

for (const chart of document.querySelectorAll(".chart")) {
  const views = JSON.parse(chart.querySelector("script").textContent);
  const picker = chart.querySelector("select");
  const draw = () => {
    const view = structuredClone(views[picker.selectedIndex]);
    Plotly.react(chart.querySelector(".plot"), view.data, view.layout, {
      responsive: true,
      locale: "page",
      locales: { page: JSON.parse(chart.dataset.locale) },
      typesetMath: false,
      displaylogo: false,
      // Listed in full, so that no button that uploads the data can appear.
      modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "resetScale2d", "toImage"]],
    });
  };
  picker.addEventListener("change", draw);
  draw();
  if (document.documentElement.lang.startsWith("zh")) {
    const plot = chart.querySelector(".plot");
    plot.on("plotly_afterplot", () => inMyriads(plot));
    inMyriads(plot);
  }
}
