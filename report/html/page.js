// Search and charts. Every page reads as a document without this script, which takes all it needs
// from attributes and only ever sets text, so that no name can become markup.
"use strict";

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = { left: 54, right: 10, top: 22, bottom: 22 };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

const element = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);

const all = (selector) => Array.from(document.querySelectorAll(selector));
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const numbers = (list) => list.trim().split(" ").map(Number);

function percent(fraction) {
  const size = Math.abs(fraction * 100);
  return `${fraction < 0 ? "-" : "+"}${size.toFixed(size < 0.995 ? 2 : 1)}%`;
}

// Search

function installSearch(input) {
  const rows = all(".searched tbody tr").map((row) => ({
    row,
    text: Array.from(row.querySelectorAll(".name, .badge, .found"), (cell) => cell.textContent)
      .join(" ")
      .toLowerCase(),
  }));
  const filter = () => {
    const words = input.value.toLowerCase().split(/[\s*]+/).filter(Boolean);
    for (const { row, text } of rows) {
      row.hidden = !words.every((word) => text.includes(word));
      if (row.samples) row.samples.hidden = row.hidden;
    }
    const shown = rows.filter(({ row }) => !row.hidden).length;
    input.nextSibling.value = words.length ? `${shown} of ${rows.length}` : "";
  };
  const stops = () => [input, ...all(".searched tr:not([hidden]) .name > :is(a, button)")];

  input.addEventListener("input", filter);
  window.addEventListener("pageshow", filter); // the browser restores the box on going back
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const list = stops();
    const at = list.indexOf(event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && at !== 0) input.focus();
    else if (event.key === "Enter" && at === 0 && list[1]) list[1].click();
    else if (step && at >= 0) list[clamp(at + step, 0, list.length - 1)].focus();
    else return;
    event.preventDefault();
  });
}

// Axes and lines, drawn at the size that they are shown

// Round values that cover `values`.
function ticksFor(values) {
  const finite = values.filter(Number.isFinite);
  let low = finite.reduce((a, b) => Math.min(a, b), finite[0] || 0);
  let high = finite.reduce((a, b) => Math.max(a, b), low);
  if (high - low <= Math.abs(high) * 1e-6) {
    const room = Math.abs(high) / 50 || 1;
    [low, high] = [low - room, high + room];
  }
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((multiple) => power * multiple * 6 >= high - low);
  const decimals = clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 20);
  return range(Math.floor(low / step), Math.ceil(high / step)).map((i) => ({
    value: i * step,
    text: Math.abs(i * step) >= 1e7 ? (i * step).toExponential(2) : (i * step).toFixed(decimals),
  }));
}

class Plot {
  // Empties `box` and draws the axes for the points numbered in `indices`.
  constructor(box, indices, values, unit, label) {
    const ticks = ticksFor(values);
    const [low, high] = [ticks[0].value, ticks[ticks.length - 1].value];
    this.indices = indices;
    this.right = box.clientWidth - MARGIN.right;
    this.bottom = box.clientHeight - MARGIN.bottom;
    this.pitch = (this.right - MARGIN.left) / indices.length;
    this.x = (index) => MARGIN.left + (index - indices[0] + 0.5) * this.pitch;
    this.y = (value) => this.bottom - ((value - low) / (high - low)) * (this.bottom - MARGIN.top);
    this.svg = shape("svg", { "aria-hidden": true });
    box.replaceChildren(this.svg);

    for (const { value, text } of ticks) {
      const y = this.y(value);
      this.svg.append(
        shape("path", { class: "grid", d: `M${MARGIN.left} ${y}H${this.right}` }),
        shape("text", { x: MARGIN.left - 8, y: y + 4, "text-anchor": "end" }, text));
    }
    const unitStart = Math.max(0, MARGIN.left - 8 - 6.5 * unit.length);
    this.svg.append(shape("text", { x: unitStart, y: 10 }, unit));
    const every = Math.ceil(110 / this.pitch);
    for (const index of indices.filter((_, i) => i % every === 0))
      if (this.x(index) < this.right - 30 || indices.length === 1)
        this.svg.append(
          shape("text", { x: this.x(index), y: this.bottom + 17, "text-anchor": "middle" },
            label(index)));
  }

  indexAt(x) {
    const offset = Math.floor((x - MARGIN.left) / this.pitch);
    return this.indices[clamp(offset, 0, this.indices.length - 1)];
  }

  present(values) {
    return this.indices.filter((index) => Number.isFinite(values[index]));
  }

  points(values) {
    return this.present(values).map((i) => `${this.x(i)},${this.y(values[i])}`);
  }

  line(values) {
    return shape("polyline", { class: "line", points: this.points(values).join(" ") });
  }

  dots(values) {
    const dots = this.points(values).map((at) => `M${at}h0`);
    return shape("path", { class: "dots", d: dots.join("") });
  }

  // A bar for each point, so that points without an interval leave a gap.
  band(low, high) {
    const width = Math.min(this.pitch, 14);
    const bars = this.present(low).filter((i) => Number.isFinite(high[i])).map((i) =>
      `M${this.x(i) - width / 2} ${this.y(low[i])}h${width}V${this.y(high[i])}h${-width}z`);
    return shape("path", { class: "band", d: bars.join("") });
  }
}

// A run's samples

function drawSamples(box, data) {
  const sides = { base: numbers(data.base), head: numbers(data.head) };
  // Two places for each pair of processes, in the order that they ran.
  const inTime = (side) => {
    const values = [];
    sides[side].forEach((value, pair) => {
      values[2 * pair + (data.first[pair] === side[0] ? 0 : 1)] = value;
    });
    return values;
  };
  const plot = new Plot(box, range(0, 2 * data.first.length - 1), sides.base.concat(sides.head),
    data.unit, (index) => String(index + 1));
  for (const side of Object.keys(sides)) {
    const values = inTime(side);
    const circles = plot.present(values).map((i) =>
      shape("circle", { cx: plot.x(i), cy: plot.y(values[i]), r: clamp(plot.pitch / 2, 1.5, 3) },
        shape("title", {}, `${side}: ${values[i]} ${data.unit}`)));
    plot.svg.append(shape("g", { class: side }, plot.line(values), ...circles));
  }
}

function showSamples(button, shown) {
  const row = button.closest("tr");
  button.setAttribute("aria-expanded", shown);
  if (row.samples) row.samples.remove();
  if (!shown) return;
  const box = element("div", { class: "chart" });
  const caption = element("figcaption", {},
    element("small", {}, "Processes, in running order"),
    element("small", { class: "key base" }, "base"),
    element("small", { class: "key head" }, "head"));
  row.samples = element("tr", { class: "samples" },
    element("td", { colspan: row.cells.length }, caption, box));
  row.after(row.samples);
  new ResizeObserver(() => box.clientWidth && drawSamples(box, button.dataset)).observe(box);
}

function installSamples(button) {
  const shown = () => button.getAttribute("aria-expanded") === "true";
  button.addEventListener("click", () => showSamples(button, !shown()));
  showSamples(button, shown());
}

// A metric's history

class Trend {
  // `commits` has [id, time, subject, page of the run] for each point.
  constructor(figure, commits) {
    this.data = figure.dataset;
    this.commits = commits.map(([id, time, ...rest]) =>
      [id, (time || "").slice(0, 16).replace("T", " "), ...rest]);
    this.column = {};
    for (const name of ["value", "chained", "change", "low", "high"])
      this.column[name] = numbers(this.data[name] || "-");
    this.marks = all("[data-mark]").map((row) => ({
      first: Number(row.dataset.first),
      last: Number(row.dataset.last),
      text: row.dataset.mark,
      tone: row.className,
      detail: row.querySelector(".name").textContent,
    }));
    this.boxes = Array.from(figure.querySelectorAll(".chart"));
    this.readout = figure.querySelector(".readout");
    this.end = this.at = commits.length - 1;
    this.span = commits.length;
    this.first = 0;
    this.installZoom(figure.querySelector(".zoom"));
    this.boxes.forEach((box) => this.listen(box));
    new ResizeObserver(() => this.draw()).observe(figure);
  }

  installZoom(bar) {
    const total = this.commits.length;
    const spans = [50, 200, 1000].filter((span) => span < total);
    for (const span of spans.length ? [...spans, total] : []) {
      const button = element("button", { "aria-pressed": span === total },
        span === total ? "All" : `${span} commits`);
      button.addEventListener("click", () => {
        for (const other of bar.children) other.setAttribute("aria-pressed", other === button);
        this.span = span;
        this.centre();
      });
      bar.append(button);
    }
  }

  listen(box) {
    const point = (event) =>
      this.select(this.plots[0].indexAt(event.clientX - box.getBoundingClientRect().left));
    box.addEventListener("pointermove", point);
    box.addEventListener("pointerdown", point);
    box.addEventListener("keydown", (event) => {
      const marked = this.marks.map((mark) => mark.first).sort((a, b) => a - b);
      const target = {
        ArrowLeft: this.at - 1,
        ArrowRight: this.at + 1,
        Home: 0,
        End: this.end,
        p: marked.filter((index) => index < this.at).pop(),
        n: marked.find((index) => index > this.at),
      }[event.key];
      if (target === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.select(clamp(target, 0, this.end));
    });
  }

  centre() {
    this.first = clamp(this.at - Math.floor(this.span / 2), 0, this.commits.length - this.span);
    this.draw();
  }

  // The paired interval of each commit, laid around one view of the series.
  bounds(values) {
    const { change, low, high } = this.column;
    return [low, high].map((bound) => values.map((v, i) => (v * (1 + bound[i])) / (1 + change[i])));
  }

  draw() {
    const indices = range(this.first, this.first + this.span - 1);
    // Days if they tell the commits apart, else minutes, else ids.
    const label = [
      (index) => this.commits[index][1].slice(0, 10),
      (index) => this.commits[index][1].slice(5),
    ].find((name) => new Set(indices.map(name)).size > 9) ||
      ((index) => this.commits[index][0].slice(0, 8));
    this.plots = this.boxes.map((box) => {
      const values = this.column[box.dataset.view];
      const [low, high] = this.bounds(values);
      const shown = indices.flatMap((index) => [values[index], low[index], high[index]]);
      const plot = new Plot(box, indices, shown, this.data.unit, label);
      plot.values = values;
      plot.cursor = shape("g", { class: "head" });
      this.drawMarks(plot);
      plot.svg.append(
        shape("g", { class: "head" }, plot.band(low, high), plot.line(values),
          plot.pitch > 7 && plot.dots(values)),
        plot.cursor);
      return plot;
    });
    this.select(this.at);
  }

  drawMarks(plot) {
    const [first, last] = [this.first, this.first + this.span - 1];
    const taken = [];
    for (const mark of this.marks.filter((m) => m.last >= first && m.first <= last)) {
      const [from, to] = [mark.first, mark.last].map((i) => plot.x(clamp(i, first, last)));
      const together = this.marks.filter((other) => other.first === mark.first);
      const text = together.map((other) => other.text).join(", ");
      const room = 3.3 * text.length;
      const x = clamp((from + to) / 2, MARGIN.left + room, plot.right - room);
      const clear = taken.every(([centre, half]) => Math.abs(centre - x) > half + room);
      if (clear) taken.push([x, room]);
      const height = plot.bottom - MARGIN.top;
      plot.svg.append(shape("g", { class: `mark ${mark.tone}` },
        from < to ? shape("rect", { x: from, y: MARGIN.top, width: to - from, height })
          : shape("path", { d: `M${from} ${MARGIN.top}v${height}` }),
        clear && shape("text", { x, y: MARGIN.top - 6, "text-anchor": "middle" }, text)));
    }
  }

  select(index) {
    this.at = index;
    if (index < this.first || index >= this.first + this.span) {
      this.centre();
      return;
    }
    for (const plot of this.plots)
      plot.cursor.replaceChildren(
        shape("path", { class: "cursor", d: `M${plot.x(index)} ${MARGIN.top}V${plot.bottom}` }),
        shape("circle", { cx: plot.x(index), cy: plot.y(plot.values[index]), r: 3.5 }));
    this.describe(index);
  }

  describe(index) {
    const [id, time, subject, run] = this.commits[index];
    const { value, change, low, high } = this.column;
    const { commitUrl, unit } = this.data;
    const interval = Number.isFinite(low[index] + high[index])
      ? ` [${percent(low[index])}, ${percent(high[index])}]` : "";
    const marks = this.marks.filter((mark) => mark.first <= index && index <= mark.last);
    this.readout.replaceChildren(
      element("div", {},
        element("code", { title: id }, commitUrl
          ? element("a", { href: commitUrl + encodeURIComponent(id) }, id.slice(0, 8))
          : id.slice(0, 8)),
        time && element("small", {}, `${time} UTC`),
        element("span", {}, subject)),
      element("div", {},
        element("b", {}, `${value[index]} ${unit}`),
        Number.isFinite(change[index]) &&
          element("span", {}, `${percent(change[index])}${interval} against its base`),
        ...marks.map((mark) => element("span", { class: `badge ${mark.tone}` }, mark.detail)),
        run && element("a", { href: `../${run}` }, "Open the run")));
  }
}

document.addEventListener("DOMContentLoaded", () => {
  all("input[type=search]").forEach(installSearch);
  all("button[data-first]").forEach(installSamples);
  all("figure.trend").forEach((figure) => new Trend(figure, window.commits));
});
