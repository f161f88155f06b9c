package assist

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bootvet/bootvet/internal/editor/workspace"
	"github.com/bootvet/bootvet/internal/load/butane"
	"github.com/bootvet/bootvet/internal/load/config"
	"github.com/bootvet/bootvet/internal/load/kustomize"
	"github.com/bootvet/bootvet/internal/node"
	"github.com/bootvet/bootvet/internal/program/systemd"
	"github.com/bootvet/bootvet/internal/text/source"
)

// Define returns where the thing is defined that is named at a place in an open file.
func Define(ctx context.Context, w *workspace.Workspace, name, text string, offset int) ([]workspace.Place, error) {
	v, err := w.View(ctx, name, text)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	if file := fileAt(v, offset); file != "" {
		return []workspace.Place{v.Top(file)}, nil
	}
	word := wordAt(text, offset)
	var places []workspace.Place
	for i, n := range v.Nodes {
		// Another machine's definition counts only if the file's own have none.
		if len(places) > 0 && i >= v.OwnNodes {
			break
		}
		for _, at := range definitionsOn(n, word) {
			if place, found := v.PlaceOf(at); found && !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	return places, nil
}

// wordEnds part a name or a path from what is around it in YAML, JSON, a unit or a script.
const wordEnds = " \t\r\n\"'`=,:;()[]{}<>|&#"

// longestWord is the longest path that Linux takes.
const longestWord = 4096

// wordAt returns the name or the path at an offset.
func wordAt(text string, offset int) string {
	from := max(offset-longestWord, 0)
	// In a quoted string these stand for blanks. Other backslashes belong to the names of units.
	around := strings.NewReplacer(`\n`, "  ", `\t`, "  ", `\r`, "  ", `\"`, "  ").Replace(text[from:min(offset+longestWord, len(text))])
	at := offset - from
	start := strings.LastIndexAny(around[:at], wordEnds) + 1
	end := at + strings.IndexAny(around[at:]+" ", wordEnds)
	return strings.TrimRight(around[start:end], `\`)
}

// definitionsOn returns where a node's configs give a path, a unit or a Quadlet.
func definitionsOn(n *node.Node, word string) (found []source.Span) {
	// A command or an optional file has its prefixes.
	if name := strings.TrimLeft(word, "-@+!"); path.IsAbs(name) {
		if entry := cmp.Or(n.Reached(path.Clean(name)), n.Entry(path.Clean(name))); entry != nil {
			return []source.Span{entry.At}
		}
		return nil
	}
	for _, service := range n.Quadlets() {
		if file := service.Files[0]; path.Base(file.Path) == word {
			return []source.Span{file.At}
		}
	}
	name := systemd.Name(word)
	if !name.Valid() {
		return nil
	}
	unit := n.Unit(name)
	if unit == nil {
		return nil
	}
	add := func(entry *config.Entry) {
		if entry != nil {
			found = append(found, entry.At)
		}
	}
	if unit.Main.Path != "" {
		add(n.OriginOf(name, unit.Main))
	}
	// Of a unit that the OS ships, the configs have only drop-ins.
	if len(found) == 0 {
		for _, dropIn := range unit.DropIns {
			add(n.Entry(dropIn.Path))
		}
	}
	return found
}

// fileAt returns the user's file that is named at an offset, or "".
func fileAt(v *workspace.View, offset int) string {
	text := source.NewFile(v.Name, v.Text)
	documents, _ := source.Parse(text)
	way := source.Descend(documents, offset-(len(v.Text)-len(text.Data)))
	written := wordAt(v.Text, offset)
	if len(way) > 0 && way[len(way)-1].Value.Is(source.String) && !strings.Contains(way[len(way)-1].Value.Value, "\n") {
		if local := localFile(v, way[len(way)-1].Value.Value, way); local != "" {
			return local
		}
		if beside := fileBeside(v, way[len(way)-1].Value.Value); beside != "" {
			return beside
		}
	}
	if len(documents) > 0 && !kustomize.IsFile(v.Name) {
		return ""
	}
	// It may follow a generator's key, or the text may not parse.
	return fileBeside(v, written)
}

// localFile returns the file that a Butane source has read for a value, wherever its files directory is.
func localFile(v *workspace.View, written string, way []source.Field) string {
	isLocal := func(f source.Field) bool {
		return f.Key != nil && (f.Key.Value == "local" || strings.HasSuffix(f.Key.Value, "_local"))
	}
	name, isInside := butane.Clean(written)
	if !isInside || !slices.ContainsFunc(way, isLocal) {
		return ""
	}
	for _, cluster := range v.Clusters {
		for _, s := range cluster.Sources {
			if !v.Has(s.File.Text.All()) {
				continue
			}
			if found := s.LocalFile(name); found != "" {
				return found
			}
		}
	}
	return ""
}

// fileBeside follows a path from the folder of the open file. A folder stands for its kustomization.
func fileBeside(v *workspace.View, written string) string {
	if written == "" || path.IsAbs(written) || !v.IsFile() {
		return ""
	}
	name := path.Join(path.Dir(v.Name), written)
	info, err := fs.Stat(v.Files, name)
	switch {
	case err != nil:
		return ""
	case info.IsDir() && kustomize.IsFile(v.Name):
		return kustomize.FileIn(v.Files, name)
	case info.Mode().IsRegular():
		return name
	}
	return ""
}
