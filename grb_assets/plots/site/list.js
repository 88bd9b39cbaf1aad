// Filters and sorts the table of bursts. Its whole state is in the URL.
const list = (() => {
  const LAST = `grb-assets filters ${location.pathname}`;
  const form = document.getElementById("filters");
  const body = document.querySelector("#bursts tbody");
  const headers = [...document.querySelectorAll("#bursts th")];
  const squashed = (text) => text.toLowerCase().replace(/[\s_]/g, "");
  const bursts = LAKE.bursts.map((burst, k) => {
    const element = body.rows[k];
    return { ...burst, element, note: element.querySelector(".note").textContent.trim() };
  });

  function isNamed(burst, typed) {
    const text = squashed(typed);
    // The first burst of a day is written with or without its A.
    const names = [burst.name, /\d$/.test(burst.name) ? `${burst.name}A` : ""];
    const words = [...names, burst.note, burst.shape ?? "", verdicts.row(burst.key).note ?? ""];
    return words.some((each) => squashed(each).includes(text));
  }

  function verdictsOn(burst) {
    const row = verdicts.row(burst.key);
    const found = [row.verdict, (row.t_start_s || row.t_end_s || row.flares) && "window"].filter(Boolean);
    return found.length ? found : ["none"];
  }

  const FILTERS = {
    q: isNamed,
    plateau: (burst, value) => (value === "curve" ? burst.plateau !== "no_curve" : burst.plateau === value),
    z_min: (burst, value) => burst.z !== null && burst.z >= value,
    z_max: (burst, value) => burst.z !== null && burst.z <= value,
    sample: (burst, value) => burst.samples.includes(value),
    verdict: (burst, value) => verdictsOn(burst).includes(value),
  };

  function compare(key, sign) {
    return (first, second) => {
      const [a, b] = [first[key], second[key]].map((value) => (Array.isArray(value) ? value.join() : value) ?? "");
      if (a === "" || b === "") return (a === "") - (b === ""); // Empty cells go last, whichever way the sort runs.
      return sign * (typeof a === "number" ? a - b : a.localeCompare(b));
    };
  }

  const state = () => new URLSearchParams(location.search);

  function chosen(alsoNamed) {
    const filters = [...state()].filter(([name, value]) => value && form.elements[name]);
    const passes = (burst) => filters.every(([name, value]) => FILTERS[name]?.(burst, value) ?? burst[name] === value);
    const [, minus, key] = /^(-?)(.*)/.exec(state().get("sort") ?? "name");
    const found = bursts.filter((burst) => burst.name === alsoNamed || passes(burst));
    return headers.some((header) => header.dataset.key === key) ? found.sort(compare(key, minus ? -1 : 1)) : found;
  }

  function show() {
    const shown = chosen(), sort = state().get("sort");
    const WORDS = { accept: "accepted", reject: "rejected", window: "window by eye" };
    for (const field of form.elements) {
      if (field !== document.activeElement) field.value = state().get(field.name) ?? "";
    }
    for (const header of headers) {
      header.ariaSort = { [header.dataset.key]: "ascending", [`-${header.dataset.key}`]: "descending" }[sort] ?? null;
    }
    for (const burst of shown) {
      const words = verdictsOn(burst).flatMap((each) => WORDS[each] ?? []).join(", ");
      burst.element.querySelector(".verdict").textContent = words;
    }
    body.replaceChildren(...shown.map((burst) => burst.element));
    document.getElementById("count").textContent = `${shown.length} of ${bursts.length} bursts`;
    document.getElementById("start").disabled = !shown.length;
  }

  function go(changes, { asNewPage = false } = {}) {
    const next = state();
    for (const [name, value] of Object.entries(changes)) value ? next.set(name, value) : next.delete(name);
    history[asNewPage ? "pushState" : "replaceState"](null, "", `${location.pathname}${next.size ? "?" : ""}${next}`);
    next.delete("burst");
    remembered(`${next}`);
  }

  // The other pages link here with no query, and come back to the filters that this tab last had.
  function remembered(query) {
    try {
      return query === undefined ? sessionStorage.getItem(LAST) : sessionStorage.setItem(LAST, query);
    } catch {
      return null;
    }
  }

  function filter(changes) {
    go(changes);
    show();
  }

  form.addEventListener("input", (event) => filter({ [event.target.name]: event.target.value }));
  form.addEventListener("submit", (event) => event.preventDefault());
  document.getElementById("clear").addEventListener("click", () => {
    filter(Object.fromEntries([...state().keys()].map((name) => [name, ""])));
  });
  for (const header of headers) {
    const key = header.dataset.key;
    header.addEventListener("click", () => filter({ sort: state().get("sort") === key ? `-${key}` : key }));
  }
  go(location.search ? {} : Object.fromEntries(new URLSearchParams(remembered() ?? "")));
  return { state, chosen, show, go };
})();
