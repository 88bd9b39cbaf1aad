// In the list's frame, a burst's page hands on keys and dragged windows, and shows the window that is not yet fitted.
if (parent !== window) {
  document.documentElement.classList.add("framed");
  const LEAST_DRAG = 0.02; // Of the panel's width. Less is a click.
  const panels = () => [...document.querySelectorAll(".panel[data-from]")];
  const ends = (panel) => [Number(panel.dataset.from), Number(panel.dataset.to)];

  function shade(start_s, end_s) {
    for (const panel of panels()) {
      const [from, to] = ends(panel);
      const percent = (time_s) => Math.max(0, (100 * Math.log(time_s / from)) / Math.log(to / from));
      panel.classList.toggle("has-window", Boolean(start_s || end_s));
      panel.style.setProperty("--left", `${percent(start_s || from)}%`);
      panel.style.setProperty("--right", `${100 - percent(end_s || to)}%`);
    }
  }

  addEventListener("message", ({ source, data }) => source === parent && shade(data.start_s, data.end_s));
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey || event.altKey)) parent.postMessage({ key: event.key }, "*");
  });
  addEventListener("pointerdown", (down) => {
    const panel = down.target.closest(".panel[data-from]");
    if (!panel || down.button) return;
    const box = panel.getBoundingClientRect(), [from, to] = ends(panel);
    const share = (event) => Math.min(1, Math.max(0, (event.clientX - box.left) / box.width));
    const seconds = (event) => Number((from * (to / from) ** share(event)).toPrecision(3));
    const dragged = (event) =>
      Math.abs(share(event) - share(down)) > LEAST_DRAG && [seconds(down), seconds(event)].sort((a, b) => a - b);
    panel.setPointerCapture(down.pointerId);
    panel.onpointermove = (event) => dragged(event) && shade(...dragged(event));
    panel.onpointerup = (event) => dragged(event) && parent.postMessage({ window: dragged(event) }, "*");
    panel.onlostpointercapture = () => (panel.onpointermove = panel.onpointerup = null);
  });
}
