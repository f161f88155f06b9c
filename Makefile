.PHONY: build test lint docs dist vsix schemas components bench profile fuzz

build:
	go build -trimpath -o bin/bootvet ./cmd/bootvet

# Some tests compare bootvet with these programs, or run it in them. .ci/run installs them.
OPTIONAL = systemd-analyze systemd-tmpfiles sshd visudo chronyd logrotate shellcheck actionlint kubectl python3 bash zsh fish groff script nvim hx

# Without one of them its tests are skipped, and in CI a skipped test fails.
GOTEST = $(if $(CI),"$(CURDIR)/.ci/no-skips",go test)

test:
	@for program in $(OPTIONAL); do command -v $$program >/dev/null || echo "skipping the tests that need $$program"; done
	@python3 -c 'import jinja2' 2>/dev/null || echo "skipping the tests that need Python's jinja2"
	@[ -n "$$DEBIAN_ROOT" ] || echo "skipping the tests that need DEBIAN_ROOT: see tools/debian-root"
	$(GOTEST) -pgo=off $(TESTFLAGS) ./...
	cd tools && $(GOTEST) ./...

lint:
	@unformatted=$$(gofmt -l cmd ignition internal tools validate); if [ -n "$$unformatted" ]; then echo "not formatted: $$unformatted"; exit 1; fi
	go vet -tags apiserver,upstream ./...
	golangci-lint run ./...
	cd tools && go vet ./... && golangci-lint run ./...
	shellcheck .ci/run .ci/no-skips packaging/dist packaging/try tools/debian-root

docs:
	go test -pgo=off ./cmd/bootvet -run TestDocs -update

dist:
	packaging/dist

# Checks the types of the VS Code extension, and packages it.
vsix:
	mkdir -p dist
	cp LICENSE editors/vscode/
	cd editors/vscode && npm install --ignore-scripts --no-audit --no-fund && npm run check && npm run package -- --out ../../dist/bootvet.vsix

# Renews every generated table: see docs/tables.md. CLONES is a folder of Git clones, each named as its repository is.
CLONES ?= ../clones
clones = $(abspath $(CLONES))
.PHONY: tables

tables: schemas
schemas:
	go -C tools run ./schemagen -output ../internal/knowledge/schema/types.txt

.PHONY: install-schemas
tables: install-schemas
install-schemas:
	go -C tools run ./schemagen -installers $(clones) -output ../internal/knowledge/schema/install.txt

.PHONY: tuning-schemas
tables: tuning-schemas
tuning-schemas:
	go -C tools run ./schemagen -tuning $(clones) -output ../internal/knowledge/schema/tuning.txt

tables: components
components:
	go -C tools run ./componentgen -clones $(clones) -output ../internal/knowledge

.PHONY: runtimes
tables: modules
modules:
	go -C tools run ./modulegen -clones $(clones) -output ../internal/knowledge/stock/modules.tsv

tables: runtimes
runtimes:
	go -C tools run ./runtimegen -clones $(clones) -output ../internal/program/format

.PHONY: quadlet
tables: quadlet
quadlet:
	go -C tools run ./quadletgen -podman $(clones)/podman -output ../internal/program/quadlet

.PHONY: network
tables: network
network:
	go -C tools run ./nmgen -networkmanager $(clones)/NetworkManager -output ../internal/program/hostnet
	go -C tools run ./nmstategen -nmstate $(clones)/nmstate -output ../internal/program/hostnet/nmstate/schema.txt

tables: commands
.PHONY: commands
commands:
	go -C tools run ./cligen -podman $(clones)/podman -docker $(clones)/cli -output ../internal/program/container

tables: programs
.PHONY: programs
programs:
	go -C tools run ./toolgen -root "$(DEBIAN_ROOT)" -clones $(clones) -output ../internal/program/tool/commands.tsv

.PHONY: tuned
tables: tuned
tuned:
	go -C tools run ./tunedgen -clones $(clones) -output ../internal/program/tuned

bench:
	go test -run '^$$' -bench . ./...

# go build optimises the command by this profile. Tests leave it off, which saves compiling everything twice.
profile:
	GOGC=400 go test -trimpath -run '^$$' -bench 'Scale/clusters=500$$' -benchtime 10x -cpuprofile cmd/bootvet/default.pgo -o /dev/null ./validate

# Runs each fuzz target on one core; add -j for more. An input that fails is kept
# under testdata/fuzz, where make test runs it.
FUZZTIME ?= 2m
fuzzers := $(shell grep -r -o --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' internal validate | sed 's|/[^/]*:func |/|')
.PHONY: $(fuzzers)
fuzz: $(fuzzers)
$(fuzzers):
	go test -run '^$$' -fuzz '^$(@F)$$' -fuzztime $(FUZZTIME) -fuzzminimizetime 10x -parallel 1 ./$(@D)
