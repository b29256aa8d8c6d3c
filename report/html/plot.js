// Axes and lines, drawn at the size that they are shown; and the charts of a run's page.
/* global all, clamp, element, numbers, onLoad, quantity, range, shape */

const MARGIN = { right: 10, bottom: 22 };
const CHARACTER_WIDTH = 6.6; // of a digit in a chart's text, in pixels
const LINE_HEIGHT = 13;

// Round values that cover `values`, with labels in units of `size` that all differ.
function ticksFor(values, size) {
  const finite = values.filter(Number.isFinite).map((value) => value / size);
  let low = finite.reduce((a, b) => Math.min(a, b), finite[0] || 0);
  let high = finite.reduce((a, b) => Math.max(a, b), low);
  if (high - low <= Math.abs(high) * 1e-12) {
    const room = Math.abs(high) / 50 || 1;
    [low, high] = [low - room, high + room];
  }
  const power = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = power * [1, 2, 5, 10].find((multiple) => power * multiple * 6 >= high - low);
  const exponent = (value) => Math.floor(Math.log10(value) + 1e-9);
  const largest = exponent(Math.max(-low, high, step));
  const decimals = Math.max(0, -exponent(step));
  const text = (value) => largest < -6 || largest > 14
    ? value.toExponential(largest - exponent(step))
    : value.toLocaleString("en-US", { minimumFractionDigits: decimals });
  return range(Math.floor(low / step), Math.ceil(high / step))
    .map((i) => ({ value: i * step * size, text: text(Number((i * step).toPrecision(15))) }));
}

const marginFor = (ticks) =>
  Math.max(44, 10 + CHARACTER_WIDTH * Math.max(...ticks.map((tick) => tick.text.length)));

class Plot {
  // Draws in `box` the axes for the points numbered in `indices`, which `label` names. `left` and
  // `top` are margins.
  constructor(box, indices, ticks, { unit, label, left = marginFor(ticks), top = 22 }) {
    const [low, high] = [ticks[0].value, ticks[ticks.length - 1].value];
    Object.assign(this, { indices, left, top });
    this.right = box.clientWidth - MARGIN.right;
    this.bottom = box.clientHeight - MARGIN.bottom;
    this.pitch = (this.right - left) / indices.length;
    this.x = (index) => left + (index - indices[0] + 0.5) * this.pitch;
    this.y = (value) => this.bottom - ((value - low) / (high - low)) * (this.bottom - top);
    this.svg = shape("svg", { "aria-hidden": true });
    box.replaceChildren(this.svg);

    for (const { value, text } of ticks) {
      const y = this.y(value);
      this.svg.append(
        shape("path", { class: "grid", d: `M${left} ${y}H${this.right}` }),
        shape("text", { class: "tick", x: left - 8, y: y + 4, "text-anchor": "end" }, text));
    }
    this.unitEnd = Math.max(left - 8, CHARACTER_WIDTH * unit.length);
    this.svg.append(
      shape("text", { x: this.unitEnd, y: top - LINE_HEIGHT + 1, "text-anchor": "end" }, unit));
    const every = Math.ceil(110 / this.pitch);
    for (const index of indices.filter((_, i) => i % every === 0))
      if (this.x(index) < this.right - 30 || indices.length === 1)
        this.svg.append(
          shape("text", { x: this.x(index), y: this.bottom + 17, "text-anchor": "middle" },
            label(index)));
  }

  indexAt(x) {
    const offset = Math.floor((x - this.left) / this.pitch);
    return this.indices[clamp(offset, 0, this.indices.length - 1)];
  }

  present(values) {
    return this.indices.filter((index) => Number.isFinite(values[index]));
  }

  points(values) {
    return this.present(values).map((i) => `${this.x(i)},${this.y(values[i])}`);
  }

  // Broken before each index in `gaps`.
  line(values, gaps = []) {
    const starts = new Set(gaps);
    const moves = this.present(values).map((index, i) =>
      `${i === 0 || starts.has(index) ? "M" : "L"}${this.x(index)} ${this.y(values[index])}h0`);
    return shape("path", { class: "line", d: moves.join("") });
  }

  dots(values) {
    const dots = this.points(values).map((at) => `M${at}h0`);
    return shape("path", { class: "dots", d: dots.join("") });
  }

  // A bar for each point, so that points without an interval leave a gap.
  band(low, high) {
    const width = Math.min(this.pitch, 14);
    const bars = this.present(low).filter((i) => high[i] > low[i]).map((i) =>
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
  const plot = new Plot(box, range(0, 2 * data.first.length - 1),
    ticksFor(sides.base.concat(sides.head), data.size),
    { unit: data.unit, label: (index) => String(index + 1) });
  for (const side of Object.keys(sides)) {
    const values = inTime(side);
    const circles = plot.present(values).map((i) =>
      shape("circle", { cx: plot.x(i), cy: plot.y(values[i]), r: clamp(plot.pitch / 2, 1.5, 3) },
        shape("title", {}, `${side}: ${quantity(values[i], data)}`)));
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
  row.samples.hidden = row.hidden;
  row.after(row.samples);
  new ResizeObserver(() => box.clientWidth && drawSamples(box, button.dataset)).observe(box);
}

function installSamples(button) {
  const shown = () => button.getAttribute("aria-expanded") === "true";
  button.addEventListener("click", () => showSamples(button, !shown()));
  showSamples(button, shown());
}

onLoad(() => all("button[data-first]").forEach(installSamples));

// A frame is often too narrow for its name, and a phone shows no tooltip.
onLoad(() => all(".flames > svg").forEach((frame) => frame.addEventListener("click", () => {
  frame.parentNode.nextElementSibling.textContent = frame.querySelector("title").textContent;
})));
