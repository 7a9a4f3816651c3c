package api

import (
	_ "embed"
	"sync"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"

	"github.com/tierfeed/tierfeed/tier"
)

//go:embed openapi.yaml
var openAPISource []byte

// OpenAPI returns the API's description as JSON. An empty publicURL stands for the server
// that the description was fetched from.
func OpenAPI(publicURL string) ([]byte, error) {
	var document map[string]any
	if err := yaml.Unmarshal(openAPISource, &document); err != nil {
		return nil, err
	}
	if publicURL != "" {
		document["servers"] = []map[string]string{{"url": publicURL}}
	}
	return json.Marshal(document, json.Deterministic(true))
}

func (s *Server) openAPI() handler {
	load := sync.OnceValues(func() ([]byte, error) { return OpenAPI(s.Links.PublicURL) })
	return func(x *exchange) error {
		document, err := load()
		if err != nil {
			return err
		}
		return s.sendRead(x, tier.FromMemory, jsonType, document, false)
	}
}
