const domNode = document.getElementById("swagger");

// Swagger UI takes any media type with "json" in it for one JSON value, and JSON Lines are many.
const responseBody =
  (Body, { React }) =>
  (props) => {
    const isLines = props.contentType?.includes("ndjson");
    return React.createElement(Body, isLines ? { ...props, contentType: "text/x-lines" } : props);
  };

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.url,
  // Without this, Swagger UI sends the document's address to its makers.
  validatorUrl: null,
  deepLinking: true,
  plugins: [() => ({ wrapComponents: { responseBody } })],
});
