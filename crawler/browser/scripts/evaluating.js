// The action `evaluate`: the caller's own script.

// Its value as JSON, or else why there is none.
async function runScript(source, most) {
  try {
    const json = JSON.stringify(await valueOfScript(source)) ?? "null";
    if (json.length <= most) return { json };
    return { error: `its value is over ${most.toLocaleString("en")} characters` };
  } catch (error) {
    return { error: String(error).slice(0, 200) };
  }
}

function valueOfScript(source) {
  const AsyncFunction = (async () => {}).constructor;
  // Compiled and not run: a `return` or an `await` at the top needs a function around it.
  if (compiles(() => (0, eval)(`throw null;\n${source}`))) return (0, eval)(source);
  const expression = `return (${source.replace(/;\s*$/, "")}\n)`;
  return AsyncFunction(compiles(() => AsyncFunction(expression)) ? expression : source)();
}

function compiles(attempt) {
  try {
    attempt();
  } catch (error) {
    return !(error instanceof SyntaxError);
  }
  return true;
}
