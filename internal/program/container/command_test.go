package container

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/bootvet/bootvet/internal/base/table"
	"github.com/bootvet/bootvet/internal/knowledge/target"
	"github.com/bootvet/bootvet/internal/testkit/property"
	"github.com/bootvet/bootvet/internal/text/source"
)

// argvOf splits a line at its spaces. A "?" is a variable of which nothing is known.
func argvOf(line string) []source.Word {
	words := split(source.Builtin("", line).All().Word(), " ")
	for i, word := range words {
		if word.Value == "?" {
			words[i] = word.Span().As("")
			words[i].Unknown = true
		}
	}
	return words
}

func TestParse(t *testing.T) {
	// Each result is the verb, the options, the image, and the image that is guessed.
	for line, want := range map[string]string{
		"podman run --rm -itp80:80 --name app image -d":     "run|--rm= --interactive= --tty= --publish=80:80 --name=app|image|image",
		"docker --log-level debug container run -d=false x": "run|--log-level=debug --detach=false|x|x",
		"sudo podman run --net host --tls-verify x":         "run|--network=host --tls-verify=|x|x",
		"podman run -v /a:/b ? --init image":                "run|--volume=/a:/b||image",
		"nerdctl run -- image":                              "run||image|image",
		"podman exec run image":                             "exec|||",
		"podman network remove -f a":                        "network rm|--force=||",
		"podman image pull x -q":                            "pull|--quiet=||",
		"app run image":                                     "",
	} {
		got := ""
		if c := Parse(argvOf(line)); c != nil {
			var options []string
			for _, option := range c.Options {
				options = append(options, option.Name+"="+option.Value.Value)
			}
			got = c.Verb + "|" + strings.Join(options, " ") + "|" + c.Image().Value
			c.Guess()
			got += "|" + c.Image().Value
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestPorts(t *testing.T) {
	for line, want := range map[string]string{
		"podman run -p 8080:80,53:53/UDP x":      "{8080 8080}/tcp {53 53}/udp",
		"podman run -p [::1]:10-12:20-22 x":      "{10 12}/tcp",
		"podman run -p 80 -p 127.0.0.1::80 x":    "{0 0}/tcp {0 0}/tcp",
		"docker run -p 8000-8010:80 x":           "{0 0}/tcp",
		"podman run -p 8000-8010:80 x":           "",
		"podman run --network host -p 8080:80 x": "",
	} {
		var got []string
		for _, port := range Parse(argvOf(line)).Ports() {
			got = append(got, fmt.Sprint(port.Host, "/", port.Protocol))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestAnyWordsAreReadAndEachFaultHasAPlace(t *testing.T) {
	on, err := target.New(target.Flags{})
	if err != nil {
		t.Fatal(err)
	}
	word := rapid.OneOf(
		rapid.SampledFrom(strings.Fields(`run pod create cp compose up -f ? -- - -v -p -it --mount --memory --name --pod --network --label`)),
		rapid.StringMatching(`[-=:,/@.a1İé\[\]]{1,9}`),
	)
	property.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"podman", "podman run", "docker run", "podman pod create", "docker-compose"}).Draw(t, "start")
		argv := argvOf(strings.Join(append([]string{start}, rapid.SliceOfN(word, 0, 8).Draw(t, "words")...), " "))
		ParseCompose(argv)
		c := Parse(argv)
		if c == nil {
			return
		}
		for _, f := range c.Check(on) {
			if f.At.IsZero() || f.Hint == "" {
				t.Fatalf("%+v", f)
			}
		}
		c.Needs()
		c.Makes()
		c.Guess()
	})
}

func TestEachRowOfChoicesIsFoundAndIsOfAnOption(t *testing.T) {
	for row := range table.Rows(choicesTable) {
		name, option, _ := strings.Cut(row.Get("option"), " ")
		tool := Tool(name)
		ofContainer, _ := tool.tree().scope(name + " run").latest(option)
		ofPod, _ := tool.tree().scope(name + " pod create").latest(option)
		if string(tool.choices(option)) != row.Get("values") || ofContainer+ofPod == "" {
			t.Errorf("%s %s has the choices %q", tool, option, tool.choices(option))
		}
	}
}
