package install

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/base/say"
	"github.com/bootvet/bootvet/internal/knowledge/fault"
	"github.com/bootvet/bootvet/internal/knowledge/label"
	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/load/input"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// decoder is a way in which a file of an install is read.
type decoder uint8

const (
	// forgiving reads install-config.yaml. Only some releases refuse an unknown key.
	forgiving decoder = iota
	// strict reads the installer's other files.
	strict
	// generator reads a SiteConfig, and drops an unknown key.
	generator
	// apiServer reads the other kinds on a hub, and prunes an unknown key.
	apiServer
)

// checkSchema holds a value against its type.
func (k *checker) checkSchema(v Value, t *schema.Type, by decoder, name string) {
	options := schema.Options{Partial: v.open, Path: name}
	if by != apiServer {
		options.Convert = func(n *source.Node, want schema.Form) (*source.Node, bool) {
			return nil, want == schema.String && isTakenAsText(n, by)
		}
	}
	if by == forgiving || by == strict {
		options.AnyCase, options.Strict = true, true
		options.Skip = []fault.Code{schema.KeyCase}
		options.Target = k.in.Target
	}
	for _, found := range schema.Check(v.Node, t, options) {
		k.judge(found, by)
	}
}

// isTakenAsText reports whether a decoder makes of a number or a boolean the string that is written.
// The installer's prints the value anew, so that 0x1f is "31" and yes is "true".
func isTakenAsText(n *source.Node, by decoder) bool {
	isScalar := n.Is(source.Int) || n.Is(source.Float) || n.Is(source.Bool)
	return isScalar && (by == generator || n.Value == n.Span().String())
}

// judge says what comes of a departure from a schema.
func (k *checker) judge(found fault.Fault, by decoder) {
	value := Value{Node: found.Field.Value, at: found.At}
	switch found.Code {
	case schema.UnknownKey, schema.KeyCase, schema.NotInVersion:
		k.judgeKey(found, by)
		return
	case schema.Missing:
		k.restate(found, Missing, value.keyAt()).Doubted(k.doubtOfOverlay())
		return
	case schema.MisspeltRequired:
		k.restate(found, UnknownKey, value.keyAt())
		return
	case schema.RepeatedKey:
		k.judgeRepeat(found, by)
		return
	}
	if found.Code == schema.WrongType && template.IsStringWhateverFillsIt(value.Node) {
		k.restate(found, BadValue, value).unsure()
		return
	}
	if template.In(value.Node) != template.None && value.isScalar() || template.AsString(value.Node) != nil {
		return
	}
	switch {
	case found.Code == schema.WrongType:
		k.judgeType(found, value, by)
	case found.Code != schema.NotInEnum || by == generator || by == apiServer || isEnforced(found.Subject):
		k.restate(found, BadValue, value)
	case found.Meant != "":
		k.restate(found, BadValue, value).unsure().Effect = "openshift-install refuses it, or takes the default"
	}
}

// isEnforced reports whether the installer is known to refuse other values than the choices at a path.
func isEnforced(subject string) bool {
	key, _, _ := strings.Cut(subject[strings.LastIndexByte(subject, '.')+1:], "[")
	return lists.Get("enforced-choices").Has(key) || strings.HasSuffix(subject, "loadBalancer.type")
}

// restate records a schema's fault as a refusal.
func (k *checker) restate(found fault.Fault, code fault.Code, v Value) draft {
	d := k.refuse(code, v, found.Message, found.Hint)
	d.At, d.Fix = found.At, found.Fix
	return d
}

func (k *checker) judgeKey(found fault.Fault, by decoder) {
	key := Value{at: found.At}
	isKnown := found.Code == schema.NotInVersion
	// A key that nothing explains may be newer than the tables, unless the release is one of theirs.
	mayBeNew := found.Doubt != fault.Sure && !k.in.Target.Known.Release
	if isKnown && template.IsGuessed(found.At) {
		// The template's condition is most likely on the release.
		return
	}
	if isKnown {
		found.Message += found.Where()
	}
	if by != strict {
		d := k.restate(found, UnknownKey, key)
		d.Outcome, d.Effect = fault.Unintended, "it is ignored"
		d.Reach, d.Age = found.Reach, found.Age
		// An empty map chooses the cluster's platform, and elsewhere says nothing.
		isEmpty := found.Field.Value.HoldsNothing() && !strings.HasPrefix(found.Subject, "platform.")
		isIdle := isEmpty || by != forgiving && lists.Get("hub.idle-keys").Has(found.Field.Key.Value)
		if isIdle || isKnown && !k.in.Target.Known.Release {
			d.Outcome = fault.Harmless
		}
	}
	switch {
	case by == strict:
		d := k.restate(found, UnknownKey, key).unsureIf(mayBeNew)
		d.Reach, d.Age = found.Reach, found.Age
	case by == forgiving && k.in.Target.Known.Release:
		d := k.restate(found, UnknownKey, key)
		d.Reach = new(behaviours.Get("refuses-unknown-keys").On(k.in.Target))
		d.Effect += d.Reach.Where
		// In a range of releases, those that lack the key need not be those that refuse one.
		d.unsureIf(isKnown && len(k.in.Target.Releases) > 1)
	}
}

func (k *checker) judgeRepeat(found fault.Fault, by decoder) {
	d := k.restate(found, UnknownKey, Value{at: found.At})
	switch by {
	case forgiving:
		d.on("refuses-repeated-keys")
	case apiServer:
		d.Outcome, d.Effect = fault.Unintended, "the first value is lost"
	}
	// The branches of a template that were both taken may exclude each other.
	d.unsureIf(found.At.IsRendered())
}

func (k *checker) judgeType(found fault.Fault, value Value, by decoder) {
	if opensWithHole(found.At) {
		return
	}
	d := k.restate(found, WrongType, value)
	if found.Subject == "pullSecret" && value.Node.HoldsNothing() && !k.in.IsBeingInstalled() {
		// It was blanked for Git.
		d.Doubted(fault.Unlikely)
	}
	isReprinted := by != apiServer && value.isScalar() && !value.Node.Is(source.String) && strings.HasPrefix(found.Meant, `"`)
	if !isReprinted {
		return
	}
	d.Message = found.Subject + " is read as " + value.Node.Kind.String() + ", and no longer is the text that is written"
	d.Effect = "openshift-install takes the changed value"
	d.Hint = "put it in quotes"
	d.Outcome = fault.Unintended
	if strings.Contains(found.Subject, "rootDeviceHints.") {
		d.Outcome = fault.Fails
		d.Effect = "the hint is " + say.Quote(value.Node.Value) + ", which matches no disk, and the host is not installed"
	}
}

// checkObjects holds each object that describes an install against its schema.
func (k *checker) checkObjects() {
	k.Cluster = &Cluster{}
	for _, o := range k.in.Objects {
		if !isOurs(o) && !isAgents(o) {
			continue
		}
		k.Method = methodOf(o)
		root := document(o.Root, o.Partial)
		switch {
		case isAgents(o) && !lists.Get("agent.files").Has(path.Base(o.File.InstallPath)):
			k.unread(o)
		case !isOurs(o):
		case isAgents(o):
			k.checkSchema(root, schema.Lookup("installer", o.Kind), strict, "")
		case o.Kind == siteConfig:
			k.checkSchema(root, schema.Lookup("hub", o.Kind), generator, "")
		default:
			k.checkSchema(root, schema.Lookup("hub", o.Kind), apiServer, "")
		}
	}
	k.checkSelector()
}

// unread reports a file in cluster-manifests/ that has none of the installer's names.
func (k *checker) unread(o *input.Object) {
	if o.Document > 0 || o.Wrapper != nil || o.Kind == "Kustomization" {
		return
	}
	hint := "move it to openshift/"
	if isOurs(o) {
		hint = "put it in the file that the installer reads: " + say.Or(slices.Collect(lists.Get("agent.files").All()))
	}
	isTaken := func(other *input.Object) bool {
		return other.Kind == o.Kind && isAgents(other) && lists.Get("agent.files").Has(path.Base(other.File.InstallPath))
	}
	d := k.fail(Unread, o.File.Text.Line(1), "the agent-based installer does not read "+say.Quote(o.File.InstallPath),
		"the cluster is installed without it", hint)
	// It may be an alternative to the one that is read.
	d.unsureIf(isOurs(o) && slices.ContainsFunc(k.in.Objects, isTaken))
}

// checkSelector is for the installer's demand that each NMStateConfig has just the labels that the InfraEnv selects.
func (k *checker) checkSelector() {
	i := slices.IndexFunc(k.in.Objects, func(o *input.Object) bool { return o.Kind == infraEnv && isAgents(o) })
	if i < 0 {
		return
	}
	k.Method = Agent
	selector := specOf(k.in.Objects[i]).Get("nmStateConfigLabelSelector", "matchLabels")
	for _, o := range k.in.Objects {
		if o.Kind != nmStateConfig || !isAgents(o) {
			continue
		}
		labels := document(o.Root, o.Partial).Get("metadata", "labels")
		if labels.open || selector.open || labels.Node.HasUnknown() || selector.Node.HasUnknown() {
			continue
		}
		if !labels.IsGiven() || !maps.Equal(label.SetOf(labels.Node), label.SetOf(selector.Node)) {
			k.refuse(BadValue, labels, "the labels of "+o.String()+" are not those that the InfraEnv selects",
				"give it just the labels of the InfraEnv's nmStateConfigLabelSelector.matchLabels")
		}
	}
}
