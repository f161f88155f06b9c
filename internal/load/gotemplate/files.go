package gotemplate

import (
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bootvet/bootvet/internal/text/render"
)

// callFiles evaluates a method of .Files, or of what its Glob gave. The output of either is the chart's folder.
func (e *evaluator) callFiles(of *value, method string, arguments []*value) *value {
	switch {
	case method == "AsConfig" && of.fields != nil:
		return e.text(e.toYAML(&value{kind: dict, fields: of.fields, at: e.at}, "").TrimRight("\n"))
	case len(arguments) != 1 || !arguments[0].isKnown():
	case method == "Get", method == "GetBytes":
		return e.contentOf(of.String(), arguments[0].String())
	case method == "Glob":
		return e.glob(of, arguments[0].String())
	case method == "Lines":
		if content := e.contentOf(of.String(), arguments[0].String()); content.kind == text {
			whole := e.text(content.output.Slice(0, len(strings.TrimSuffix(content.String(), "\n"))))
			return e.rewrite("splitList", []*value{e.textAt("\n", e.at), whole})
		}
	}
	return e.unknown(callName(".Files."+method, arguments))
}

// contentOf returns a file of a chart. One that is not there is unknown, since a build may add it.
func (e *evaluator) contentOf(folder, name string) *value {
	e.spend(lookupSize)
	if fs.ValidPath(name) && !strings.HasPrefix(name, TemplatesFolder+"/") {
		if content := e.chart.Read(path.Join(folder, name)); content != nil {
			return e.text(render.Copy(content.All()))
		}
	}
	missing := e.unknown(render.Shorten(".Files " + name))
	missing.absent = true
	return missing
}

// lookupSize is what a look at the file system counts for.
const lookupSize = 1 << 10

func (e *evaluator) glob(of *value, pattern string) *value {
	found := &value{kind: files, output: of.output, fields: map[string]field{}, at: e.at}
	// Helm's ** also matches within a name, as in files/**.conf.
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "**", "**/*"), "**/*/", "**/")
	folder := of.String()
	for _, name := range e.chart.filesIn(folder) {
		e.spend(lookupSize)
		name = strings.TrimPrefix(name, folder+"/")
		top, _, _ := strings.Cut(name, "/")
		isOwn := top == TemplatesFolder || top == ChartsFolder || name == ChartFile || name == ValuesFile
		if matches, _ := doublestar.Match(pattern, name); matches && !isOwn {
			e.put(found, name, e.contentOf(folder, name))
		}
	}
	return found
}
