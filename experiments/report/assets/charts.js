// The charts are matplotlib's SVG. Here the hidden trackers' marks are taken out of them.

function parsedChart(text) {
  const svg = document.importNode(new DOMParser().parseFromString(text, "image/svg+xml").documentElement, true);
  svg.querySelector("style")?.remove(); // inside a page, its rule would apply to everything
  return svg;
}

const part = (svg, id) => svg.querySelector(`[id="${id}"]`);

function chartFigure(svg, name) {
  const download = downloadButton("SVG", `${name}.svg`, () => new XMLSerializer().serializeToString(svg));
  return element("figure", {}, svg, element("div", { class: "downloads" }, download));
}

// Returns null if no tracker is left in it.
function filteredChart(text, name, trackers) {
  const svg = parsedChart(text);
  const names = [...svg.querySelectorAll('[id^="name-"]')];
  const heights = names.map((entry) => Number(entry.querySelector("text").getAttribute("y")));
  let row = 0;
  names.forEach((entry, index) => {
    const place = Number(entry.id.slice("name-".length));
    const legend = [entry, part(svg, `handle-${place}`)];
    if (trackers.some((tracker) => tracker.place === place)) {
      for (const mark of legend) mark.setAttribute("transform", `translate(0 ${heights[row] - heights[index]})`);
      row += 1;
    } else {
      for (const mark of [...legend, part(svg, `mark-${place}`)]) mark.remove();
    }
  });
  if (!row) return null;
  const { width, height } = svg.viewBox.baseVal;
  const shorter = height - (heights.at(-1) - heights[row - 1]);
  svg.setAttribute("viewBox", `0 0 ${width} ${shorter}`);
  svg.setAttribute("height", `${shorter}pt`);
  return chartFigure(svg, name);
}
