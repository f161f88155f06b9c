package kube

import (
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/exception"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/program/format/check"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

func staticPod() check.Format {
	return check.Format{
		Program:  "the kubelet",
		Refusal:  "the kubelet does not start the static pod",
		Outcome:  fault.Fails,
		SkipsBOM: true,
		Read:     readStaticPod,
	}
}

func readStaticPod(r *check.Reading) {
	documents, err := source.Parse(r.Text)
	r.SyntaxError("YAML", err)
	documents = slices.DeleteFunc(documents, func(n *source.Node) bool { return !n.IsSet() })
	if err != nil || len(documents) == 0 {
		return
	}
	pod := documents[0]
	// An empty map, like an empty file, is a way to turn one of the operator's pods off.
	isEmpty := pod.Is(source.Map) && len(pod.Fields) == 0
	if isEmpty || !requirePod(r, pod) {
		return
	}
	if len(documents) > 1 {
		r.Skips(check.NoEffect, documents[1].Nearest("kind"), "this is a second YAML document in a static pod's file",
			"give each pod a file of its own")
	}
	for _, f := range schema.Check(pod, schema.Lookup("v1", "Pod"), schema.Options{}) {
		if f.Code != schema.UnknownKey || !exception.StaticPodKey.Covers(f.Meant) {
			reportSchemaFault(r, f)
		}
	}
	if len(r.Faults) == 0 {
		checkPod(r, pod)
	}
}

// requirePod reports whether an object is a v1 Pod.
func requirePod(r *check.Reading, object *source.Node) bool {
	isPod := object.Get("kind").Str() == "Pod"
	if isPod && object.Get("apiVersion").Str() == "v1" {
		return true
	}
	// Some installers keep other manifests here, for a script to apply.
	if isPod || !r.Node.Uses("kubectl", r.Path) {
		f := r.Refuses(check.BadValue, object.Nearest("kind"), "a static pod must have apiVersion v1 and kind Pod",
			"write a Pod, or apply this object through the API server")
		if !isPod {
			f.Doubt = fault.Unsure
		}
	}
	return false
}

func reportSchemaFault(r *check.Reading, f fault.Fault) {
	judge := r.Refuses
	code := check.BadValue
	switch f.Code {
	case schema.UnknownKey, schema.KeyCase, schema.RepeatedKey:
		code = check.UnknownKey
		judge = r.Skips
	case schema.MisspeltRequired:
		code = check.UnknownKey
	case schema.Missing:
		code = check.Missing
	}
	judge(code, f.At, f.Message, f.Hint).Fix = f.Fix
}

func checkPod(r *check.Reading, pod *source.Node) {
	name := pod.Get("metadata", "name").Str()
	if !label.IsDNSSubdomain(name) && !template.Holds(name) {
		r.Refuses(check.BadValue, pod.Nearest("metadata", "name"), say.Quote(name)+" is not a valid name for a pod",
			"set metadata.name, in lower-case letters, digits, hyphens and dots")
	}
	spec := pod.Get("spec")
	volumes := map[string]bool{}
	for _, volume := range spec.Get("volumes").List() {
		volumes[volume.Get("name").Str()] = true
		checkVolumeSource(r, volume)
	}
	containers := spec.Get("containers").List()
	if len(containers) == 0 {
		r.Refuses(check.Missing, pod.Nearest("spec", "containers"), "the pod has no containers", "add spec.containers")
	}
	for _, container := range slices.Concat(spec.Get("initContainers").List(), containers) {
		checkContainer(r, container, volumes)
	}
}

func checkVolumeSource(r *check.Reading, volume *source.Node) {
	for kind := range lists.Get("pod.api-volumes").All() {
		if volume.Get(kind).IsSet() {
			r.MayRefuse(check.BadValue, volume.Nearest(kind), "a static pod cannot refer to an API object such as a "+kind,
				"deliver the files to the node, and use hostPath")
		}
	}
}

func checkContainer(r *check.Reading, container *source.Node, volumes map[string]bool) {
	if strings.TrimSpace(container.Get("image").Str()) == "" {
		r.Refuses(check.Missing, container.Nearest("name"), "the container has no image", "add image")
	}
	for _, word := range slices.Concat(container.Get("command").List(), container.Get("args").List()) {
		flag, value, _ := strings.Cut(word.Str(), " ")
		if value != "" && strings.HasPrefix(flag, "--") && !strings.ContainsAny(flag, "=\n") {
			r.MayFail(check.BadValue, word.Span(), "the flag "+say.Quote(flag)+" and what follows its space are one argument",
				"the program refuses it as an unknown flag", "join them with =")
		}
	}
	for _, mount := range container.Get("volumeMounts").List() {
		name := mount.Get("name").Str()
		if !volumes[name] {
			r.Refuses(check.Missing, mount.Nearest("name"), "the volumeMount "+say.Quote(name)+" is not found in spec.volumes",
				"add the volume, or correct the name")
		}
	}
}
