// Tables that sort, and download as they are shown.
// A cell is {text, value, node, class, style}: `value` sorts it, and `node` is shown in place of its text.

const sortings = {}; // by the table's name, so that an order outlasts a change of the filter

const textCell = (text, more) => ({ text, value: text, class: "text", ...more });
const numberCell = (value, text = String(value), more = {}) => ({ text, value, ...more });
const blankCell = (text = "n/a") => ({ text, value: null, class: "none" });
const trackerCell = (tracker, ...after) => textCell(tracker.label, { node: [...nameOf(tracker), ...after] });
const heatCell = (value) =>
  typeof value === "number" ? numberCell(value, percent(value), { style: `--heat: ${value}` }) : blankCell(value ?? "n/a");

// A bar between two shares of its length, before a text.
function withBar(text, from, to, colour) {
  const style = `left: ${100 * Math.min(from, to)}%; width: ${100 * Math.abs(to - from)}%; background: ${colour}`;
  return [element("span", { class: "bar" }, element("span", { style })), element("span", {}, text)];
}

function sorted(rows, sorting) {
  if (!sorting) return rows;
  const compare = (a, b) => (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }));
  return [...rows].sort((first, second) => {
    const [a, b] = [first[sorting.column].value, second[sorting.column].value];
    if (a === null || b === null) return (a === null) - (b === null); // blanks go last
    return sorting.rising ? compare(a, b) : compare(b, a);
  });
}

function asCsv(grid) {
  const field = ({ text, value }) => {
    const inert = typeof value === "string" && data.formulaStarts.includes(text[0]) ? `'${text}` : text;
    return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  return "\ufeff" + grid.map((row) => row.map(field).join(",") + "\n").join("");
}

function asLatex([headers, ...rows]) {
  const field = (cell) => {
    const text = [...cell.text].map((letter) => data.latexSpecials[letter] ?? letter).join("");
    return cell.class === "strong" ? `\\textbf{${text}}` : text;
  };
  const line = (row) => `${row.map(field).join(" & ")} \\\\`;
  const columns = (rows[0] ?? headers).map((cell) => (cell.class === "text" ? "l" : "r")).join("");
  const body = ["\\toprule", line(headers), "\\midrule", ...rows.map(line), "\\bottomrule"];
  return ["% Needs the package booktabs.", `\\begin{tabular}{${columns}}`, ...body, "\\end{tabular}\n"].join("\n");
}

function showTable(place, name, headers, rows) {
  const sorting = headers.some((header) => header.text === sortings[name]?.title)
    ? { ...sortings[name], column: headers.findIndex((header) => header.text === sortings[name].title) }
    : null;
  const isText = (column) => rows[0]?.[column].class === "text";
  const sortBy = (column) => {
    sortings[name] = { title: headers[column].text, rising: sorting?.column === column ? !sorting.rising : isText(column) };
    const left = place.firstChild.scrollLeft;
    showTable(place, name, headers, rows);
    place.firstChild.scrollLeft = left;
    place.querySelectorAll("thead button")[column].focus({ preventScroll: true });
  };
  const heading = (header, column) => {
    const order = sorting?.column === column ? (sorting.rising ? "ascending" : "descending") : null;
    const button = element("button", { type: "button", onclick: () => sortBy(column) }, header.node ?? header.text);
    return element("th", { scope: "col", "aria-sort": order, class: isText(column) && "text" }, button);
  };
  const cell = ({ node, text, style, ...rest }, column) =>
    element(column ? "td" : "th", { class: rest.class, style, title: rest.title, scope: !column && "row" }, node ?? text);
  const ordered = sorted(rows, sorting);
  const table = element(
    "table",
    {},
    element("thead", {}, element("tr", {}, headers.map(heading))),
    element("tbody", {}, ordered.map((row) => element("tr", {}, row.map(cell)))),
  );
  const downloads = [
    downloadButton("CSV", `${name}.csv`, () => asCsv([headers, ...ordered])),
    downloadButton("LaTeX", `${name}.tex`, () => asLatex([headers, ...ordered])),
  ];
  place.replaceChildren(element("div", { class: "scroll", tabindex: 0 }, table), element("div", { class: "downloads" }, downloads));
}
