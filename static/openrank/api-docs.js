const domNode = document.getElementById("reference");

// Swagger UI's own layout would bring a second title and a second main landmark.
function onlyTheCalls({ React, getComponent }) {
  const part = (name) => React.createElement(getComponent(name, true));
  const parts = ["SvgAssets", "errors", "AuthorizeBtnContainer", "operations"];
  function BaseLayout({ specSelectors }) {
    const status = specSelectors.loadingStatus();
    if (status === "success") return React.createElement("div", { className: "swagger-ui" }, ...parts.map(part));
    const text = status === "failed" ? "The calls could not be loaded. Reload the page." : "Loading the calls…";
    return React.createElement("p", { role: "status" }, text);
  }
  return { components: { BaseLayout } };
}

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  plugins: [onlyTheCalls],
  defaultModelExpandDepth: 3,
  syntaxHighlight: false, // Its colours suit one theme only.
});
