// A metric's charts. The readout follows the pointer until a commit is chosen, and then stays, so
// that its links can be reached. The chosen commit and the zoom are in the address.
/* global CHARACTER_WIDTH, LINE_HEIGHT, Plot, address, all, clamp, element, marginFor, numbers,
   onLoad, percent, quantity, range, readCommits, shape, ticksFor */

const LEAST_DRAG = 8; // pixels
const LABEL_ROWS = 2;
const LINE_STYLES = 6;

class Trend {
  constructor(figure) {
    this.data = figure.dataset;
    this.commits = readCommits();
    this.end = this.commits.length - 1;
    [this.change, this.low, this.high] =
      ["change", "low", "high"].map((name) => numbers(this.data[name]));
    this.marks = all("[data-mark]").map((row) => ({
      first: Number(row.dataset.first),
      last: Number(row.dataset.last),
      weight: Number(row.dataset.weight),
      views: row.dataset.views.split(" "),
      text: row.dataset.mark,
      tone: row.className,
      detail: row.querySelector(".name").textContent,
    })).sort((a, b) => b.weight - a.weight);
    this.charts = all(".chart", figure).map((box) => ({
      box,
      lines: all("data", box).map(({ dataset }, i) => ({
        ...dataset,
        values: numbers(dataset.values),
        gaps: numbers(dataset.gaps),
        style: dataset.name ? `line-${i % LINE_STYLES}` : "head",
      })),
    }));
    this.readout = figure.querySelector(".readout");
    this.notice = figure.previousElementSibling;
    this.installZoom(figure.querySelector("figcaption"));
    this.charts.forEach((chart) => this.listen(chart));
    document.addEventListener("keydown", (event) =>
      this.press(event) && figure.scrollIntoView({ block: "nearest" }));
    address.follow(() => this.restore());
    window.addEventListener("hashchange", () => figure.scrollIntoView({ block: "nearest" }));
    new ResizeObserver(() => this.draw()).observe(this.charts[0].box);
  }

  // The view: the commits from `first` to `last`, and the `chosen` one or undefined.

  restore() {
    const ids = ["from", "to", "commit"].map((name) => address.get(name).toLowerCase());
    const places = ids.map((id) => (id ? this.find(id) : undefined));
    const [first = 0, last = this.end, chosen] = places;
    Object.assign(this, { first: Math.min(first, last), last: Math.max(first, last), chosen });
    const lacking = ids.filter((id, i) => id && places[i] === undefined);
    this.tell(lacking.map((id) => id.slice(0, 12)));
    this.draw();
  }

  tell(lacking) {
    this.notice.hidden = !lacking.length;
    this.notice.textContent = `This metric has no value at ${lacking.join(" or ")}, ` +
      "so the chart does not show what the link asked for.";
  }

  // The one commit that an id names, where either may be abbreviated; or undefined.
  find(wanted) {
    const where = (test) => this.commits.flatMap(({ id }, index) => (test(id) ? [index] : []));
    return [(id) => id === wanted, (id) => id.startsWith(wanted) || wanted.startsWith(id)]
      .map(where).find((found) => found.length === 1)?.[0];
  }

  // A zoom names both of its ends, so that it means the same once there are more commits.
  update(view) {
    Object.assign(this, view);
    this.tell([]);
    this.draw();
    const zoomed = this.first > 0 || this.last < this.end;
    address.set({
      from: zoomed && this.commits[this.first].id,
      to: zoomed && this.commits[this.last].id,
      commit: this.commits[this.chosen]?.id,
    });
  }

  // Slides the zoom along if it has to.
  choose(chosen) {
    const slide = chosen - clamp(chosen, this.first, this.last);
    this.update({ chosen, first: this.first + slide, last: this.last + slide });
  }

  installZoom(caption) {
    const starts = [50, 200, 1000].map((span) => this.commits.length - span).filter((i) => i > 0);
    this.zooms = [...starts, 0].map((first) => {
      const button = element("button", {}, first ? `Last ${this.commits.length - first}` : "All");
      button.addEventListener("click", () => this.update({ first, last: this.end }));
      return { button, first };
    });
    caption.append(element("span", { class: "zoom" }, ...this.zooms.map((zoom) => zoom.button)));
  }

  listen(chart) {
    const { box } = chart;
    const indexAt = (event) => chart.plot.indexAt(event.clientX - box.getBoundingClientRect().left);
    let press;
    const dragged = (event) => press && Math.abs(event.clientX - press.clientX) >= LEAST_DRAG &&
      indexAt(event) !== indexAt(press) && [indexAt(press), indexAt(event)].sort((a, b) => a - b);
    const leave = () => {
      press = undefined;
      this.point(undefined);
    };

    box.addEventListener("pointerdown", (event) => {
      press = event.button === 0 ? event : undefined;
      box.setPointerCapture(event.pointerId);
    });
    box.addEventListener("pointermove", (event) => this.point(indexAt(event), dragged(event)));
    box.addEventListener("pointerup", (event) => {
      const span = dragged(event);
      if (span) this.update({ first: span[0], last: span[1] });
      else if (press) this.choose(indexAt(event));
      press = undefined;
    });
    box.addEventListener("pointercancel", leave);
    box.addEventListener("pointerleave", leave);
  }

  // Whether the key is one of the chart's.
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    const at = this.chosen ?? this.last;
    const marked = this.marks.map((mark) => mark.first).sort((a, b) => a - b);
    const target = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      Home: 0,
      End: this.end,
      p: marked.filter((index) => index < (this.chosen ?? this.last + 1)).pop(),
      n: marked.find((index) => index > (this.chosen ?? this.first - 1)),
    }[event.key];
    if (event.key === "Escape") this.update({ chosen: undefined });
    else if (target !== undefined) this.choose(clamp(target, 0, this.end));
    else return false;
    event.preventDefault();
    return true;
  }

  // Drawing

  // The paired interval of each commit, laid around a line.
  bounds(values) {
    return [this.low, this.high].map((bound) =>
      values.map((value, i) => (value * (1 + bound[i])) / (1 + this.change[i])));
  }

  draw() {
    const indices = range(this.first, this.last);
    // Days if they tell the commits apart, else minutes, else ids.
    const label = [
      (index) => this.commits[index].time.slice(0, 10),
      (index) => this.commits[index].time.slice(5),
    ].find((name) => new Set(indices.map(name)).size > 9) ||
      ((index) => this.commits[index].id.slice(0, 8));
    const ticks = this.charts.map(({ lines }) => ticksFor(
      lines.flatMap(({ values }) => [values, ...this.bounds(values)])
        .flatMap((column) => column.slice(this.first, this.last + 1)),
      this.data.size));
    const left = Math.max(...ticks.map(marginFor));
    const top = 9 + LINE_HEIGHT * clamp(this.marks.length, 1, LABEL_ROWS);

    this.charts.forEach((chart, i) => {
      const { box } = chart;
      const plot = new Plot(box, indices, ticks[i], { unit: this.data.unit, label, left, top });
      Object.assign(chart, { plot, cursor: shape("g", {}) });
      this.drawMarks(plot, this.marks.filter((mark) => mark.views.includes(box.dataset.view)));
      for (const { values, gaps, style } of chart.lines)
        plot.svg.append(shape("g", { class: style }, plot.band(...this.bounds(values)),
          plot.line(values, gaps), plot.pitch > 7 && plot.dots(values)));
      plot.svg.append(chart.cursor);
    });
    for (const { button, first } of this.zooms)
      button.setAttribute("aria-pressed", first === this.first && this.last === this.end);
    this.point(undefined);
  }

  // The largest changes come first, and so get the room for their labels.
  drawMarks(plot, marks) {
    const rows = [[[0, plot.unitEnd]], []].slice(0, (plot.top - 9) / LINE_HEIGHT);
    for (const mark of marks.filter((m) => m.last >= this.first && m.first <= this.last)) {
      const [from, to] = [Math.max(mark.first, this.first), Math.min(mark.last, this.last)]
        .map(plot.x);
      const half = (CHARACTER_WIDTH * mark.text.length) / 2;
      const x = clamp((from + to) / 2, plot.unitEnd + half, plot.right - half);
      const row = rows.findIndex((used) => used.every(([a, b]) => b <= x - half || a >= x + half));
      rows[row]?.push([x - half, x + half]);
      const height = plot.bottom - plot.top;
      const y = plot.top - 6 - LINE_HEIGHT * row;
      plot.svg.append(shape("g", { class: `mark ${mark.tone}` },
        from < to ? shape("rect", { x: from, y: plot.top, width: to - from, height })
          : shape("path", { d: `M${from} ${plot.top}v${height}` }),
        row >= 0 && shape("text", { x, y, "text-anchor": "middle" }, mark.text)));
    }
  }

  // Shows where the pointer is, and any span that it is dragging out.
  point(index, span) {
    const shown = this.chosen ?? index ?? this.last;
    const visible = (i) => i >= this.first && i <= this.last;
    for (const { plot, lines, cursor } of this.charts) {
      const [y, height] = [plot.top, plot.bottom - plot.top];
      const rule = (i) => shape("path", { class: "cursor", d: `M${plot.x(i)} ${y}v${height}` });
      const dots = lines.filter(({ values }) => visible(shown) && Number.isFinite(values[shown]))
        .map(({ values, style }) =>
          shape("circle", { class: style, cx: plot.x(shown), cy: plot.y(values[shown]), r: 3.5 }));
      const [from, to] = (span || []).map(plot.x);
      const dragged = span &&
        shape("rect", { class: "dragged", x: from, y, width: to - from, height });
      cursor.replaceChildren(...[shown, index].filter(visible).map(rule), ...dots, dragged || "");
    }
    if (shown !== this.described) this.describe(shown);
  }

  describe(index) {
    const { id, time, subject, run, onlyBase } = this.commits[index];
    const [change, low, high] = [this.change[index], this.low[index], this.high[index]];
    const interval = high > low ? ` [${percent(low)}, ${percent(high)}]` : "";
    const values = this.charts[0].lines.map(({ values, name, page, style }) => {
      const text = Number.isFinite(values[index]) ? quantity(values[index], this.data) : "none";
      const figure = element("b", {}, text);
      return name ? element("span", { class: `key ${style}` }, figure, " ",
        element("a", { href: `${page}#commit=${id}` }, name)) : figure;
    });
    const marks = this.marks.filter((mark) => mark.first <= index && index <= mark.last);
    const { commitUrl } = this.data;
    this.described = index;
    this.readout.replaceChildren(
      element("div", {},
        element("code", { title: id }, commitUrl
          ? element("a", { href: commitUrl + encodeURIComponent(id) }, id.slice(0, 8))
          : id.slice(0, 8)),
        time && element("small", {}, `${time} UTC`),
        element("span", {}, subject)),
      element("div", {},
        ...values,
        Number.isFinite(change) &&
          element("span", {}, `${percent(change)}${interval} against its base`),
        run && element("a", { href: `../${run}` },
          onlyBase ? "Open the later run that had it as base" : "Open the run"),
        index < this.end &&
          element("a", { href: `../compare.html#from=${id}&to=${this.commits[this.end].id}` },
            "Compare with the latest"),
        ...marks.map((mark) => element("span", { class: `badge ${mark.tone}` }, mark.detail))));
  }
}

onLoad(() => all("figure.trend").forEach((figure) => new Trend(figure)));
