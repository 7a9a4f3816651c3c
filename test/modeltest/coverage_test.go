package modeltest

import (
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// TestEveryRouteIsInATable fails for a route that is added to the API but to neither table.
func TestEveryRouteIsInATable(t *testing.T) {
	document, err := apptest.Description()
	if err != nil {
		t.Fatal(err)
	}
	// These go by their address and ignore tokens. checkFiles tries the reads, and making a scene the upload.
	requests := []string{"GET knowposts/%i/content", "GET files/key", "PUT files/key"}
	for _, r := range new(subject).routes() {
		requests = append(requests, r.request)
	}
	for _, r := range callerRoutes("1", "") {
		requests = append(requests, r.request)
	}
	tried := map[string]bool{}
	for _, request := range requests {
		request, _, _ = strings.Cut(request, "?")
		method, path, _ := strings.Cut(request, " ")
		if !strings.HasPrefix(path, "/") {
			path = "/api/v1/" + path
		}
		tried[apptest.RouteOf(document, method, path)] = true
	}
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			if !tried[method+" "+path] {
				t.Errorf("%s %s is in neither table", method, path)
			}
		}
	}
}
