// What the user has set by eye: the rows of the lake's overrides.csv, and the edits that this browser holds.
const verdicts = (() => {
  const STORE = `grb-assets verdicts ${location.pathname}`;
  const sameRow = (a, b) => LAKE.columns.every((column) => (a[column] ?? "") === (b[column] ?? ""));
  const inLake = (key) => LAKE.overrides[key] ?? { grb: LAKE.bursts.find((burst) => burst.key === key)?.name ?? key };
  let edits = {}; // By burst: the changed `cells`, whether they are saved, and the lake's row at the time.

  function load() {
    try {
      edits = JSON.parse(localStorage.getItem(STORE)) ?? {};
    } catch {
      // The browser gives this page no storage, so edits last until it is closed.
    }
    for (const [key, edit] of Object.entries(edits)) {
      const isOvertaken = edit.isSaved && !sameRow(edit.base, inLake(key));
      if (isOvertaken || sameRow(row(key), inLake(key))) delete edits[key];
    }
  }

  function change(alter) {
    load(); // Another tab may have judged bursts too.
    alter();
    try {
      localStorage.setItem(STORE, JSON.stringify(edits));
    } catch {
      addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
    }
    load();
    dispatchEvent(new Event("verdicts"));
  }

  const row = (key) => ({ ...inLake(key), ...edits[key]?.cells });
  const unsaved = () => Object.values(edits).filter((edit) => !edit.isSaved).length;

  function cell(text = "") {
    // A spreadsheet would run text that starts with one of these signs.
    const safe = /^[=+\-@]/.test(text) ? `'${text}` : text;
    return /^[\w.+:]*$/.test(safe) ? safe : `"${safe.replaceAll('"', '""')}"`;
  }

  function save() {
    load();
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
    change(() => Object.values(edits).forEach((edit) => (edit.isSaved = true)));
    return filled.length;
  }

  load();
  return {
    row,
    unsaved,
    save,
    isEdited: (key) => key in edits,
    set: (key, cells) => change(() => (edits[key] = { cells: { ...edits[key]?.cells, ...cells }, base: inLake(key) })),
    undo: (key) => change(() => delete edits[key]),
  };
})();
