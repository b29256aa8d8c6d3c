// Two commits side by side. Their values are in scripts, since a page that is opened from disk may
// load nothing else.
/* global address, all, element, numbers, onLoad, percent, quantity, readCommits */

class Comparer {
  constructor(form) {
    this.commits = readCommits();
    this.places = new Map(this.commits.map(({ id }, index) => [id, index]));
    this.scripts = form.dataset.scripts.split(" ");
    this.each = Number(form.dataset.each);
    this.loading = new Map();
    this.rows = all(".compared tbody tr");
    this.inputs = all("input", form);
    window.values = {};

    const options = form.querySelector("datalist");
    for (const { id, subject } of this.commits)
      options.prepend(element("option", { value: id.slice(0, 12) }, subject));
    form.addEventListener("input", () => this.show());
    address.follow(() => {
      const latest = this.commits.slice(-2).map(({ id }) => id);
      const [from, to] = this.inputs;
      from.value = address.get("from") || latest[0] || "";
      to.value = address.get("to") || latest.pop() || "";
      this.show();
    });
  }

  // The one commit that an input names, by its id or else by its subject; or undefined.
  read(input) {
    const text = input.value.trim().toLowerCase();
    const byId = this.commits.filter(({ id }) => id.startsWith(text) || text.startsWith(id));
    const found = byId.length ? byId
      : this.commits.filter(({ subject }) => subject?.toLowerCase().includes(text));
    const [commit] = found.length === 1 ? found : found.filter(({ id }) => id === text);
    input.nextSibling.textContent = commit ? `${commit.time} ${commit.subject || ""}`
      : found.length ? `${found.length} commits match` : "No measured commit matches";
    return commit && this.places.get(commit.id);
  }

  // From the number of each series to its value at a commit.
  async valuesAt(index) {
    const src = this.scripts[Math.floor(index / this.each)];
    if (!this.loading.has(src))
      this.loading.set(src, new Promise((onload, onerror) =>
        document.head.append(Object.assign(element("script", { src }), { onload, onerror }))));
    await this.loading.get(src);
    const list = numbers(window.values[this.commits[index].id]);
    return new Map(list.flatMap((number, i) => (i % 2 ? [] : [[number, list[i + 1]]])));
  }

  async show() {
    const ends = this.ends = this.inputs.map((input) => this.read(input));
    // Both go into the address, so that it means the same once there are more commits.
    this.inputs.forEach(({ name, value }, i) =>
      address.set({ [name]: this.commits[ends[i]]?.id ?? value }));
    const columns = ends.includes(undefined) ? [new Map(), new Map()]
      : await Promise.all(ends.map((index) => this.valuesAt(index)));
    if (ends !== this.ends) return; // the visitor has typed on
    const ranked = this.rows.map((row, series) =>
      ({ row, ...this.fill(row, ...columns.map((values) => values.get(series))) }));
    ranked.sort((a, b) => b.changed - a.changed || b.size - a.size);
    document.querySelector(".compared tbody").append(...ranked.map(({ row }) => row));
    document.dispatchEvent(new Event("rowschange"));
  }

  fill(row, from, to) {
    const difference = from === to ? 0 : (to - from) / Math.abs(from);
    const figure = (value) => (value === undefined ? "none" : quantity(value, row.dataset));
    [figure(from), figure(to), Number.isFinite(difference) ? percent(difference) : ""]
      .forEach((text, i) => row.cells[i + 1].replaceChildren(text));
    row.classList.toggle("absent", from === undefined && to === undefined);

    const [earlier, later] = [Math.min(...this.ends), Math.max(...this.ends)];
    const changes = all(".badge", row);
    for (const badge of changes)
      badge.hidden = !(this.places.get(badge.dataset.to) > earlier &&
        this.places.get(badge.dataset.from) < later && earlier < later);
    return { changed: changes.some((badge) => !badge.hidden), size: Math.abs(difference) || 0 };
  }
}

onLoad(() => all("form.choices").forEach((form) => new Comparer(form)));
