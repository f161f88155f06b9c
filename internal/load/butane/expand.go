package butane

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

// expand turns the sugar of a decoded source into what Ignition has. The maps
// and lists of the tree are the translator's own, and are changed in place.
func (t *translator) expand(tree *source.Node) *source.Node {
	for _, path := range [...]string{"storage.files.contents", "storage.files.append", "storage.luks.keyFile",
		"ignition.security.tls.certificateAuthorities", "ignition.config.merge", "ignition.config.replace"} {
		for _, resource := range mapsAt(tree, path) {
			local := resource.Get("local")
			t.expandResource(resource)
			if local != nil && strings.HasPrefix(path, "ignition.config") {
				t.Children = append(t.Children, Child{local, resource.Get("source")})
			}
		}
	}
	for _, unit := range slices.Concat(mapsAt(tree, "systemd.units"), mapsAt(tree, "systemd.units.dropins")) {
		t.expandUnit(unit)
	}
	for _, user := range mapsAt(tree, "passwd.users") {
		t.expandKeys(user)
	}
	if storage := tree.Get("storage"); storage != nil {
		t.expandTrees(storage)
		t.addMountUnits(tree)
	}
	t.expandQuadlets(tree)
	t.expandBootDevice(tree)
	t.expandGrub(tree)
	t.checkCEXKey(tree)
	if tree.Get("openshift", "fips").IsTrue() && slices.Contains(t.has, "fips-cipher") {
		addFIPSCipher(tree)
	}
	config := *tree
	config.Fields = slices.Clone(tree.Fields)
	for _, own := range sugar("Config") {
		take(&config, own.name)
	}
	return &config
}

// mapsAt returns the maps at a dotted path, or in the lists there.
func mapsAt(tree *source.Node, path string) []*source.Node {
	var maps []*source.Node
	for _, f := range fieldsAt(tree, path) {
		maps = append(maps, f.Value.Items...)
		if f.Value.Kind == source.Map {
			maps = append(maps, f.Value)
		}
	}
	return maps
}

// take removes an entry from a map, and returns its value.
func take(n *source.Node, key string) *source.Node {
	value := n.Get(key)
	n.Fields = slices.DeleteFunc(n.Fields, func(f source.Field) bool { return f.Key.Value == key })
	return value
}

func put(n *source.Node, key string, value *source.Node) { *n = *n.With(key, value) }

// push adds an item to the list at a key of a map.
func push(n *source.Node, key string, item *source.Node, at source.Span) {
	if n.Get(key) == nil {
		put(n, key, source.New(source.List, "", at))
	}
	list := n.Get(key)
	list.Items = append(list.Items, item)
}

func (t *translator) expandResource(resource *source.Node) {
	given := slices.DeleteFunc(slices.Clone(resource.Fields), func(f source.Field) bool {
		return f.Key.Value != "inline" && f.Key.Value != "local" && f.Key.Value != "source"
	})
	if len(given) > 1 {
		t.refuse(given[1].Key.Span(), "", "only one of inline, local and source may be set, and "+given[0].Key.Value+" is too", "keep one")
	}
	inline, local := take(resource, "inline"), take(resource, "local")
	switch {
	case inline != nil && template.IsWhole(inline.Value):
		*resource = *t.resource(resource, nil, inline.Span())
	case inline != nil:
		*resource = *t.resource(resource, inline.Text(), inline.Span())
	case local != nil:
		*resource = *t.resource(resource, t.readLocal(local), local.Span())
	}
}

// resource gives a resource a content. Butane always writes its compression, so that none is inherited.
func (t *translator) resource(given *source.Node, content *source.Text, at source.Span) *source.Node {
	const firstSpecWithChoice = 31
	resource := given.With("source", t.dataURL(content, at))
	if t.spec < firstSpecWithChoice || given.Get("compression").Str() != "" {
		return resource
	}
	compression := text("", at)
	if !slices.Contains(t.refuses, "compression") {
		t.Compressible[compression] = content
	}
	return resource.With("compression", compression)
}

// dataURL returns the source that stands for a content, which is unknown if that is nil.
func (t *translator) dataURL(content *source.Text, at source.Span) *source.Node {
	if content == nil {
		return unknown("data:;base64,"+base64.StdEncoding.EncodeToString([]byte(at.String())), at)
	}
	url := text("data:;base64,"+base64.StdEncoding.EncodeToString([]byte(content.Data)), at)
	t.Payloads[url] = content
	return url
}

// unknown returns a value that cannot be known, at a place where findings are still reported.
func unknown(standIn string, at source.Span) *source.Node {
	n := text(standIn, at)
	n.Unknown = true
	return n
}

func (t *translator) expandUnit(unit *source.Node) {
	key := unit.Field("contentsLocal").Key
	local := take(unit, "contentsLocal")
	switch {
	case local.Str() == "":
	case unit.Get("contents") != nil:
		t.refuse(key.Span(), "", "only one of contents and contents_local may be set", "keep one")
	default:
		put(unit, "contents", unknown("# The local file could not be read.\n", local.Span()))
		if content := t.readLocal(local); content != nil {
			put(unit, "contents", source.NewString(content, local.Span()))
		}
	}
}

func (t *translator) expandKeys(user *source.Node) {
	for _, local := range take(user, "sshAuthorizedKeysLocal").List() {
		content := t.readLocal(local)
		if content == nil {
			push(user, "sshAuthorizedKeys", unknown("# "+local.Value+" could not be read", local.Span()), local.Span())
			continue
		}
		for line := range content.Lines() {
			if key := strings.TrimSuffix(line.String(), "\r"); key != "" {
				line = line.Slice(0, len(key))
				push(user, "sshAuthorizedKeys", source.NewString(line.Decoded(source.Verbatim, key), line), local.Span())
			}
		}
	}
}

// addFIPSCipher gives each LUKS volume without a cipher the one that FIPS 140-2 allows.
func addFIPSCipher(tree *source.Node) {
	at := tree.Get("openshift", "fips").Span()
	for _, volume := range mapsAt(tree, "storage.luks") {
		if !slices.ContainsFunc(volume.Get("options").List(), isCipherOption) {
			push(volume, "options", text("--cipher", at), at)
			push(volume, "options", text("aes-cbc-essiv:sha256", at), at)
		}
	}
}

func isCipherOption(option *source.Node) bool {
	name, _, _ := strings.Cut(option.Value, "=")
	return name == "-c" || name == "--cipher"
}
