// The action `evaluate`: the caller's own script.

// Its value as JSON, or null if that is longer than `most`.
async function runScript(source, most) {
  const json = JSON.stringify(await valueOfScript(source)) ?? "null";
  return json.length > most ? null : json.toWellFormed();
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
