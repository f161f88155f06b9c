package quadlet

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// This file makes up folders of Quadlet files, most of them sound and some with a mistake.

// samples are values for the keys that Quadlet looks into. Any other key gets one of anyValues.
var samples = map[string][]string{
	"Image":               {"quay.io/example/app:1", "app", `"quay.io/example/app"`, "base.image", "made.build", "none.image", ""},
	"ImageTag":            {"localhost/app", "localhost/app:2", ""},
	"Network":             {"host", "net.network", "net.network:ip=10.0.0.5", "none.network", "db.container", "db.container:a", "x.pod", ""},
	"Volume":              {"/a:/b:ro,Z", "./a:/b", "../a b:/b", "data.volume:/d", "none.volume:/d", "/only", ":/b:ro", "%h/a:/b", "net.network:/n"},
	"Pod":                 {"group.pod", `"group.pod"`, "group", "none.pod", ""},
	"PublishPort":         {"80:80", "127.0.0.1:53:53/udp", "[::1]:80:80", "${PORT}:80", "http"},
	"ExposeHostPort":      {"80", "50-59/udp", "http", "80/sctp"},
	"Environment":         {"A=1 B=2", `"A=two words"`, "A=two words", "B", `C='x "y"'`, `D=a\nb`, `E=\d`, `F="" G=1`, ""},
	"Exec":                {"serve --port 80", `sh -c "echo 'a b' \"c\""`, `a "" b`, `a \q`, `a "open`, `\x41\u00e9\101\s`, "a \\\n  b", "a\\\n\n# c\n  b", ""},
	"Yaml":                {"app.yaml", "/srv/app.yaml", "%h/app.yaml", "a.yaml b.yaml", `"a b.yaml"`, ""},
	"File":                {"Containerfile", "/srv/Containerfile", "https://example.com/Containerfile", "%h/Containerfile", ""},
	"SetWorkingDirectory": {"unit", "yaml", "File", "/srv", "context", "https://example.com/a.git", ""},
	"RemapUsers":          {"auto", "manual", "keep-id", "other", ""},
	"RemapUid":            {"0:1000:1", "1 2"},
	"Driver":              {"image", "local", ""},
	"Type":                {"bind", "tmpfs", ""},
	"User":                {"1000", "app", "0x10", "010", ""},
	"Notify":              {"true", "healthy", "no"},
	"AutoUpdate":          {"local", "web/local"},
	"AddDevice":           {"/dev/fuse", "-/dev/null", "/dev/a:/dev/b /dev/c"},
	"ServiceName":         {"other", "site"},
	"ContainerName":       {"app", "%N-1", "%i", ""},
	"HealthCmd":           {"curl -f localhost || exit 1", `test "a" = "b"`, `"true"`},
	"Tmpfs":               {"/tmp", "/tmp:rw,size=1M", "/a:b:c"},
	"Mount": {
		"type=bind,src=/a,dst=/b", "type=volume,source=data.volume,dst=/b", "dst=/b,type=bind,source=./a", "type=tmpfs,dst=/t",
		"type=image,source=base.image,dst=/i", "source=data.volume,dst=/b", `'type=bind,"src=/a,b",dst=/b'`, "type=bind,src,dst=/b",
	},
}

var anyValues = []string{"a", "true", "no", "1", "two words", `"quoted"`, `it's`, "A=b", "CAP_X cap_y", `a\\b`, "é", `"open`, ""}

var copiedLines = []string{
	"[Unit]\nDescription=An app", "[Unit]\nAfter=db.container other.service\nAfter=a.service", "[Unit]\nRequires=none.container",
	"[Unit]\nWants=net.network", "[Service]\nType=oneshot", `[Service]` + "\n" + `Type="notify"`, "[Service]\nType=simple",
	"[Service]\nKillMode=process", "[Service]\nKillMode=control-group", "[Service]\nRestart=always", "[Service]\nEnvironment=A=1",
	"[Service]\nWorkingDirectory=/srv", "[Service]\nSyslogIdentifier=app\nRemainAfterExit=no", "[Service]\nExecStartPre=/bin/true \\ \n a",
	"[Install]\nWantedBy=default.target", "[Quadlet]\nDefaultDependencies=false", "[Quadlet]\nColour=blue", "[X-Notes]\nA=1", "[Other]\nA=1",
}

var oddLines = []string{"# comment", "; comment", "", "  ", "X-Owner=me", "image=a", "stray", "[Broken", "=a", "[Unit] # c"}

var required = map[string][]string{
	"Container": {"Image"}, "Image": {"Image"}, "Kube": {"Yaml"}, "Build": {"ImageTag", "File"}, "Artifact": {"Artifact"},
}

// neighbours are the files that samples name.
var neighbours = txtar.Parse([]byte(`
-- base.image --
[Image]
Image=quay.io/example/base
-- made.build --
[Build]
ImageTag=localhost/made
SetWorkingDirectory=unit
-- net.network --
[Network]
NetworkName=back
-- data.volume --
[Volume]
-- db.container --
[Container]
Image=quay.io/example/db
-- group.pod --
[Pod]
`)).Files

type inventor struct{ *rand.Rand }

func (in inventor) pick(choices []string) string { return choices[in.IntN(len(choices))] }

func (in inventor) setting(key string) string {
	values := samples[key]
	if values == nil {
		values = anyValues
	}
	return key + in.pick([]string{"=", "=", "=", " = "}) + in.pick(values)
}

func (in inventor) text(kind string, needed []string) []byte {
	names := slices.Collect(keys().Key(kind).Type.Names())
	special := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return samples[name] == nil })
	lines := []string{"[" + kind + "]"}
	for _, key := range needed {
		if in.IntN(4) > 0 && samples[key] != nil {
			lines = append(lines, key+"="+samples[key][0])
		} else if in.IntN(4) > 0 {
			lines = append(lines, in.setting(key))
		}
	}
	for range in.IntN(4) {
		lines = append(lines, in.setting(in.pick(names)))
	}
	for range in.IntN(3) {
		lines = append(lines, in.setting(in.pick(special)))
	}
	if in.IntN(5) == 0 {
		lines = append(lines, in.pick(oddLines))
	}
	for range in.IntN(3) {
		lines = append(lines, in.pick(copiedLines))
	}
	return []byte(strings.Join(lines, in.pick([]string{"\n", "\n", "\n  ", "\r\n"})) + "\n")
}

// invent returns the files of one folder.
func invent(seed int) folder {
	in := inventor{rand.New(rand.NewPCG(uint64(seed), 1))}
	kind := in.pick(strings.Fields("Container Container Container Container Pod Kube Network Volume Image Build Artifact"))
	suffix := strings.ToLower(kind)
	name := in.pick([]string{"my-web", "my-web", "my-web", "sub/my-web", "my-web@", "my-web@a"}) + "." + suffix
	files := []txtar.File{{Name: name, Data: in.text(kind, required[kind])}}
	for range max(in.IntN(5)-2, 0) {
		owner := in.pick([]string{"my-web.", "my-web.", "my-web@.", "my-.", ""}) + suffix
		dropIn := txtar.File{Name: fmt.Sprintf("%s.d/%d.conf", owner, in.IntN(3)), Data: in.text(kind, nil)}
		if !slices.ContainsFunc(files, func(f txtar.File) bool { return f.Name == dropIn.Name }) {
			files = append(files, dropIn)
		}
	}
	written := string(txtar.Format(&txtar.Archive{Files: files}))
	for _, neighbour := range neighbours {
		if strings.Contains(written, neighbour.Name) {
			files = append(files, neighbour)
		}
	}
	return folder{name: fmt.Sprint(seed), files: files}
}
