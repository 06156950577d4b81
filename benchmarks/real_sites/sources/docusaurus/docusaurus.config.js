export default {
  title: "Manual",
  url: "http://127.0.0.1",
  baseUrl: "/",
  trailingSlash: true,
  onBrokenLinks: "ignore",
  markdown: { format: "detect", hooks: { onBrokenMarkdownLinks: "ignore", onBrokenMarkdownImages: "ignore" } },
  presets: [["classic", {}]],
  themeConfig: {
    navbar: { title: "Manual", items: [{ to: "/docs/features", label: "Docs" }, { to: "/blog", label: "Blog" }] },
    footer: { copyright: "Built with Docusaurus." },
  },
};
