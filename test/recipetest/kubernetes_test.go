package recipetest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"go.yaml.in/yaml/v3"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// pod is the part of the manifest that must agree with the program.
type pod struct {
	GraceSeconds int `yaml:"terminationGracePeriodSeconds"`
	Security     struct {
		User  int `yaml:"runAsUser"`
		Group int `yaml:"runAsGroup"`
	} `yaml:"securityContext"`
	Containers []container
}

type container struct {
	Args    []string
	Env     []struct{ Name, Value string }
	EnvFrom []struct {
		Secret struct{ Name string } `yaml:"secretRef"`
	} `yaml:"envFrom"`
	Ports []struct {
		Name   string
		Number string `yaml:"containerPort"`
	}
	Resources struct{ Limits struct{ Memory string } }
	Startup   probe `yaml:"startupProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

func readPod(t *testing.T) pod {
	t.Helper()
	var deployment struct {
		Spec struct{ Template struct{ Spec pod } }
	}
	must(t, yaml.Unmarshal([]byte(readFile(t, "deploy/kubernetes.yaml")), &deployment))
	return deployment.Spec.Template.Spec
}

// environment returns the container's variables, with the keys of the manual's Secret set to our values.
func (c container) environment(t *testing.T, values map[string]string) map[string]string {
	t.Helper()
	command := codeBlocks(t, "docs/deployment.md", "Kubernetes")[0]
	equal(t, "the page makes the Secret that the pod reads", strings.Contains(command, "secret generic "+c.EnvFrom[0].Secret.Name+" "), true)
	variables := map[string]string{}
	for _, key := range regexp.MustCompile(`--from-literal (TIERFEED_\w+)=`).FindAllStringSubmatch(command, -1) {
		variables[key[1]] = values[key[1]]
	}
	equal(t, "the Secret", variables, values)
	for _, variable := range c.Env {
		variables[variable.Name] = variable.Value
	}
	return variables
}

// withEnvironment returns a program that runs tierfeed with these variables.
func withEnvironment(t *testing.T, variables map[string]string) testenv.Binary {
	t.Helper()
	script := "#!/bin/sh\n"
	for name, value := range variables {
		script += fmt.Sprintf("export %s=%q\n", name, value)
	}
	// Another process writes it, since a file that this one has had open can be busy while tests fork.
	dir := t.TempDir()
	shell(t, dir, `printf '%s\n' "$SCRIPT" > run && chmod +x run`, "SCRIPT="+script+`exec "`+string(binary(t))+`" "$@"`)
	return testenv.Binary(filepath.Join(dir, "run"))
}

func metric(t *testing.T, node *testenv.Node, name string) float64 {
	t.Helper()
	scraper := apptest.NewClient(t, node.URL()).WithToken(apptest.Token(t, "prometheus", auth.RoleAdmin))
	_, rest, _ := strings.Cut(string(scraper.Get("/metrics").Want(http.StatusOK).Body), "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(text, 64)
	must(t, err)
	return value
}

func TestANodeRunsAsTheKubernetesManifestExpects(t *testing.T) {
	t.Parallel()
	pod := readPod(t)
	c := pod.Containers[0]
	database := testenv.NewProxy(t, servers.Server(t, testenv.Postgres).Addr())
	variables := c.environment(t, map[string]string{
		"TIERFEED_DB":         database.Route(servers.NewDatabase(t, testenv.Postgres)),
		"TIERFEED_REDIS":      testenv.NewRedis(t).URL(),
		"TIERFEED_BLOBS":      t.TempDir(),
		"TIERFEED_JWT_SECRET": apptest.Secret,
	})
	equal(t, "the pod's user is the image's",
		strings.Contains(readFile(t, "Dockerfile"), fmt.Sprintf("\nUSER %d:%d\n", pod.Security.User, pod.Security.Group)), true)
	equal(t, "the address", variables["TIERFEED_ADDR"], net.JoinHostPort("", c.Ports[0].Number))

	// The node's --addr outranks the variable, and keeps it on loopback.
	variables["TIERFEED_DATA"] = filepath.Join(t.TempDir(), "data")
	equal(t, "the command", c.Args[0], "serve")
	node := testenv.NewNode(t, withEnvironment(t, variables), c.Args[1:]...)
	equal(t, "a variable is unknown in "+node.Logs(), strings.Contains(node.Logs(), "unknown variable"), false)
	ann := signIn(t, node.URL(), "ann")
	ann.AddImage(ann.Publish("Hello").ID)
	_, err := os.Stat(variables["TIERFEED_DATA"])
	equal(t, "the node needs no data folder, so its root can be read-only", os.IsNotExist(err), true)

	limit, err := humanize.ParseBytes(c.Resources.Limits.Memory)
	must(t, err)
	equal(t, "the memory limit", limit, 2*uint64(metric(t, node, "tierfeed_cache_budget_bytes"))+64<<20)
	equal(t, "Go's limit is below it", uint64(metric(t, node, "go_gc_gomemlimit_bytes")) < limit, true)

	awaitProbes := func(when string, want ...int) {
		t.Helper()
		eventually(t, fmt.Sprint("the startup, liveness and readiness probes get ", want, " ", when), func() bool {
			var got []int
			for _, p := range []probe{c.Startup, c.Liveness, c.Readiness} {
				equal(t, "a probe's port", p.Get.Port, c.Ports[0].Name)
				got = append(got, apptest.NewClient(t, node.URL()).Get(p.Get.Path).Status)
			}
			return slices.Equal(got, want)
		})
	}
	awaitProbes("at first", 200, 200, 200)
	database.Cut()
	awaitProbes("without the database", 200, 200, 503)
	database.Heal()
	awaitProbes("when it is back", 200, 200, 200)

	const lastRequests = 25 * time.Second
	delay, err := time.ParseDuration(variables["TIERFEED_DRAIN_DELAY"])
	must(t, err)
	equal(t, "the grace period outlasts a drain", time.Duration(pod.GraceSeconds)*time.Second > delay+lastRequests, true)
	began, stopped := time.Now(), make(chan error, 1)
	go func() { stopped <- node.Stop() }()
	awaitProbes("during the drain", 200, 200, 503)
	equal(t, "posts served during the drain", len(ann.List("feed").Items), 1)
	must(t, <-stopped)
	equal(t, "the node waited out the delay", time.Since(began) >= delay, true)
}
