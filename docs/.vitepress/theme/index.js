// The default theme, with Mermaid loaded on the pages that have a diagram.
import { onContentUpdated, withBase } from "vitepress";
import theme from "vitepress/theme";

let drawn;

async function load() {
  await new Promise((onload) =>
    document.head.append(Object.assign(document.createElement("script"), { src: withBase("/mermaid.min.js"), onload })),
  );
  // By default a diagram's id is the time, which two can share.
  window.mermaid.initialize({ startOnLoad: false, deterministicIds: true });
}

function draw() {
  if (document.querySelector(".mermaid")) drawn = (drawn ?? load()).then(() => window.mermaid.run());
}

export default { extends: theme, setup: () => onContentUpdated(draw) };
