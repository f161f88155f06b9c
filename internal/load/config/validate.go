package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	ignerrors "github.com/coreos/ignition/v2/config/shared/errors"
	ignvalidate "github.com/coreos/ignition/v2/config/validate"
	vpath "github.com/coreos/vcontext/path"
	"github.com/coreos/vcontext/report"

	"github.com/bootvet/bootvet/internal/knowledge/schema"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/text/source"
)

type validator interface {
	Validate(vpath.ContextPath) report.Report
}

// spec2ReadAs is the spec 3 whose validation stands in for that of spec 2.
const spec2ReadAs target.Spec = 31

// MostPartitions bounds those of one disk, which Ignition compares in pairs. A partition table has room for 128.
const MostPartitions = 1000

// allowedInSpec2 is what spec 3 refuses and spec 2 did not.
var allowedInSpec2 = []error{
	ignerrors.ErrDuplicate, ignerrors.ErrDirtyPath, ignerrors.ErrOverwriteAndNilSource,
	ignerrors.ErrFileUsedSymlink, ignerrors.ErrDirectoryUsedSymlink, ignerrors.ErrLinkUsedSymlink,
	ignerrors.ErrPathConflictsSystemd, ignerrors.ErrNeedLabelOrNumber, ignerrors.ErrDuplicateLabels,
	ignerrors.ErrModeSpecialBits, ignerrors.ErrHardLinkSpecifiesOwner,
}

// binder fills Ignition's own types from a clean tree, and runs their
// validation on each value as it is finished. That finds what Ignition's walk
// over the whole config finds, at a fraction of the cost, and next to the node.
type binder struct {
	config *Config
	spec2  bool
	path   schema.Path
}

func validate(c *Config, spec target.Spec) {
	b := binder{config: c, spec2: spec.Major() == 2}
	if b.spec2 {
		spec = spec2ReadAs
	}
	b.bind(c.Tree, typeOf(spec), reflect.New(GoType(spec)).Elem())
}

func (b *binder) bind(n *source.Node, t *schema.Type, v reflect.Value) {
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch t.Form {
	case schema.Bool:
		v.SetBool(n.IsTrue())
	case schema.Int:
		number, _ := n.Int()
		v.SetInt(number)
	case schema.String:
		v.SetString(n.Value)
	case schema.List:
		v.Set(reflect.MakeSlice(v.Type(), len(n.Items), len(n.Items)))
		for i, item := range n.Items {
			b.path = append(b.path, schema.Item(i))
			b.bind(item, t.Elem(), v.Index(i))
			b.path = b.path[:len(b.path)-1]
		}
	default:
		b.bindFields(n, t, v)
	}
	if _, validates := v.Addr().Interface().(validator); !validates {
		return
	}
	switch v.Type().Name() {
	case "Systemd":
		// Its Validate compiles a regular expression on each call, only to warn
		// of a missing [Install], which the node rules judge with the whole node in view.
	case "Storage":
		b.collect(n, validateStorage(v))
	case "Unit", "Dropin":
		b.collect(n, validateUnit(n, v))
	default:
		b.collect(n, runValidate(v))
	}
}

func (b *binder) bindFields(n *source.Node, t *schema.Type, v reflect.Value) {
	listed := 0
	for _, f := range n.Fields {
		known := t.Key(f.Key.Value)
		if known == nil || f.Value.Unknown && known.Type.Form != schema.String {
			continue
		}
		value := f.Value
		if known.Name == "path" && len(value.Value) > longestPath {
			b.config.add(Limit(value.Span(), "this path is longer than Linux's limit of 4,095 bytes"))
		}
		if known.Name == "partitions" && len(value.Items) > MostPartitions {
			b.config.add(Limit(anchorOf(f), fmt.Sprintf("the disk is past the limit of %d partitions", MostPartitions)))
			continue
		}
		if known.Name == "source" {
			value = source.New(source.String, standIn(value), value.Span())
		}
		b.path = append(b.path, schema.Step{Key: known.Name})
		b.bind(value, known.Type, v.FieldByIndex(known.Index))
		b.path = b.path[:len(b.path)-1]
		listed += len(value.Items)
	}
	if listed > 1 && mayRepeat(n) {
		b.collect(n, ignvalidate.ValidateDups(v, vpath.ContextPath{Tag: "json"}))
	}
}

func (b *binder) collect(n *source.Node, r report.Report) {
	for _, entry := range r.Entries {
		o := b.locate(n, entry.Context.Path)
		o.reason = entry.Message
		o.fatal = entry.Kind.IsFatal()
		switch {
		case b.spec2 && slices.ContainsFunc(allowedInSpec2, o.is):
		case o.path == "ignition.version":
			// The version is read before all else.
		case o.entry.Value.Get("source") != nil && (o.is(ignerrors.ErrInvalidUrl) || o.is(ignerrors.ErrInvalidScheme)):
			// A list of resources repeats what each has said of its own source.
		case b.config.Partial && o.entry.Value == nil:
			// A patch may lack what a whole config needs.
		case !o.fatal && o.is(ignerrors.NewNoInstallSectionError(n.Get("name").Str())):
			// Another unit may pull it in, which only the node rules can see.
		case strings.HasPrefix(o.reason, badUnitPrefix):
			b.config.badUnit(o)
		default:
			b.config.object(o)
		}
	}
}

// locate follows a path of Ignition's report from n, as far as the tree goes.
func (b *binder) locate(n *source.Node, steps []any) objection {
	path := slices.Clone(b.path)
	f := source.Field{Value: n}
	at := anchorOf(f)
	for _, s := range steps {
		parent := f.Value
		f = source.Field{}
		switch s := s.(type) {
		case string:
			path = append(path, schema.Step{Key: s})
			f = parent.Field(s)
		case int:
			path = append(path, schema.Item(s))
			if s < len(parent.List()) {
				f.Value = parent.Items[s]
			}
		}
		if f.Value != nil {
			at = anchorOf(f)
		}
	}
	return objection{at: at, path: path.String(), entry: f}
}

// anchorOf returns a short span that stands for an entry.
func anchorOf(f source.Field) source.Span {
	if f.Value.Kind != source.Map && f.Value.Kind != source.List {
		return f.Value.Span()
	}
	if f.Key != nil {
		return f.Key.Span()
	}
	for _, key := range [...]string{"path", "name", "device", "label"} {
		if name := f.Value.Get(key); name != nil {
			return name.Span()
		}
	}
	if len(f.Value.Fields) > 0 {
		return f.Value.Fields[0].Key.Span()
	}
	return f.Value.Span()
}
