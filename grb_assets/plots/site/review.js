// Steps through the filtered bursts, and takes verdicts. A burst's page is shown in a frame, since a browser may give
// each local file a storage of its own.
(() => {
  const element = (id) => document.getElementById(id);
  const review = element("review");
  const FIELDS = ["t_start_s", "t_end_s", "note"];
  let queue = [], place = 0, frame = null; // The queue is fixed while it is judged, even if verdicts are filtered on.
  const current = () => queue[place];

  function advise(text) {
    for (const each of document.querySelectorAll(".advice")) Object.assign(each, { textContent: text, hidden: !text });
  }

  function showState() {
    const name = list.state().get("burst");
    if (!queue.some((burst) => burst.name === name)) queue = name ? list.chosen(name) : [];
    place = queue.findIndex((burst) => burst.name === name);
    review.hidden = place < 0;
    for (const each of document.querySelectorAll("nav, main")) each.inert = !review.hidden;
    frame?.remove(); // A new frame adds nothing to the history.
    frame = null;
    if (review.hidden) {
      list.show();
    } else {
      const src = `bursts/${encodeURIComponent(name)}.html`;
      frame = review.appendChild(Object.assign(document.createElement("iframe"), { src, title: name }));
      frame.addEventListener("load", showWindow);
      element("place").textContent = `${place + 1} of ${queue.length}`;
    }
    showVerdict();
  }

  function showVerdict() {
    const count = verdicts.count();
    for (const button of document.querySelectorAll(".save")) {
      button.textContent = `Save overrides.csv${count ? ` (${count} new)` : ""}`;
      button.disabled = !LAKE.canSave;
    }
    if (review.hidden) return;
    const row = verdicts.row(current().key);
    for (const verdict of ["accept", "reject"]) element(verdict).ariaPressed = row.verdict === verdict;
    for (const field of FIELDS.map(element)) {
      if (field !== document.activeElement) field.value = row[field.id] ?? "";
    }
    element("undo").disabled = !verdicts.isEdited(current().key);
    showWindow();
  }

  function showWindow() {
    const row = verdicts.isEdited(current().key) ? verdicts.row(current().key) : {};
    frame.contentWindow.postMessage({ start_s: row.t_start_s, end_s: row.t_end_s }, "*");
  }

  function open(name, options) {
    document.activeElement.blur(); // A field that is being typed in belongs to the burst that is shown.
    list.go({ burst: name }, options);
    showState();
  }

  function step(by) {
    advise(queue[place + by] ? "" : `This is the ${by > 0 ? "last" : "first"} burst of the list.`);
    if (queue[place + by]) open(queue[place + by].name);
  }

  function judge(verdict) {
    const isTakenBack = verdicts.row(current().key).verdict === verdict;
    verdicts.set(current().key, { verdict: isTakenBack ? "" : verdict });
    if (!isTakenBack) step(1);
  }

  function setWindow(...ends) {
    // A comma may be a decimal mark or part of a thousand, so Number's refusal of it stands.
    const [start, end] = ends.map((text) => (`${text}`.trim() === "" ? undefined : Number(text)));
    if (!((start ?? 0) >= 0 && (start ?? 0) < (end ?? Infinity) && end !== Infinity)) {
      advise("The window is not set. It takes seconds, such as 400 or 2e5, and its start comes before its end.");
      return;
    }
    advise("");
    verdicts.set(current().key, { t_start_s: `${start ?? ""}`, t_end_s: `${end ?? ""}` });
  }

  function save() {
    if (!LAKE.canSave) return;
    const before = Object.keys(LAKE.overrides).length;
    advise(
      `Saved ${verdicts.save()} rows, with the ${before} that overrides.csv had when this report was written. ` +
        "Move the download into the lake's folder as overrides.csv. Then `grb run --stale` and `grb report` apply it.",
    );
  }

  const ACTIONS = {
    previous: () => step(-1),
    next: () => step(1),
    accept: () => judge("accept"),
    reject: () => judge("reject"),
    undo: () => verdicts.undo(current().key),
    close: () => open("", { asNewPage: true }),
  };
  const KEYS = {
    arrowleft: ACTIONS.previous,
    k: ACTIONS.previous,
    arrowright: ACTIONS.next,
    j: ACTIONS.next,
    a: ACTIONS.accept,
    r: ACTIONS.reject,
    u: ACTIONS.undo,
    escape: ACTIONS.close,
    w: () => element("t_start_s").focus(),
    n: () => element("note").focus(),
    s: save,
  };

  for (const [id, action] of Object.entries(ACTIONS)) element(id).addEventListener("click", action);
  for (const button of document.querySelectorAll(".save")) button.addEventListener("click", save);
  for (const id of FIELDS.slice(0, 2)) {
    element(id).addEventListener("change", () => setWindow(element("t_start_s").value, element("t_end_s").value));
  }
  element("note").addEventListener("input", ({ target }) => verdicts.set(current().key, { note: target.value.trim() }));
  element("start").addEventListener("click", () => open(list.chosen()[0].name, { asNewPage: true }));
  element("bursts").addEventListener("click", (event) => {
    if (!event.target.matches("a") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(event.target.textContent, { asNewPage: true });
  });
  addEventListener("keydown", (event) => {
    if (review.hidden || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = KEYS[event.key.toLowerCase()];
    if (event.target.matches("input")) {
      if (["Enter", "Escape"].includes(event.key)) event.target.blur();
    } else if (action) {
      event.preventDefault();
      action();
    }
  });
  addEventListener("message", ({ source, data }) => {
    if (!frame || source !== frame.contentWindow) return;
    if (data.window) setWindow(...data.window);
    else KEYS[data.key.toLowerCase()]?.();
  });
  addEventListener("verdicts", showVerdict);
  addEventListener("popstate", showState);
  showState();
})();
