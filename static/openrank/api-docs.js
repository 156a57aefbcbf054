const domNode = document.getElementById("reference");

// Swagger UI's own layout would bring a second title and a second main landmark.
function onlyTheCalls({ React, getComponent }) {
  const part = (name) => React.createElement(getComponent(name, true));
  const parts = ["SvgAssets", "errors", "AuthorizeBtnContainer", "operations"];
  const BaseLayout = () => React.createElement("div", { className: "swagger-ui" }, ...parts.map(part));
  return { components: { BaseLayout } };
}

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  plugins: [onlyTheCalls],
  defaultModelExpandDepth: 3,
  syntaxHighlight: false, // Its colours suit one theme only.
});
