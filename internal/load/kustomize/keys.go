package kustomize

import (
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Malformed is a kustomization that kustomize cannot decode.
const Malformed fault.Code = "kustomize-malformed"

const (
	group = "kustomize.config.k8s.io"

	idKeys        = `group:string version:string kind:string name:string namespace:string`
	selectorType  = `{` + idKeys + ` annotationSelector:string labelSelector:string}`
	patchType     = `{path:string patch:string target:` + selectorType + ` options:{allowNameChange:bool allowKindChange:bool}}`
	imageType     = `{name:string newName:string tagSuffix:string newTag:string digest:string}`
	partType      = `{delimiter:string index:int encoding:string create:bool}`
	optionsType   = `{labels:map[string] annotations:map[string] disableNameSuffixHash:bool immutable:bool}`
	generatorKeys = `namespace:string name:string behavior:string literals:[string] files:[string] envs:[string] env:string
		options:` + optionsType
)

// kustomizationType has the keys of a kustomization. A test holds it against kustomize's own.
var kustomizationType = schema.Declare(`{
	apiVersion:string kind:string
	metadata:{name:string namespace:string labels:map[string] annotations:map[string]}
	resources:[string] bases:[string] components:[string] crds:[string] openapi:map[string]
	namePrefix:string nameSuffix:string namespace:string commonLabels:map[string] commonAnnotations:map[string]
	labels:[{pairs:map[string] includeSelectors:bool includeTemplates:bool includeVolumeClaimTemplates:bool
		fields:[{group:string version:string kind:string path:string create:bool}]}]
	patches:[` + patchType + `] patchesJson6902:[` + patchType + `] patchesStrategicMerge:[string]
	images:[` + imageType + `] imageTags:[` + imageType + `] replicas:[{name:string count:int}]
	replacements:[{path:string sourceValue:string source:{` + idKeys + ` fieldPath:string options:` + partType + `}
		targets:[{select:` + selectorType + ` reject:[` + selectorType + `] fieldPaths:[string] options:` + partType + `}]}]
	vars:[{name:string objref:{apiVersion:string ` + idKeys + `} fieldref:{fieldPath:string}}]
	sortOptions:{order:string legacySortOptions:{orderFirst:[string] orderLast:[string]}}
	configMapGenerator:[{` + generatorKeys + `}] secretGenerator:[{type:string ` + generatorKeys + `}]
	generatorOptions:` + optionsType + `
	helmGlobals:{chartHome:string configHome:string}
	helmCharts:[{name:string version:string repo:string releaseName:string namespace:string additionalValuesFiles:[string]
		valuesFile:string valuesInline:map[any] valuesMerge:string includeCRDs:bool skipHooks:bool apiVersions:[string]
		kubeVersion:string nameTemplate:string skipTests:bool debug:bool devel:bool}]
	helmChartInflationGenerator:[{chartName:string chartVersion:string chartRepoUrl:string chartHome:string chartRepoName:string
		helmBin:string helmHome:string values:string valuesLocal:map[any] valuesMerge:string releaseName:string
		releaseNamespace:string extraArgs:[string]}]
	configurations:[string] generators:[string] transformers:[string] validators:[string] buildMetadata:[string]
}`)

// checkKeys notes what kustomize refuses in a kustomization. It decodes one with encoding/json, and allows no unknown key.
func (b *builder) checkKeys(k kustomization) {
	// Flux has a kind of the same name, and people give its files kustomize's name.
	if own, _, grouped := strings.Cut(k.Get("apiVersion").Str(), "/"); k.Node == nil || grouped && own != group && k.Get("spec") != nil {
		return
	}
	options := schema.Options{AnyCase: true, Notation: schema.ByPath, Skip: []fault.Code{schema.KeyCase, schema.RepeatedKey}}
	for _, found := range schema.Check(k.Node, kustomizationType(), options) {
		f := failure(Malformed, found.At, found.Message, found.Hint)
		f.Fix, f.Doubt = found.Fix, found.Doubt
		if found.Code == schema.WrongType && found.Field.Value.Is(source.String) && strings.HasPrefix(found.Subject, "patches[") {
			f.Doubted(fault.Unsure)
			f.Effect = "kustomize build fails from version 5"
			f.Hint = "write path: before the name of the file"
		}
		b.note(f)
	}
	if kind := k.Get("kind"); kind.Str() != "" && !kind.Unknown && kind.Value != "Kustomization" && !k.isComponent() {
		hint := say.Choose(kind.Value, []string{"Kustomization", "Component"})
		b.note(failure(Malformed, kind.Span(), say.Quote(kind.Value)+" is not a kind of kustomization", hint))
	}
}
