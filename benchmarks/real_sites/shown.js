// What Chromium shows in a page's content area. It shares no code with Lacewing's own snapshot.
([content, controls]) => {
  if (controls) for (const one of document.querySelectorAll(controls)) one.style.display = "none";
  const areas = [...document.querySelectorAll(content)].filter(
    (area) => !area.parentElement.closest(content),
  );
  const all = (selector) =>
    areas
      .flatMap((area) => [area, ...area.querySelectorAll(selector)])
      .filter((one) => one.matches(selector) && one.checkVisibility({ visibilityProperty: true }));
  // A list's `innerText` has all its options, though it shows only the chosen ones.
  for (const option of all("select").flatMap((list) => [...list.options])) {
    if (!option.selected) option.remove();
  }
  // Text for screen readers is clipped to a pixel.
  for (const one of all("*")) {
    const { width, height } = one.getBoundingClientRect();
    const { overflow, clip } = getComputedStyle(one);
    const isClipped = clip !== "auto" || (width <= 1 && height <= 1 && overflow === "hidden");
    if (isClipped) one.style.display = "none";
  }
  const texts = (selector) => all(selector).map((one) => one.innerText);
  const fields = all("textarea, input:is([type=text], [type=email], [type=number], [type=url])");
  return {
    text: [...areas.map((area) => area.innerText), ...fields.map((one) => one.value)].join("\n"),
    headings: texts("h1, h2, h3, h4, h5, h6"),
    code: texts("pre"),
    cells: texts(":is(td, th):not(:has(td, pre))"),
  };
};
