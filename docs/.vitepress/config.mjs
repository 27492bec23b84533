// The manual as a site, for make site. Pages are plain Markdown, as a forge shows them.
import { readFileSync, readdirSync } from "node:fs";

const read = (page) => readFileSync(new URL(`../${page}`, import.meta.url), "utf8");
const isPage = (path) => path.endsWith(".md");

// The pages come in the order in which the README's manual links to them.
const manual = read("README.md").split("## Manual").at(-1);
const place = (page) => manual.indexOf(`(${page})`) + 1 || manual.length;
const pages = readdirSync(new URL("../docs", import.meta.url), { recursive: true })
  .map((name) => `docs/${name}`)
  .concat("CONTRIBUTING.md", "CHANGELOG.md")
  .filter(isPage)
  .sort((a, b) => place(a) - place(b));

function plainMarkdown(md) {
  md.core.ruler.before("normalize", "comments", (state) => {
    state.src = state.src.replace(/^<!--.*-->$/gm, "");
  });
  // Source files are not part of the site, so a link to one is left as its text.
  md.core.ruler.push("links", (state) => {
    for (const tokens of state.tokens.map((block) => block.children ?? [])) {
      tokens.forEach((open, i) => {
        if (open.type !== "link_open") return;
        const href = open.attrGet("href").replace(/(^|\/)README\.md/, "$1index.md");
        open.attrSet("href", href);
        if (/^(https?:|#|examples\/)/.test(href) || isPage(href.split("#")[0])) return;
        for (const token of [open, tokens.slice(i).find((t) => t.type === "link_close")]) token.type = "text";
      });
    }
  });
  const { fence, code_inline: code } = md.renderer.rules;
  md.renderer.rules.code_inline = (...args) => code(...args).replace("<code", "<code v-pre");
  md.renderer.rules.fence = (tokens, i, ...rest) =>
    tokens[i].info.trim() === "mermaid"
      ? `<pre class="mermaid" v-pre>${md.utils.escapeHtml(tokens[i].content)}</pre>`
      : fence(tokens, i, ...rest);
}

export default {
  title: "phax",
  description: "A build system for coding agents",
  rewrites: { "README.md": "index.md" },
  // make test checks the links.
  ignoreDeadLinks: true,
  markdown: { html: false, attrs: { disable: true }, config: plainMarkdown },
  themeConfig: {
    search: { provider: "local" },
    sidebar: [
      { text: "Overview", link: "/" },
      ...pages.map((page) => ({ text: read(page).match(/^# (.*)/m)[1].replaceAll("`", ""), link: `/${page}` })),
    ],
  },
};
