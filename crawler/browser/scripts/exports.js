// What Python calls, and what a frame offers to the page around it.

Object.defineProperty(window, "__lacewing", {
  value: Object.freeze({
    forget, look, lacks, nextTimer, shownText, shows, snapshot,
    holdStill, scrollDown, scrollExtent, scrollThrough, scrollToEnd,
    hasUnseen, scrollBack, scrollToUnseen, runScript,
  }),
});
