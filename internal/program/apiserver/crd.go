package apiserver

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/discovery"
	"github.com/bootvet/bootvet/internal/text/source"
)

func (v *validator) crd(root field) {
	v.code = CRD
	spec := root.get("spec")
	if v.Kind != "CustomResourceDefinition" || !v.require(spec, "add the CRD's spec") {
		return
	}
	v.crdNames(root.get("metadata"), spec)
	v.oneOf(spec.get("scope"), "Namespaced", "Cluster")
	v.distinct(spec.get("versions"), "name", map[string]bool{})
	v.storageVersion(spec.get("versions"))
	if discovery.Version(v.APIVersion) != "v1" {
		return
	}
	v.require(spec.get("scope"), "add scope: Namespaced or Cluster")
	if keep := spec.get("preserveUnknownFields"); keep.IsTrue() {
		v.refuse(keep, "cannot be true in apiextensions.k8s.io/v1",
			"put x-kubernetes-preserve-unknown-fields: true in the schema instead")
	}
	const hint = "list each version with name, served, storage and schema.openAPIV3Schema"
	if old := spec.get("version"); old.IsSet() && spec.get("versions").empty() {
		v.refuse(spec.keyOf(spec.Field("version")), "has v1beta1's version, where v1 requires versions, each with a schema", hint)
	} else {
		v.require(spec.get("versions"), hint)
	}
	for version := range spec.get("versions").items() {
		v.crdVersion(spec, version)
	}
}

func (v *validator) crdNames(metadata, spec field) {
	group, plural, name := spec.get("group"), spec.get("names").get("plural"), metadata.get("name")
	v.require(spec.get("names").get("kind"), "add the kind that the CRD defines")
	v.dnsLabel(plural)
	v.dnsLabel(spec.get("names").get("singular"))
	if !v.require(group, "add a group such as example.com") || !v.require(plural, "add the plural, in lowercase") {
		return
	}
	want := plural.Value + "." + group.Value
	switch {
	case group.Unknown || plural.Unknown:
	case !strings.Contains(group.Value, "."):
		v.refuse(group, say.Quote(group.Value)+" must be a domain with at least one dot", "write a group such as example.com")
	case name.Str() != "" && !strings.EqualFold(name.Value, want):
		v.refuse(name, say.Quote(name.Value)+` must be spec.names.plural+"."+spec.group`, "write "+say.Quote(want))
	case discovery.Version(v.APIVersion) == "v1" && isKubernetesGroup(group.Value):
		approval := metadata.get("annotations").get("api-approved.kubernetes.io")
		v.require(approval, "use a group of your own; Kubernetes' groups need that annotation")
	}
}

func isKubernetesGroup(group string) bool {
	return strings.HasSuffix("."+group, ".k8s.io") || strings.HasSuffix("."+group, ".kubernetes.io")
}

func (v *validator) storageVersion(versions field) {
	stored := 0
	for version := range versions.items() {
		if storage := version.get("storage"); storage.IsTrue() {
			stored++
		} else if storage.unknown() || storage.IsSet() && !storage.IsFalse() {
			return
		}
	}
	if len(versions.List()) > 0 && stored != 1 {
		v.refuse(versions, fmt.Sprintf("must have exactly one storage version, and has %d", stored), "set storage: true on one version")
	}
}

func (v *validator) crdVersion(spec, version field) {
	v.require(version.get("name"), "name the version")
	for column := range version.get("additionalPrinterColumns").items() {
		v.require(column.get("jsonPath"), "write jsonPath; JSONPath was v1beta1's name")
	}
	const addSchema = "add a schema to each version; " +
		"the least is openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}"
	root := version.get("schema").get("openAPIV3Schema")
	switch {
	case !root.IsSet() && spec.Get("validation").IsSet():
		v.refuse(spec.keyOf(spec.Field("validation")), "has v1beta1's validation, but in v1 "+root.path()+" is required",
			"move openAPIV3Schema under each version's schema")
	case v.require(root, addSchema):
		v.oneOf(root.get("type"), "object")
		v.structural(root)
	}
}

// structural judges a schema by the rules that v1 adds to OpenAPI's.
func (v *validator) structural(s field) {
	if !s.Is(source.Map) {
		return
	}
	if ref := s.get("$ref"); ref.IsSet() {
		v.refuse(ref, "is not supported in a CRD", "write the schema out in its place")
		return
	}
	kind, extra := s.get("type"), s.get("additionalProperties")
	if !s.Get("x-kubernetes-int-or-string").IsTrue() && !s.Get("x-kubernetes-preserve-unknown-fields").IsTrue() {
		v.require(kind, "a structural schema gives every field a type")
	}
	if types := lists.Get("schema.types"); !types.Has(kind.Str()) {
		v.oneOf(kind, slices.Collect(types.All())...)
	}
	if kind.Str() == "array" && !s.Get("items").IsSet() {
		v.require(s.get("items"), "give the schema of the array's items")
	}
	if extra.IsSet() && !extra.IsTrue() && !s.get("properties").empty() {
		v.refuse(extra, "and properties are mutually exclusive", "remove additionalProperties; unknown fields are pruned anyway")
	}
	if unique := s.get("uniqueItems"); unique.IsTrue() {
		v.refuse(unique, "cannot be true in a CRD", "use x-kubernetes-list-type: set")
	}
	if pattern := s.get("pattern"); pattern.Is(source.String) && !v.isRegexp(pattern.Value) {
		v.refuse(pattern, "is not a regular expression that Go reads", "write it without lookarounds and backreferences")
	}
	properties := s.get("properties")
	for _, entry := range properties.Entries() {
		v.structural(field{Node: entry.Value, parent: &properties, name: entry.Key.Value, key: entry.Key})
	}
	v.structural(s.get("items"))
	v.structural(extra)
}

// isRegexp parses each pattern once, since a CRD repeats that of a quantity hundreds of times.
func (v *validator) isRegexp(pattern string) bool {
	if v.patterns[pattern] {
		return true
	}
	if _, err := syntax.Parse(pattern, syntax.Perl); err != nil {
		return false
	}
	if v.patterns == nil {
		v.patterns = map[string]bool{}
	}
	v.patterns[pattern] = true
	return true
}
