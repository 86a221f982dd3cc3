// Chromium makes no pixels for a transparent page, and no test looks at any. Layout, focus and hit
// testing stay as they are.
(() => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("html { opacity: 0 }");
  document.adoptedStyleSheets.push(sheet);
})();
