package main

import (
	"log"
	"regexp"
	"strings"

	"github.com/bootvet/bootvet/tools/internal/clone"
)

func crioTables(c clone.Clone) (keys, annotations string) {
	const repository = "cri-o/cri-o"
	releases := releasesIn(c, `(?:v|release-)(1)\.(\d+)(?:\.\d+)?`, 113)
	settings := newKeyTable("crio", releases)
	allowed := newKeyTable("crio", releases)
	for _, r := range releases {
		add := func(section, key, kind string) {
			// CRI-O fills in the first itself. The second is the open map that 1.21 alone had.
			if key != "DisallowedAnnotations" && section+"."+key != "crio.runtime.workloads.*.resources.*" {
				settings.add(r.version, section, strings.ToLower(key), kind)
			}
		}
		for _, revision := range r.revisions {
			source := newGoSource(c, revision, `github\.com/(cri-o|kubernetes-sigs)/cri-o`)
			config, found := source.typeIn("tomlConfig", "pkg/config", "server")
			if !found {
				log.Fatalf("%s of %s has no tomlConfig", revision, repository)
			}
			describer{"toml", add}.fields("", config)
			for _, name := range source.folder("pkg/annotations").values["AllAllowedAnnotations"].words() {
				allowed.add(r.version, "", name, "string")
			}
		}
	}
	return settings.text("The keys of crio.conf.", repository), allowed.text("What allowed_annotations may list.", repository)
}

var (
	tomlHeader = regexp.MustCompile(`^ {4}\[([a-z.-]+)\]\s*$`)
	tomlKey    = regexp.MustCompile(`^ {4}([a-z_]+) = `)
)

// operatorTable lists what the Machine Config Operator sets. Its file is a template, and so is read by line.
func operatorTable(c clone.Clone) string {
	const template = "templates/worker/01-worker-container-runtime/_base/files/crio.yaml"
	releases := releasesIn(c, `release-(\d)\.(\d+)`, 405)
	keys := newKeyTable("openshift", releases)
	for _, r := range releases {
		section := ""
		for line := range strings.Lines(c.Git("show", r.revisions[0]+":"+template)) {
			if header := tomlHeader.FindStringSubmatch(line); header != nil {
				section = header[1]
			}
			if key := tomlKey.FindStringSubmatch(line); key != nil {
				keys.add(r.version, section, key[1], "any")
			}
		}
	}
	return keys.text("The keys that /etc/crio/crio.conf.d/00-default sets.", "openshift/machine-config-operator")
}
