// Signed in as on the main page, if at all.
const token = sessionStorage.token ?? localStorage.token;

const ui = SwaggerUIBundle({
  url: "/v1/openapi.json",
  dom_id: "#docs",
  validatorUrl: null,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  onComplete: () => token && ui.preauthorizeApiKey("token", token),
});
