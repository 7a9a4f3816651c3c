// Package clienttest runs the TypeScript client's tests against a site of two nodes.
package clienttest

import (
	"os"
	"os/exec"
	"testing"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

func TestTypeScriptClient(t *testing.T) {
	const folder = "../../clients/js"
	if _, err := os.Stat(folder + "/node_modules"); err != nil {
		t.Fatalf("run `make client-check` first: %v", err)
	}
	database, err := testenv.NewDatabaseServer(t, testenv.Postgres).NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	site := apptest.New(t, apptest.Options{DB: database, Nodes: 2, Configure: func(config *app.Config) {
		config.Reactions = "like|down,🎉"
	}})

	npm := exec.CommandContext(t.Context(), "npm", "test")
	npm.Dir = folder
	npm.Env = append(os.Environ(), "TEST_NODES="+site.Nodes[0].URL()+" "+site.Nodes[1].URL(), "TEST_SECRET="+apptest.Secret)
	output, err := npm.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}
