package config

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	ignition "github.com/coreos/ignition/v2/config/v3_5"
	"github.com/coreos/ignition/v2/config/v3_5/types"
	"github.com/vincent-petithory/dataurl"
	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
	"github.com/bootvet/bootvet/internal/text/template"
)

const everySection = `{"ignition": {"version": "3.2.0",
 "config": {"merge": [{"source": "https://example.com/a", "httpHeaders": [{"name": "a", "value": "b"}]}, {"source": "s3://b/k"}]},
 "proxy": {"httpProxy": "http://p"}, "timeouts": {"httpTotal": 10},
 "security": {"tls": {"certificateAuthorities": [{"source": "data:,a"}, {"source": "data:,b"}]}}},
"passwd": {"users": [{"name": "a", "groups": ["a", "b"], "sshAuthorizedKeys": ["a", "b"]}, {"name": "b"}], "groups": [{"name": "a"}]},
"storage": {
 "disks": [{"device": "/dev/a", "partitions": [{"number": 1, "startMiB": 1, "sizeMiB": 9}, {"label": "b", "startMiB": 10}]}],
 "raid": [{"name": "a", "level": "raid1", "devices": ["/dev/a", "/dev/b"]}],
 "luks": [{"name": "a", "device": "/dev/a", "clevis": {"tang": [{"url": "http://t", "thumbprint": "a"}]}}],
 "filesystems": [{"device": "/dev/b", "format": "xfs", "label": "a", "path": "/var/a"}],
 "directories": [{"path": "/etc/c", "mode": 493, "user": {"name": "a"}}],
 "files": [{"path": "/etc/a", "overwrite": true, "contents": {"source": "data:text/plain;charset=utf-8;base64,YWI=", "compression": ""}},
  {"path": "/etc/b", "append": [{"source": "data:,a%20b"}]}],
 "links": [{"path": "/etc/d", "target": "/etc/a", "hard": true}]},
"systemd": {"units": [{"name": "a.service", "enabled": true, "contents": "[Install]\nA=b\n",
 "dropins": [{"name": "a.conf", "contents": "[Unit]\n"}, {"name": "b.conf"}]}, {"name": "b.service", "mask": true}]}}`

func load(text string) (*Loader, *Config) {
	root, err := source.ParseJSON(source.NewFile("f", text))
	if err != nil {
		return nil, nil
	}
	l := &Loader{}
	return l, l.Load(root, 0)
}

// disagreement says how bootvet's verdict on a config of spec 3.0 to 3.5 differs from Ignition's.
func disagreement(text string) string {
	_, c := load(text)
	if c == nil || c.Spec.Major() == 2 || c.Spec == NewestSpec || template.Holds(text[1:]) || !c.Root.Is(source.Map) {
		return ""
	}
	_, report, err := ignition.ParseCompatibleVersion([]byte(text))
	if c.Refused() != (err != nil) {
		return fmt.Sprintf("Ignition says %v %s, and bootvet %+v", err, report, c.Faults)
	}
	return ""
}

func TestRefusesExactlyWhatIgnitionRefuses(t *testing.T) {
	if _, c := load(everySection); len(c.Faults) > 0 {
		t.Fatalf("the sound config has %+v", c.Faults)
	}
	values := []string{`null`, `""`, `"a"`, `"b"`, `"/etc/a"`, `"/etc/d/"`, `"data:,b"`, `"data:,a b"`, `"[A"`, `1`, `1.0`, `-1`, `true`, `{}`, `[{}]`, `[null]`}
	// Ignition's parser is slow, so each value of the config meets a third of the changes, and the specs take turns.
	root, _ := source.ParseJSON(source.NewFile("f", everySection))
	turn, refused := 0, 0
	for n := range root.Walk() {
		for _, value := range values {
			turn++
			if turn%3 != 0 {
				continue
			}
			text := everySection[:n.Span().Start] + value + everySection[n.Span().End:]
			text = strings.Replace(text, "3.2.0", []string{"3.2.0", "3.3.0", "3.4.0", "3.5.0", "3.1.0"}[turn%5], 1)
			if why := disagreement(text); why != "" {
				t.Errorf("with %s for %.40s: %s", value, n.Span(), why)
			}
			if _, c := load(text); c.Refused() {
				refused++
			}
		}
	}
	if refused < 300 {
		t.Errorf("only %d of the changes were refused, so the test shows little", refused)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(everySection)
	f.Fuzz(func(t *testing.T, text string) {
		l, c := load(text)
		if c == nil {
			return
		}
		l.Merge(c, c)
		if _, _, err := ignition.ParseCompatibleVersion([]byte(text)); err != nil && !c.Refused() {
			if why := disagreement(text); why != "" {
				t.Fatal(why)
			}
		}
	})
}

// checkDataURL compares with Ignition, which parses the URL and then decodes it.
func checkDataURL(t interface{ Fatalf(string, ...any) }, text string) {
	got, fault := decodeDataURL(source.NewFile("f", text))
	want, err := dataurl.DecodeString(text)
	if err == nil {
		_, err = url.Parse(text)
	}
	if (fault != nil) != (err != nil) || err == nil && got.Data != string(want.Data) {
		t.Fatalf("%q gives %v, %v where Ignition gives %v", text, got, fault, err)
	}
}

func TestDataURLsDecodeAsInIgnition(t *testing.T) {
	pieces := []string{",", ";base64,", "text/plain", ";a=b", `;a="b,c"`, "YWI=", "YQ==", "YWJj", "%20", "%2", "?", "#", "+", " ", "\n", "é", strings.Repeat("A", 4092)}
	property.Check(t, func(t *rapid.T) {
		checkDataURL(t, "data:"+strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "pieces"), ""))
	})
}

func FuzzDataURL(f *testing.F) {
	f.Add(",a%20b?c")
	f.Add(`text/plain;a="b";base64,YWI=`)
	f.Fuzz(func(t *testing.T, rest string) { checkDataURL(t, "data:"+rest) })
}

func TestMergesAsIgnitionDoes(t *testing.T) {
	fragments := []string{
		`"storage": {"files": [{"path": "/a", "mode": 384, "contents": {"source": "data:,1", "compression": ""}}, {"path": "/b"}]}`,
		`"storage": {"files": [{"path": "/a", "contents": {"source": "data:,2"}, "append": [{"source": "data:,3"}]}]}`,
		`"storage": {"links": [{"path": "/a", "target": "/b"}], "directories": [{"path": "/b", "user": {"id": 1}}]}`,
		`"storage": {"files": [{"path": "/c", "contents": {"source": "http://a", "httpHeaders": [{"name": "a", "value": "1"}]}}]}`,
		`"storage": {"disks": [{"device": "/a", "partitions": [{"number": 1, "label": "a"}, {"label": "b", "sizeMiB": 1}]}]}`,
		`"storage": {"disks": [{"device": "/a", "partitions": [{"label": "b", "startMiB": 5}]}], "filesystems": [{"device": "/b", "format": "xfs", "options": ["-f"]}]}`,
		`"systemd": {"units": [{"name": "a.service", "enabled": true, "dropins": [{"name": "a.conf", "contents": "[A]"}]}]}`,
		`"systemd": {"units": [{"name": "b.service"}, {"name": "a.service", "contents": "[B]", "dropins": [{"name": "b.conf"}, {"name": "a.conf"}]}]}`,
		`"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["a", "b"]}]}, "kernelArguments": {"shouldExist": ["a", "b"]}`,
		`"passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["c", "a"]}]}, "kernelArguments": {"shouldNotExist": ["a"]}`,
	}
	property.Check(t, func(t *rapid.T) {
		var want types.Config
		var trees []*source.Node
		for _, fragment := range rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 6).Draw(t, "configs") {
			text := `{"ignition": {"version": "3.5.0"}, ` + fragment + `}`
			parsed, _, err := ignition.Parse([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			_, c := load(text)
			want, trees = ignition.Merge(want, parsed), append(trees, c.Tree)
		}
		var got types.Config
		if err := json.Unmarshal(MergeTrees(trees).AppendJSON(nil), &got); err != nil {
			t.Fatal(err)
		}
		gotJSON, _ := json.Marshal(got)
		wantJSON, _ := json.Marshal(want)
		if !slices.Equal(gotJSON, wantJSON) {
			t.Fatalf("got  %s\nwant %s", gotJSON, wantJSON)
		}
	})
}

const spec2Sample = `{"ignition": {"version": "2.2.0", "config": {"append": [{"source": "https://example.com/a"}]}},
"storage": {"filesystems": [{"name": "oem", "mount": {"device": "/dev/a", "format": "ext4", "create": {"force": true}}}],
 "files": [{"filesystem": "root", "path": "/etc/a", "contents": {"source": "data:,old"}},
  {"filesystem": "root", "path": "/etc/a", "mode": 384, "contents": {"source": "data:,new"}},
  {"filesystem": "root", "path": "/etc/a", "append": true, "contents": {"source": "data:,er"}},
  {"filesystem": "root", "path": "/etc//empty"},
  {"filesystem": "oem", "path": "/grub.cfg"}]},
"networkd": {"units": [{"name": "a.network", "contents": "[Match]"}]},
"passwd": {"users": [{"name": "a", "create": {"uid": 5}}]},
"systemd": {"units": [{"name": "a.service", "enable": true, "contents": "[Install]\nWantedBy=a.target"}]}}`

func TestSpec2GivesTheSameModel(t *testing.T) {
	l, c := load(spec2Sample)
	merged := l.Merge(c)
	got := map[string]string{}
	for _, entry := range merged.Entries {
		got[entry.Path] = fmt.Sprintf("%o %s", entry.Mode, entry.Text.Data)
	}
	want := map[string]string{
		"/etc/a": "600 newer", "/etc/empty": "644 ", "/etc/systemd/network/a.network": "644 [Match]",
		"/etc/systemd/system/a.service": "644 [Install]\nWantedBy=a.target",
	}
	if !reflect.DeepEqual(got, want) || len(c.Faults) > 0 || merged.Whole {
		t.Errorf("got %q with %+v, whole %v", got, c.Faults, merged.Whole)
	}
	rest := string(merged.Tree.AppendJSON(nil))
	for _, part := range []string{`"enabled":true`, `{"name":"a","uid":5}`, `"wipeFilesystem":true`} {
		if !strings.Contains(rest, part) {
			t.Errorf("%s lacks %s", rest, part)
		}
	}
}

func FuzzSpec2(f *testing.F) {
	f.Add(spec2Sample)
	f.Fuzz(func(t *testing.T, text string) {
		if l, c := load(text); c != nil {
			for _, entry := range l.Merge(c).Entries {
				if entry.At.File() != "f" {
					t.Fatalf("%s has lost its origin", entry.Path)
				}
			}
		}
	})
}
