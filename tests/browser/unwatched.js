// Spares the drawing that only a person would see. Layout, focus and hit testing stay as they are.
(() => {
  const { fields, NEW_SESSION, SESSION_STATUS, IS_RUNNING } = wire;

  // Chromium makes no pixels for a transparent page, and no test looks at any.
  const transparent = new CSSStyleSheet();
  transparent.replaceSync("html { opacity: 0 }");
  document.adoptedStyleSheets.push(transparent);

  // Streamlit draws the whole page about four times while a run's messages come in. They are
  // handed over together when the run has ended, unless the test is marked as hasty.
  window.WebSocket = class extends WebSocket {
    constructor(...settings) {
      super(...settings);
      const isHasty = document.cookie.includes("hasty=true");
      const held = [];
      let isRunning = false;
      const hold = (event) => {
        if (!event.isTrusted || isHasty) return;
        event.stopImmediatePropagation();
        held.push(new MessageEvent("message", { data: event.data }));
        const message = fields(new Uint8Array(event.data));
        const status = message.get(SESSION_STATUS);
        if (message.has(NEW_SESSION)) isRunning = true;
        if (status) isRunning = fields(status).has(IS_RUNNING);
        if (!isRunning) for (const one of held.splice(0)) this.dispatchEvent(one);
      };
      this.addEventListener("message", hold, { capture: true }); // before every other listener
    }
  };
})();
