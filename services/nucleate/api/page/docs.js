// A sign-in link holds its token after "#", which a browser never sends. It leaves the address bar.
const token = new URLSearchParams(location.hash.slice(1)).get("token");
history.replaceState(null, "", location.pathname);

const ui = SwaggerUIBundle({
  url: "/v1/openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  onComplete: () => token && ui.preauthorizeApiKey("token", token),
});
