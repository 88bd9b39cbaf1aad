// What the user has set by eye: the rows of the lake's overrides.csv, and the edits that this browser holds.
const verdicts = (() => {
  const STORE = `grb-assets verdicts ${location.pathname}`;
  const sameRow = (a, b) => LAKE.columns.every((column) => (a[column] ?? "") === (b[column] ?? ""));
  const inLake = (key) => LAKE.overrides[key] ?? { grb: LAKE.bursts.find((burst) => burst.key === key)?.name ?? key };
  let edits = {}; // By burst: the changed `cells`, whether they are saved, and the lake's row at the time.

  // A tab with an older report knows other rows as the lake's, and would save a file without the newer ones.
  const LAST_SEEN = `${STORE} against`, seen = JSON.stringify(LAKE.overrides);
  const isOutdated = () => (stored(LAST_SEEN) ?? seen) !== seen;
  const reloadIfOutdated = () => isOutdated() && location.reload();

  // If the browser gives this page no storage, edits last until it is closed.
  function stored(key, text) {
    try {
      return text === undefined ? localStorage.getItem(key) : localStorage.setItem(key, text);
    } catch {
      onbeforeunload = (event) => void (Object.values(edits).some((edit) => !edit.isSaved) && event.preventDefault());
      return null;
    }
  }

  function change(alter) {
    if (isOutdated()) return location.reload();
    edits = JSON.parse(stored(STORE)) ?? edits; // Another tab may have judged bursts too.
    alter();
    for (const [key, edit] of Object.entries(edits)) {
      const isOvertaken = edit.isSaved && !sameRow(edit.base, inLake(key));
      if (isOvertaken || sameRow(row(key), inLake(key))) delete edits[key];
    }
    stored(STORE, JSON.stringify(edits));
    dispatchEvent(new Event("verdicts"));
  }

  const row = (key) => ({ ...inLake(key), ...edits[key]?.cells });

  function cell(text = "") {
    // A spreadsheet would run text that starts with one of these signs.
    const safe = /^[=+\-@]/.test(text) ? `'${text}` : text;
    return /^[\w.+:]*$/.test(safe) ? safe : `"${safe.replaceAll('"', '""')}"`;
  }

  function save() {
    if (isOutdated()) return location.reload();
    change(() => Object.values(edits).forEach((edit) => (edit.isSaved = true)));
    const rows = Object.keys({ ...LAKE.overrides, ...edits }).map(row);
    const filled = rows.filter((each) => LAKE.columns.slice(1).some((column) => each[column]));
    const lines = [
      ...LAKE.comments.map((comment) => `# ${comment}`),
      LAKE.columns.join(","),
      ...filled.map((each) => LAKE.columns.map((column) => cell(each[column])).join(",")),
    ];
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }));
    link.download = "overrides.csv";
    link.click();
    return filled.length;
  }

  stored(LAST_SEEN, seen);
  change(() => {});
  addEventListener("storage", reloadIfOutdated);
  addEventListener("pageshow", reloadIfOutdated);
  return {
    row,
    count: () => Object.keys(edits).length,
    save,
    isEdited: (key) => key in edits,
    set: (key, cells) => change(() => (edits[key] = { cells: { ...edits[key]?.cells, ...cells }, base: inLake(key) })),
    undo: (key) => change(() => delete edits[key]),
  };
})();
