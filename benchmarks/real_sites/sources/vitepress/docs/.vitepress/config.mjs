const pages = ["features", "jobs", "limits", "browser", "reading"];

export default {
  title: "Manual",
  ignoreDeadLinks: true,
  themeConfig: {
    nav: [{ text: "Guide", link: "/features" }],
    sidebar: pages.map((page) => ({ text: page, link: `/${page}` })),
  },
};
