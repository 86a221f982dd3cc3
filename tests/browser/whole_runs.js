// Hands each run to the page in one piece, unless the test is marked as hasty. A run is some 70
// messages: Streamlit would draw the page about four times as they come, and Playwright would be
// told of each. So the real socket is kept in a shared worker, which Playwright does not watch.
(() => {
  function inTheWorker({ fields, NEW_SESSION, SESSION_STATUS, IS_RUNNING }) {
    function connect(page, { url, protocols, isHasty }) {
      const socket = new WebSocket(url, protocols);
      const held = [];
      let isRunning = false;
      socket.binaryType = "arraybuffer";
      socket.onmessage = ({ type, data }) => {
        held.push({ type, data });
        const message = fields(new Uint8Array(data));
        const status = message.get(SESSION_STATUS);
        if (message.has(NEW_SESSION)) isRunning = true;
        if (status) isRunning = fields(status).has(IS_RUNNING);
        if (isHasty || !isRunning) page.postMessage(held.splice(0));
      };
      socket.onopen = socket.onerror = socket.onclose = ({ type, code, reason, wasClean }) =>
        page.postMessage([...held.splice(0), { type, code, reason, wasClean }]);
      page.onmessage = ({ data }) => (data === "close" ? socket.close() : socket.send(data));
    }
    onconnect = ({ ports: [page] }) => (page.onmessage = ({ data }) => connect(page, data));
  }

  const source = new Blob([`(${inTheWorker})((${wire})())`], { type: "text/javascript" });
  const workerUrl = URL.createObjectURL(source);

  window.WebSocket = class extends EventTarget {
    #worker = new SharedWorker(workerUrl).port;
    constructor(url, protocols) {
      super();
      this.#worker.postMessage({ url, protocols, isHasty: document.cookie.includes("hasty=true") });
      this.#worker.onmessage = ({ data: events }) => {
        for (const { type, ...more } of events)
          this.dispatchEvent(Object.assign(new Event(type), more));
      };
    }
    send(bytes) {
      this.#worker.postMessage(bytes);
    }
    close() {
      this.#worker.postMessage("close");
    }
  };
})();
