// The default theme, with Mermaid loaded on the pages that have a diagram.
import { onContentUpdated, withBase } from "vitepress";
import theme from "vitepress/theme";
import "./wide.css";

function draw() {
  if (!document.querySelector(".mermaid")) return;
  if (window.mermaid) return window.mermaid.run();
  document.head.append(Object.assign(document.createElement("script"), { src: withBase("/mermaid.min.js"), onload: draw }));
}

export default { extends: theme, setup: () => onContentUpdated(draw) };
