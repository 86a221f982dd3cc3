// Runs in every page before Streamlit does, so that a test can wait for what is really pending:
// a rerun, an upload, a script that is loading, or a short timer such as a grid's debounce.
(() => {
  const { fields, RERUN_SCRIPT, IS_AUTO_RERUN, NEW_SESSION, SCRIPT_FINISHED } = wire();
  const SHORTEST_POLL_MS = 1000;
  const SHORT_TIMER_MS = 300;
  const LONGEST_TIMER_CHAIN = 4; // a timer that keeps setting itself is a clock, not pending work
  const MERGED_AFTER_MS = 1000;

  const pending = new Set();
  let events = 0;
  const begin = (work) => (pending.add(work), events++);
  const end = (work) => pending.delete(work) && events++;

  const { setTimeout: setTimer, clearTimeout: clearTimer } = window;
  let chain = 0;
  window.setTimeout = (callback, delay = 0, ...more) => {
    if (typeof callback !== "function" || delay > SHORT_TIMER_MS)
      return setTimer(callback, delay, ...more);
    const depth = chain + 1;
    const id = setTimer(() => {
      end(id);
      chain = depth;
      try {
        callback(...more);
      } finally {
        chain = 0;
      }
    }, delay);
    if (depth <= LONGEST_TIMER_CHAIN) begin(id);
    return id;
  };
  window.clearTimeout = (id) => (end(id), clearTimer(id));

  // A project's pages ask for a rerun every second or two. On a busy machine they would never be
  // quiet for long enough, so these ticks are skipped while a test waits.
  const { setInterval: repeat } = window;
  let waiters = 0;
  window.setInterval = (tick, delay, ...more) =>
    repeat(() => (waiters && delay >= SHORTEST_POLL_MS) || tick(...more), delay);

  const sendRequest = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    begin(this);
    this.addEventListener("loadend", () => end(this));
    sendRequest.call(this, body);
  };

  // Streamlit announces each script that it loads on demand with a <link>.
  const watchLinks = new MutationObserver((changes) => {
    for (const link of changes.flatMap((change) => [...change.addedNodes])) {
      if (link.rel !== "modulepreload" || performance.getEntriesByName(link.href).length) continue;
      begin(link);
      for (const type of ["load", "error"]) link.addEventListener(type, () => end(link));
    }
  });
  addEventListener("DOMContentLoaded", () => watchLinks.observe(document.head, { childList: true }));

  const runs = { asked: 0, hasStarted: true, isRunning: false, endedAt: 0 };
  window.WebSocket = class extends WebSocket {
    constructor(...settings) {
      super(...settings);
      this.addEventListener("message", ({ data }) => {
        events++;
        for (const field of fields(new Uint8Array(data)).keys()) {
          if (field === NEW_SESSION)
            Object.assign(runs, { asked: Math.max(runs.asked - 1, 0), hasStarted: true, isRunning: true });
          if (field === SCRIPT_FINISHED)
            Object.assign(runs, { isRunning: false, endedAt: performance.now() });
        }
      });
      this.addEventListener("close", () =>
        Object.assign(runs, { asked: 0, hasStarted: true, isRunning: false }),
      );
    }
    send(bytes) {
      const rerun = fields(bytes).get(RERUN_SCRIPT);
      if (rerun) {
        runs.asked++;
        // The server never answers a tick for a part of the page that it has since removed.
        if (fields(rerun).get(IS_AUTO_RERUN)) runs.endedAt = performance.now();
        else runs.hasStarted = false;
      }
      events++;
      super.send(bytes);
    }
  };

  // The server may answer two requests with one run, and does not say so. Only then does this
  // wait for a time: for a second run that may never come.
  function isAnswered() {
    if (runs.isRunning || !runs.hasStarted) return false;
    if (performance.now() - runs.endedAt > MERGED_AFTER_MS) runs.asked = 0;
    return runs.asked === 0;
  }

  function waitingFor(includingTheServer) {
    if (pending.size) return `timers or requests: ${[...pending]}`;
    if (!includingTheServer) return "";
    if (!isAnswered()) return `a rerun: ${JSON.stringify(runs)}`;
    const state = document.querySelector("[data-testid=stApp]")?.dataset.testScriptState;
    if (state !== "notRunning") return `the app, which is ${state}`;
    return document.querySelector("[data-testid=stSkeleton]") ? "an element that is loading" : "";
  }

  // Resolves when nothing is pending, and two frames have been drawn without anything new.
  async function untilQuiet(includingTheServer, timeout) {
    for (const deadline = performance.now() + timeout; performance.now() < deadline; ) {
      if (waitingFor(includingTheServer)) {
        await new Promise((resolve) => setTimer(resolve, 20));
        continue;
      }
      const before = events;
      for (let frame = 0; frame < 2; frame++) {
        await new Promise(requestAnimationFrame);
        await scheduler.postTask(() => {}, { priority: "background" }); // after all of React's work
      }
      if (events === before && !waitingFor(includingTheServer)) return "";
    }
    return waitingFor(includingTheServer) || "the page to stop changing";
  }
  window.untilQuiet = (...settings) => (waiters++, untilQuiet(...settings).finally(() => waiters--));

  // Animations cost a browser without a GPU much time, and Playwright waits for them to end.
  const still = new CSSStyleSheet();
  still.replaceSync("* { animation-name: none !important; transition-property: none !important }");
  document.adoptedStyleSheets.push(still);
})();
