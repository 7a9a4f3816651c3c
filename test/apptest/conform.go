package apptest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/tierfeed/tierfeed/internal/api"
)

// Description is the API's parsed and validated OpenAPI document, which must not be changed.
var Description = sync.OnceValues(func() (*openapi3.T, error) {
	text, err := api.OpenAPI("")
	if err != nil {
		return nil, err
	}
	document, err := openapi3.NewLoader().LoadFromData(text)
	if err != nil {
		return nil, err
	}
	return document, document.Validate(context.Background())
})

// conform checks an exchange against the description. sent is nil for a streamed body.
func conform(request *http.Request, sent []byte, response *Response) error {
	if request.Method == http.MethodHead || request.Method == http.MethodOptions {
		return nil
	}
	document, err := Description()
	if err != nil {
		return err
	}
	accepted := response.Status < http.StatusBadRequest
	route, parameters := findRoute(document, request.Method, request.URL.EscapedPath())
	if route == nil {
		if accepted && strings.HasPrefix(request.URL.Path, "/api/") {
			return errors.New("the route is not described")
		}
		return nil
	}

	ctx := context.Background()
	request = request.Clone(ctx)
	request.Body = io.NopCloser(bytes.NewReader(sent))
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: parameters, Route: route, Options: &openapi3filter.Options{
		AuthenticationFunc:    needToken,
		ExcludeRequestBody:    sent == nil,
		IncludeResponseStatus: true,
		SkipSettingDefaults:   true,
	}}
	if accepted {
		if err := openapi3filter.ValidateRequest(ctx, input); err != nil {
			return fmt.Errorf("the request was accepted, but: %w", err)
		}
	}
	return openapi3filter.ValidateResponse(ctx, &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Options: input.Options,
		Status: response.Status, Header: response.Header, Body: io.NopCloser(bytes.NewReader(response.Body)),
	})
}

func needToken(_ context.Context, input *openapi3filter.AuthenticationInput) error {
	if input.RequestValidationInput.Request.Header.Get("Authorization") == "" {
		return errors.New("it has no token")
	}
	return nil
}

// RouteOf gives the described route that a request takes, such as "GET /api/v1/comments/{id}", or "".
func RouteOf(document *openapi3.T, method, path string) string {
	if route, _ := findRoute(document, method, path); route != nil {
		return method + " " + route.Path
	}
	return ""
}

// findRoute prefers a path with no wildcard, as OpenAPI does.
func findRoute(document *openapi3.T, method, requestPath string) (route *routers.Route, parameters map[string]string) {
	segments := strings.Split(requestPath, "/")
	for path, item := range document.Paths.Map() {
		operation := item.GetOperation(method)
		found, ok := match(strings.Split(path, "/"), segments)
		if ok && operation != nil && (route == nil || len(found) < len(parameters)) {
			route = &routers.Route{Spec: document, Path: path, PathItem: item, Method: method, Operation: operation}
			parameters = found
		}
	}
	return route, parameters
}

func match(pattern, segments []string) (parameters map[string]string, ok bool) {
	if len(pattern) != len(segments) {
		return nil, false
	}
	parameters = map[string]string{}
	for i, want := range pattern {
		if name, wild := strings.CutPrefix(want, "{"); wild && segments[i] != "" {
			parameters[strings.TrimSuffix(name, "}")], _ = url.PathUnescape(segments[i])
		} else if want != segments[i] {
			return nil, false
		}
	}
	return parameters, true
}
