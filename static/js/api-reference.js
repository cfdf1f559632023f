const element = document.getElementById("reference");

SwaggerUIBundle({
  domNode: element,
  url: element.dataset.schema,
  validatorUrl: null,
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = element.dataset.csrfToken;
    return request;
  },
});
