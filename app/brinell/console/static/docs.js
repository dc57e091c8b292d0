/** @type {any} */ (globalThis).SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#docs",
  tryItOutEnabled: true,
  validatorUrl: null,
  syntaxHighlight: false, // It takes seconds on a window of samples.
});
