package quadlet

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/program/format/check"
)

func (u *unit) convertKube() {
	manifests := u.manifests()
	if len(manifests) == 0 {
		u.lacksRequired("Yaml")
	}
	u.runsContainers()

	c := u.podman("kube", "play", "--replace", "--service-container=true")
	if propagation := u.get("ExitCodePropagation"); propagation.Value != "" {
		c.values(propagation.after("--service-exit-code-propagation="))
	}
	c.logging()
	c.userNamespace()
	c.networks()
	for _, update := range u.words("AutoUpdate", asList) {
		prefix := "--annotation=" + autoUpdateLabel + "="
		if container, policy, isForOne := update.Cut("/"); isForOne {
			prefix, update.Word = "--annotation="+autoUpdateLabel+"/"+container.Value+"=", policy
		}
		c.values(update.after(prefix))
	}
	for _, file := range u.words("ConfigMap", asList) {
		c.option("--configmap", file.with(u.absolute(file.Word)))
	}
	c.publishedPorts()
	c.podmanArgs().values(manifests...).into("ExecStart")

	down := u.podman("kube", "down")
	down.boolOption("--force", "KubeDownForce")
	for _, manifest := range manifests {
		down.fixed(manifest.Value)
	}
	down.into("ExecStopPost")
	u.kubeDirectory(manifests)
}

// manifests returns the absolute paths that Yaml= gives.
func (u *unit) manifests() (files []value) {
	given := u.each("Yaml")
	isSeveral := len(given) > 1 || len(given) == 1 && strings.ContainsAny(given[0].Value, ` "'`)
	if !isSeveral || u.does(takesSeveralYamls) {
		files = u.words("Yaml", asList)
	} else if last := u.get("Yaml"); last.Value != "" {
		files = []value{last}
		if len(given) > 1 {
			u.suspect(check.NoEffect, given[0].key.Span(), "only the last Yaml= counts", "Quadlet drops this one",
				"put the manifests in one file"+takesSeveralYamls.upgradeHint())
		}
	}
	for i := range files {
		files[i].Word = u.absolute(files[i].Word)
	}
	return files
}

func (u *unit) kubeDirectory(manifests []value) {
	setting := u.get("SetWorkingDirectory")
	switch choice := strings.ToLower(setting.Value); {
	case choice == "":
	case choice == "unit":
		u.workBeside(u.main.Path)
	case choice != "yaml":
		u.refuse(setting.Span(), say.Quote(setting.Value)+" is not a valid value of SetWorkingDirectory= in [Kube]",
			"write yaml or unit, or set WorkingDirectory= in [Service]")
	case len(manifests) > 1:
		u.refuse(setting.Span(), "SetWorkingDirectory=yaml needs a single Yaml=",
			"write unit, or set WorkingDirectory= in [Service]").Age = fault.Varies
	case len(manifests) == 1:
		u.workBeside(manifests[0].Value)
	}
}
