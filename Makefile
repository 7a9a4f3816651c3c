GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
S3_SERVER     := github.com/versity/versitygw/cmd/versitygw@v1.8.0

MODULES := . tier $(patsubst %/go.mod,%,$(shell find bench examples -name go.mod 2>/dev/null))
UI      := internal/web/ui
CLIENT  := clients/js

DURATION  ?= 20m
VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)

# Runs a command in every Go module, and stops at the first failure.
each_module = set -e; for module in $(MODULES); do (cd $$module && $(1)); done

.PHONY: help build test lint pin tools web web-check client-check bench bench-tier profile soak cluster dist
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' Makefile

build: ## Build bin/tierfeed
	CGO_ENABLED=0 go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/tierfeed

# With the profile, every package would be compiled once more for cmd/tierfeed alone.
test lint: export GOFLAGS := $(shell go env GOFLAGS) -pgo=off

# From an empty build cache, the compiler and the linter spend much of their time collecting garbage.
test lint tools: export GOGC := 400
test lint tools: export GOMEMLIMIT := 2GiB
DEFAULT_GC := -exec 'env -u GOGC -u GOMEMLIMIT'

# SQLite's translated C shares no Go memory, and is several times slower under the race detector.
# The browser's generated protocol is as slow to compile under it.
UNWATCHED := -gcflags=modernc.org/sqlite/lib=-race=false -gcflags=github.com/chromedp/cdproto/...=-race=false

# The linter compiles every package, and with these flags the tests need not do it again.
test: LINT_BUILD := -race $(UNWATCHED)
test: tools lint client-check web-check ## Install what is missing, lint, and run every test
	scripts/pin-tier --check
	$(call each_module,go test -race $(UNWATCHED) $(DEFAULT_GC) -vet=off -count=1 -timeout 30m ./...)

pin: ## Make go.mod require the last commit that changed tier/
	scripts/pin-tier

lint: ## Run golangci-lint, which includes go vet
	@scripts/go-tool $(GOLANGCI_LINT)
	$(call each_module,GOFLAGS="$$GOFLAGS $(LINT_BUILD)" "$(CURDIR)/bin/golangci-lint" run ./...)

tools: ## Install the servers and the browser that the tests start
	@scripts/system-tools cc redis mysql postgres pgbouncer nginx curl chromium exiftool webp
	@scripts/go-tool $(S3_SERVER)

web: $(UI)/node_modules/.package-lock.json $(CLIENT)/node_modules/.package-lock.json ## Rebuild the client's types and the web page's bundle, which are committed
	cd $(CLIENT) && npm run generate
	cd $(UI) && npm run build

web-check: $(UI)/node_modules/.package-lock.json ## Lint and type-check the web page; check that its bundle is current
	cd $(UI) && npm run check

client-check: $(CLIENT)/node_modules/.package-lock.json ## Lint and type-check the TypeScript client; check that its types are current
	cd $(CLIENT) && npm run check

%/node_modules/.package-lock.json: %/package.json %/package-lock.json
	@command -v npm >/dev/null || { echo 'npm is missing: install Node.js 20 or later.' >&2; exit 1; }
	cd $* && npm ci --no-audit --no-fund

bench: ## Compare tierfeed with its baselines (ARGS=-h for options)
	@scripts/system-tools nginx nchan redis mysql postgres
	go run ./bench $(ARGS)

bench-tier: ## Compare the tier library with other Go caches
	@scripts/system-tools redis postgres
	cd bench/cachecompare && go run . $(ARGS)

profile: ## Record the profiles by which the compiler optimises tierfeed and the benchmark's floor
	@scripts/system-tools nginx
	GOFLAGS='-trimpath -pgo=off' go run ./bench -only 'hot/(signed-in|live)|mix/.*sqlite|writes/mixed/sqlite' -posts 100000 -rounds 1 -seconds 5 -profile .tools/bench/pgo
	cd .tools/bench && go tool pprof -proto -output "$(CURDIR)/cmd/tierfeed/default.pgo" tierfeed pgo/tierfeed/*.prof
	cd .tools/bench && go tool pprof -proto -output "$(CURDIR)/bench/floor/serve/default.pgo" floor pgo/floor/*.prof

soak: ## Run the fault test for DURATION
	@scripts/system-tools redis mysql postgres
	go test ./test/faulttest -count=1 -run TestSoak -timeout 0 -v -soak $(DURATION) $(ARGS)

cluster: ## Run three nodes, PostgreSQL and Redis until Ctrl-C
	@scripts/system-tools redis postgres
	go run ./test/testenv/cluster

dist: ## Build archives, Debian packages and checksums in dist/
	@scripts/system-tools dpkg zip
	scripts/dist '$(VERSION)' $(PLATFORMS)
